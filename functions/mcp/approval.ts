/**
 * Asks a person through the client, under revision 2026-07-28. The Worker keeps nothing: the question goes out with a
 * signed `requestState`, and the client sends the call again with that state and the answer.
 */
import type { Decision } from "../../schemas/replies.ts";
import type { Tool } from "../gate/policy.ts";
import { stringify } from "../json/stringify.ts";
import { type JsonObject, objectAt } from "../json/value.ts";
import { questionFor } from "../question.ts";
import type { RequestContext } from "../service/context.ts";
import { isSameSignature, signerOf } from "../service/signing.ts";
import { CAPABILITIES, type UpstreamMessage } from "./request.ts";
import { hasForms } from "./session.ts";

const QUESTION = "toolgate-approval";

/** How long a person has to answer. */
export const VALID_MILLISECONDS = 600_000;

/** What came of a question. A client that fails, or never answers, has said `nothing`. */
export type PersonsAnswer = "yes" | "no" | "nothing";

/** What the `action` in a client's answer to a question means. Any but "accept" is a no. */
export function yesOrNo(action: unknown): "yes" | "no" | undefined {
  if (action === undefined) return undefined;
  return action === "accept" ? "yes" : "no";
}

/** The request that shows a person a text, and asks for a yes or a no. */
export function elicitationOf(message: string): JsonObject {
  return {
    method: "elicitation/create",
    params: { mode: "form", message, requestedSchema: { type: "object", properties: {} } },
  };
}

/** `toolgate.asked.1767225600000.<signature>`, and after `approved` a dot and the upstream's own state, if it has one. */
const STATE = /^toolgate\.(asked|approved)\.(\d{1,15})\.([\da-f]{64})(?:\.(.*))?$/s;

/** The approval of one call. */
interface Approval {
  /** What the person said, if this request holds their answer to the gate's own question about this very call. */
  readonly answer: "yes" | "no" | undefined;
  /** The request for the upstream, without the gate's state and answer. */
  readonly request: UpstreamMessage;
  /** Why nobody can be asked, if that is so. */
  readonly obstacle: string | undefined;
  /** The result that makes the client ask. */
  ask(decision: Decision): Promise<JsonObject>;
  /** Carries a yes over a question that the upstream then asks itself, so that the person is not asked twice. */
  carry(result: JsonObject): Promise<JsonObject>;
}

/**
 * Reads a person's answer from a request, and can ask for one.
 * INVARIANT: a state is signed for one caller, user, configuration, tool and set of arguments, and approves no other.
 */
export async function approvalOf(context: RequestContext, tool: Tool, request: UpstreamMessage): Promise<Approval> {
  const { caller, log, env, host } = context;
  const params = request.message.params ?? {};
  const sign = signerOf(env, host.hmac);
  async function signature(stage: string, until: number, inner: unknown): Promise<string> {
    const call = [
      caller.name,
      log.userId,
      log.roles,
      log.configuration,
      log.server,
      tool.name,
      stringify(params.arguments ?? {}),
    ];
    return (await sign?.("mcp approval", call, stage, until, inner)) ?? "";
  }
  async function stateFor(stage: "asked" | "approved", inner?: string): Promise<string> {
    const until = Date.now() + VALID_MILLISECONDS;
    return ["toolgate", stage, until, await signature(stage, until, inner), inner ?? []].flat().join(".");
  }

  const [, stage, until, given = "", inner] =
    (typeof params.requestState === "string" && STATE.exec(params.requestState)) || [];
  const isOurs = stage !== undefined && (await isSameSignature(given, await signature(stage, Number(until), inner)));
  const { action } = objectAt(objectAt(params, "inputResponses"), QUESTION);
  const said = stage === "approved" ? "yes" : yesOrNo(action);
  const answer = isOurs && Date.now() < Number(until) ? said : undefined;
  const own = {
    ...params,
    requestState: inner,
    inputResponses: stage === "approved" ? params.inputResponses : undefined,
  };

  return {
    answer,
    request: isOurs ? { ...request, message: { ...request.message, params: own } } : request,
    obstacle: obstacleIn(context, request, sign !== undefined),
    ask: async (decision) => ({
      resultType: "input_required",
      inputRequests: { [QUESTION]: elicitationOf(questionFor(decision, params.arguments)) },
      requestState: await stateFor("asked"),
    }),
    async carry(result) {
      if (answer !== "yes" || result.resultType !== "input_required") return result;
      const { requestState } = result;
      return {
        ...result,
        requestState: await stateFor("approved", typeof requestState === "string" ? requestState : undefined),
      };
    },
  };
}

function obstacleIn(
  { host }: RequestContext,
  { stateless, message }: UpstreamMessage,
  canSign: boolean,
): string | undefined {
  if (!stateless && !host.questions) return "A Worker can ask only under MCP revision 2026-07-28.";
  if (!stateless || !hasForms(objectAt(objectAt(message.params ?? {}, "_meta"), CAPABILITIES)))
    return "The client has not declared form elicitation.";
  return canSign ? undefined : "The Worker needs the secret TOOLGATE_SECRET, of 32 characters or more.";
}
