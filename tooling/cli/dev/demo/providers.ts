/** A server on loopback that stands in for every provider, and answers from a script. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { CompiledPolicy } from "../../../../schemas/compiled.ts";

/** A message in OpenAI's chat format, as far as the demo uses it. */
export interface Message {
  readonly role: string;
  readonly content: string | null;
  readonly tool_call_id?: string;
  readonly tool_calls?: readonly { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

/** A request as it reached a provider. */
export interface Received {
  readonly provider: string;
  readonly messages: readonly Message[];
}

/** What a model does with a request: it answers, or its provider is down. */
export type Script = (request: Received) => Message | "down";

export interface ScriptedProviders {
  /** The same policy, with this server as each provider's address, and without the providers' keys. */
  standIn(compiled: CompiledPolicy): CompiledPolicy;
  /** Requests that have `id` as their `user` are answered by the script, and collected in `received`. */
  follow(script: Script): { id: string; received: readonly Received[]; end(): void };
}

const ONLY_CHAT =
  "The scripted models answer only chat completions without `stream`. For real models, run `toolgate dev` without --demo.";

export async function startProviders(): Promise<ScriptedProviders> {
  const scripts = new Map<unknown, Script>();

  async function answer(request: IncomingMessage): Promise<[status: number, body: object]> {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    const { user, stream, messages } = (await json(request)) as {
      user?: string;
      stream?: boolean;
      messages: Message[];
    };
    if (pathname !== "/chat/completions" || stream) return [400, { error: { message: ONLY_CHAT } }];
    const message = (scripts.get(user) ?? greet)({ provider: searchParams.get("provider") ?? "", messages });
    if (message === "down") return [503, { error: { message: "The script has this provider fail." } }];
    const choice = { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
    return [200, { object: "chat.completion", choices: [choice] }];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch(() => [400, { error: { message: ONLY_CHAT } }] as const);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    standIn: (compiled) => ({
      ...compiled,
      providers: compiled.providers.map((provider) => {
        if (!provider.upstream) return provider;
        const url = `${origin}?${new URLSearchParams({ provider: provider.name })}`;
        return { ...provider, upstream: { ...provider.upstream, url, headers: [] } };
      }),
    }),
    follow(script) {
      const id = randomUUID();
      const received: Received[] = [];
      scripts.set(id, (request) => {
        received.push(request);
        return script(request);
      });
      return { id, received, end: () => void scripts.delete(id) };
    },
  };
}

/** The answer to a request that is no part of a scene, such as the user's own. */
function greet({ provider }: Received): Message {
  return says(`Hello from the scripted stand-in for ${provider}.`);
}

/** A model's turn that is only text. */
export function says(content: string): Message {
  return { role: "assistant", content };
}

/** A model's turn that calls one tool. */
export function calls(name: string, args: object): Message {
  const call = { id: `call_${name}`, type: "function", function: { name, arguments: JSON.stringify(args) } } as const;
  return { role: "assistant", content: null, tool_calls: [call] };
}
