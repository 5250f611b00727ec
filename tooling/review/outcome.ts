import { judge, outcomeOf } from "../../functions/gate/judge.ts";
import type { Configuration, Tool } from "../../functions/gate/rules.ts";
import type { Outcome, Role } from "../../schemas/vocabulary.ts";

/** The gate's answer for one case. What does not exist is denied. */
export function outcomeFor(configuration: Configuration | undefined, role: Role, tool: Tool | undefined): Outcome {
  return configuration ? outcomeOf(judge(tool, { configuration, admin: role === "admin" }), configuration) : "denied";
}
