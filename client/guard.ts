/** What every adapter does, apart from its framework's shapes. */
import { isObject } from "../functions/json/value.ts";
import { clean, withoutDisguisedKeys } from "../functions/trust/clean.ts";
import { newKey } from "../functions/trust/fence.ts";
import type { User } from "../schemas/requests.ts";
import type { Client } from "./index.ts";

export interface GuardOptions {
  gate: Client;
  /**
   * A configuration's name, or a map to one from each model: by its id, or in a `Map` by the model object too.
   * A model that is not in the map gets no tools and no results.
   */
  configuration: string | Readonly<Record<string, string>> | ReadonlyMap<unknown, string>;
  user?: User;
  selection?: string[];
  /** The fence's key. Pass one for a conversation that outlives this guard, so that prompt caches hold. */
  key?: string;
}

export interface Call {
  readonly id: unknown;
  readonly name: unknown;
}

/** A result's payload: text, or parts of which those with a `text` are text. */
export type Payload = string | readonly unknown[];

export interface Secured {
  /** In the order given. A withheld payload is a string. */
  readonly payloads: Payload[];
  readonly instruction: string;
}

/** An undefined configuration stands for a model that is not in the map. */
export interface Guard {
  /** `names` are what the model goes by, the most exact first. */
  configurationOf(...names: unknown[]): string | undefined;
  offered(configuration: string | undefined): Promise<ReadonlySet<string>>;
  /** Throws unless the tool may run now. */
  require(configuration: string | undefined, tool: string): Promise<void>;
  secure(
    configuration: string | undefined,
    calls: readonly Call[],
    results: readonly { id: unknown; payload: Payload }[],
  ): Promise<Secured>;
}

export function createGuard({ gate, configuration: choice, user, selection, key = newKey() }: GuardOptions): Guard {
  const byModel: ReadonlyMap<unknown, string> =
    choice instanceof Map ? choice : new Map(isObject(choice) ? Object.entries(choice) : []);
  return {
    configurationOf: (...names) =>
      typeof choice === "string" ? choice : byModel.get(names.find((name) => byModel.has(name))),

    async offered(configuration) {
      return new Set(configuration === undefined ? [] : (await gate.tools({ configuration, user, selection })).tools);
    },

    async require(configuration, tool) {
      if (configuration === undefined) throw new Error("toolgate denied this call: the model has no configuration.");
      const decision = await gate.decide({ configuration, tool, user, selection });
      if (decision.allowed !== true) throw new Error(`toolgate denied this call: ${decision.message}`);
    },

    async secure(configuration, calls, results) {
      // Only results go to the gate, in its plainest format: no prompt, no arguments and no images.
      const textsOf = (payload: Payload): Payload =>
        typeof payload === "string" ? payload : payload.filter(isText).map(({ text }) => ({ type: "text", text }));
      const messages = [
        { role: "assistant", tool_calls: calls.map(({ id, name }) => ({ id, function: { name } })) },
        ...results.map(({ id, payload }) => ({
          role: "tool",
          tool_call_id: id,
          content: configuration === undefined ? '{"withheld":true}' : textsOf(payload),
        })),
      ];
      const reply = await gate.messages({ format: "openai-chat", messages, configuration, key });
      const payloads = results.map(({ payload }, index): Payload => {
        const { content } = reply.messages[index + 1] as { content: string | { text: string }[] };
        if (typeof content === "string" || typeof payload === "string")
          return typeof content === "string" ? content : "";
        return payload.map((part) =>
          isText(part) ? clean({ ...part, text: content.shift()?.text ?? "" }) : cleanMedia(part),
        );
      });
      return { payloads, instruction: reply.instruction };
    },
  };
}

function isText(part: unknown): part is { text: string } {
  return isObject(part) && typeof part.text === "string";
}

/** Cleans what is said about an image or a file, such as its name. Bytes and URL objects stay as they are. */
function cleanMedia(part: unknown): unknown {
  if (!isObject(part)) return clean(part);
  if (ArrayBuffer.isView(part) || part instanceof ArrayBuffer || part instanceof URL) return part;
  const fields = Object.entries(withoutDisguisedKeys(part));
  const words = clean(Object.fromEntries(fields.filter(([, value]) => !isObject(value)))) as object;
  return {
    ...words,
    ...Object.fromEntries(
      fields.flatMap(([name, value]) => (isObject(value) ? [[clean(name), cleanMedia(value)]] : [])),
    ),
  };
}
