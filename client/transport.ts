/** Posts to the Worker, with a timeout and bounded retries. Every route is safe to repeat. */
import { ToolgateError } from "../functions/error.ts";
import { problem } from "../schemas/replies.ts";
import { isSafeUrl } from "../schemas/url.ts";
import type { ErrorCode } from "../schemas/vocabulary.ts";

interface Patience {
  /** A caller's key, or a function that returns a fresh token. */
  key: string | (() => string | Promise<string>);
  /** Milliseconds for one attempt. Default: 5,000. */
  timeout?: number;
  /** Further attempts after a timeout, a network error, a 429 or a 5xx. Default: 2. At most 10. */
  retries?: number;
}

export type Remote = Patience &
  ({ url: string } | { service: { fetch(url: string, init: RequestInit): Promise<Response> } });

export type Post = (route: string, body: unknown) => Promise<unknown>;

export function unavailable(why: string): ToolgateError {
  return new ToolgateError("unavailable", `toolgate gave no usable answer: ${why}. Nothing is allowed without one.`);
}

export function transport(remote: Remote): Post {
  const { key, timeout = 5_000, retries = 2 } = remote;
  if (!key) throw new TypeError("createClient needs a `key`.");
  if ("url" in remote && !isSafeUrl(remote.url))
    throw new TypeError("`url` must be https, or http on loopback, since it is sent a key.");
  if (!(timeout > 0 && retries >= 0 && retries <= 10))
    throw new TypeError("`timeout` must be above 0, and `retries` from 0 to 10.");

  async function exchange(route: string, body: string, signal: AbortSignal): Promise<[Response, unknown]> {
    const headers = {
      authorization: `Bearer ${typeof key === "string" ? key : await key()}`,
      "content-type": "application/json",
    };
    const init: RequestInit = { method: "POST", headers, body, signal, redirect: "manual" };
    const response = await ("url" in remote
      ? fetch(`${remote.url.replace(/\/+$/, "")}/v1/${route}`, init)
      : remote.service.fetch(`https://toolgate/v1/${route}`, init));
    return [response, await response.json().catch(() => undefined)];
  }

  /** A race, since a service binding need not honour the signal. */
  async function attempt(route: string, body: string): Promise<[Response, unknown] | string> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), timeout);
    const expired = new Promise<string>((resolve) =>
      controller.signal.addEventListener("abort", () => resolve(`no reply in ${timeout} ms`)),
    );
    const outcome = await Promise.race([
      expired,
      exchange(route, body, controller.signal).catch(() => "it cannot be reached"),
    ]);
    clearTimeout(timer);
    return outcome;
  }

  return async (route, request) => {
    const body = JSON.stringify(request);
    for (let attempts = 0; ; attempts++) {
      const outcome = await attempt(route, body);
      let failure = unavailable(`${outcome}`);
      if (typeof outcome !== "string") {
        const [{ status }, reply] = outcome;
        if (status === 200) return reply;
        const refusal = problem.safeParse(reply).data;
        failure = refusal
          ? new ToolgateError(refusal.code as ErrorCode, refusal.detail, refusal.field)
          : unavailable(`status ${status}`);
        if (status < 500 && status !== 429) throw failure;
      }
      if (attempts >= retries) throw failure;
      await new Promise((resolve) => setTimeout(resolve, Math.min(50 * 2 ** attempts, 1_000) * (1 + Math.random())));
    }
  };
}
