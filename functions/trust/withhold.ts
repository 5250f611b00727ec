/** History outlives the provider: a result collected on a local model must not be replayed to a cloud one. */
import type { StampedResult, StampReply } from "../../schemas/replies.ts";
import type { Outcome } from "../../schemas/vocabulary.ts";
import { judgeReach, outcomeOf } from "../gate/judge.ts";
import { type Configuration, type Rules, UNREGISTERED } from "../gate/rules.ts";
import { keysOf, Verbatim } from "../json/value.ts";

const KEPT = new Set(["tool", "call_id", "tool_call_id", "toolCallId", "tool_use_id"]);

/** Whether a tool's results may reach the configuration's providers, by class and by label. */
export function reachOf(rules: Rules, configuration: Configuration | undefined, tool: unknown): Outcome {
  if (!configuration) return "allowed";
  const data = (typeof tool === "string" && rules.tools.get(tool)) || UNREGISTERED;
  return outcomeOf(judgeReach(data, configuration), configuration);
}

/** Without a configuration, nothing is withheld and the reply has only `results`. */
export function withholdAll(
  rules: Rules,
  configuration: Configuration | undefined,
  results: StampedResult[],
): StampReply {
  if (!configuration) return { results };
  const outcomes = results.map(({ tool }) => reachOf(rules, configuration, tool));
  return {
    results: results.map((result, index) => (outcomes[index] === "denied" ? withhold(result) : result)),
    ...indexesOf(outcomes),
  };
}

export function indexesOf(outcomes: readonly (Outcome | undefined)[]): { withheld: number[]; observed: number[] } {
  const where = (wanted: Outcome): number[] =>
    outcomes.flatMap((outcome, index) => (outcome === wanted ? [index] : []));
  return { withheld: where("denied"), observed: where("observed") };
}

export function withhold(result: StampedResult): StampedResult {
  // A name or an id is a string or a number. Anything larger in its place would be a way around.
  const isScalar = (value: unknown): boolean =>
    value instanceof Verbatim ? /^[-\d]/.test(value.text) : typeof value !== "object";
  const kept = keysOf(result).filter((key) => KEPT.has(key));
  const fields = Object.fromEntries(kept.map((key) => [key, isScalar(result[key]) ? result[key] : null]));
  return { ...fields, withheld: true, trust_tier: result.trust_tier };
}
