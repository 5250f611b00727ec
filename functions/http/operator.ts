/** Routes that show an operator what callers must not see. */
import type { StatusReply } from "../../schemas/replies.ts";
import { type Call, jsonResponse } from "./call.ts";
import { requireOperator } from "./callers.ts";

export async function statusRoute({ rules, caller, stop }: Call): Promise<Response> {
  requireOperator(caller);
  const { revision, environment } = rules.compiled;
  const reply: StatusReply = { revision, environment, stop: [...(stop?.entries ?? [])] };
  return jsonResponse(rules, JSON.stringify(reply));
}
