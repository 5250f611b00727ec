/** One exchange with an upstream server, in bounded time. */
import type { CompiledServer } from "../../schemas/compiled.ts";
import type { Call } from "../http/call.ts";
import { stringify } from "../json/stringify.ts";
import type { JsonObject } from "../json/value.ts";
import { isEventStream, messagesOf } from "./events.ts";
import { base64Header, type Outgoing } from "./request.ts";
import { INTERNAL_ERROR, RpcError, upstreamFault } from "./rpc.ts";

export interface Exchange {
  readonly status: number;
  readonly session: string | null;
  readonly streams: boolean;
  /** Throws an `RpcError` if the upstream fails on the way. */
  readonly messages: AsyncGenerator<JsonObject>;
  /** Must be called, whether or not the messages were read. */
  close(): void;
}

/** Each message restarts the server's timeout, up to this many timeouts for all exchanges of one call. */
const MOST_TIMEOUTS = 10;
const deadlines = new WeakMap<Call, number>();

/** Without a message, this ends the session. */
export async function exchange(call: Call, server: CompiledServer, outgoing?: Outgoing): Promise<Exchange> {
  const headers = headersFor(call, server, outgoing);
  const controller = new AbortController();
  const deadline = deadlines.get(call) ?? Date.now() + server.timeout * 1_000 * MOST_TIMEOUTS;
  deadlines.set(call, deadline);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let finished = false;
  const wait = (seconds = server.timeout): void => {
    clearTimeout(timer);
    timer = setTimeout(() => controller.abort(), Math.min(seconds * 1_000, deadline - Date.now()));
  };
  const close = (): void => {
    clearTimeout(timer);
    if (!finished) controller.abort();
  };
  const fault = (error: unknown, otherwise: string): RpcError => {
    if (error instanceof RpcError) return error;
    return controller.signal.aborted
      ? upstreamFault(`did not answer in time (timeout: ${server.timeout} s)`, 504)
      : upstreamFault(otherwise);
  };

  async function* read(response: Response, streams: boolean): AsyncGenerator<JsonObject> {
    try {
      for await (const message of messagesOf(response)) {
        finished = !streams;
        // A person may take their time over a question.
        if (streams) wait(message.method === "elicitation/create" ? Infinity : server.timeout);
        yield message;
      }
    } catch (error) {
      throw fault(error, "broke off its reply");
    }
  }

  try {
    wait();
    const body = outgoing && stringify(outgoing.message);
    const response = await fetch(server.url, {
      method: outgoing ? "POST" : "DELETE",
      headers,
      body,
      redirect: "manual",
      signal: controller.signal,
    });
    const { status } = response;
    if (status >= 300 && status < 400)
      throw upstreamFault("answered with a redirect, which is never followed. Correct the server's url");
    // Passed on, these would make the client doubt its own credentials.
    if (status === 401 || status === 403)
      throw upstreamFault(`refused the gateway's credentials (${status}). Check the server's headers`);
    const streams = isEventStream(response);
    return {
      status,
      session: response.headers.get("mcp-session-id"),
      streams,
      messages: read(response, streams),
      close,
    };
  } catch (error) {
    const failure = fault(error, "cannot be reached");
    close();
    throw failure;
  }
}

/** INVARIANT: built from nothing, so the caller's credentials and cookies never go upstream. */
function headersFor(
  { request, env }: Call,
  server: CompiledServer,
  outgoing: Outgoing | undefined,
): Record<string, string> {
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const { method, params } = outgoing?.message ?? {};
  for (const name of ["mcp-session-id", "mcp-protocol-version"]) {
    const value = request.headers.get(name);
    if (value !== null) headers[name] = value;
  }
  if (outgoing?.stateless && method !== undefined) {
    headers["mcp-method"] = method;
    if (method === "tools/call") {
      const name = `${params?.name}`;
      headers["mcp-name"] = /^[\w./-]+$/.test(name) ? name : base64Header(name);
      for (const [header, value] of request.headers) if (header.startsWith("mcp-param-")) headers[header] = value;
    }
  }
  for (const { name, secret } of server.headers) {
    const value = env[secret];
    if (typeof value !== "string" || value.trim() === "") {
      throw new RpcError(
        INTERNAL_ERROR,
        500,
        `The Worker has no secret ${secret}. Set it with \`wrangler secret put\`, or in .dev.vars.`,
      );
    }
    headers[name] = value.trim();
  }
  return headers;
}
