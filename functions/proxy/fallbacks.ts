/** Which provider answers: the configuration's own, or a fallback. */
import { fallbacksOf } from "../conversation/fallbacks.ts";
import { quote, ToolgateError } from "../error.ts";
import type { Run } from "../gate/run.ts";
import type { RequestContext } from "../service/context.ts";
import type { AdmittedRequest } from "./admit.ts";
import { ProviderError } from "./errors.ts";
import type { Target } from "./provider.ts";

/** A provider to try. A tool is offered, and a call released, only if each of `runs` allows it. */
export interface Attempt {
  readonly target: Target;
  readonly runs: readonly Run[];
}

/** Tries the configuration, and after a transient failure each fallback. `send` resolves before the agent gets a byte. */
export async function firstAnswer(
  context: RequestContext,
  admitted: AdmittedRequest,
  target: Target,
  send: (attempt: Attempt) => Promise<Response>,
): Promise<Response> {
  const { log, request } = context;
  const errors: ToolgateError[] = [];
  for (const { closed, ...attempt } of attemptsOf(context, admitted, target)) {
    try {
      if (closed !== undefined) throw new ToolgateError("unavailable", closed);
      return await send(attempt);
    } catch (error) {
      if (request.signal.aborted) throw new ToolgateError("client_left", "The client left before the answer.");
      if (!(error instanceof ToolgateError)) throw error;
      const { name, provider } = attempt.target.configuration;
      const failure = error instanceof ProviderError ? error.failure : undefined;
      const isFirstAttempt = errors.length === 0;
      const isProvidersFault = failure !== undefined || error.code === "provider_error";
      if (isFirstAttempt && !isProvidersFault) throw error;
      log.attempts = [
        ...(log.attempts ?? []),
        { configuration: name, provider, failure: failure?.summary ?? error.message },
      ];
      Object.assign(log, { servedBy: undefined, provider: undefined });
      if (isFirstAttempt && !failure?.isTransient) throw error;
      errors.push(error);
    }
  }
  throw allFailed(errors, log.attempts ?? []);
}

/** The fallbacks are worked out only once they are needed. `closed` says why one may not be used. */
function* attemptsOf(
  { policy }: RequestContext,
  admitted: AdmittedRequest,
  own: Target,
): Generator<Attempt & { closed?: string | undefined }> {
  yield { target: own, runs: [admitted.run] };
  for (const { configuration, upstream, runs, whyClosed } of fallbacksOf(policy, admitted))
    if (upstream) yield { target: { configuration, upstream }, runs, closed: whyClosed() };
}

/** The first provider's failure, since that is the one that was asked for, with what became of each fallback. */
function allFailed([first, ...others]: ToolgateError[], attempts: readonly { configuration: string }[]): ProviderError {
  const { message, failure } = first as ProviderError;
  const fallbacks = others.map(
    (error, at) => `Fallback ${quote(attempts[at + 1]?.configuration ?? "")} did not serve it: ${error.message}`,
  );
  const waits = others.map((error) => (error instanceof ProviderError ? error.failure.retryAfter : {}));
  const retryAfter = [failure.retryAfter, ...waits].find((headers = {}) => Object.keys(headers).length > 0) ?? {};
  // A provider's own words may lack a full stop.
  const all = fallbacks.reduce((text, next) => `${text}${/[.!?]$/.test(text) ? "" : "."} ${next}`, message);
  return new ProviderError(all, { ...failure, retryAfter });
}
