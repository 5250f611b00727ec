/** What the page shows, worked out by the real gate and stamp. The page holds no rule of its own. */
import type { CompiledTool } from "../../schemas/compiled.ts";
import { explainRequest, matrixRequest, runRequest, trialRequest } from "../../schemas/playground.ts";
import {
  type DataClass,
  OUTCOMES,
  type Outcome,
  type Reason,
  type ResultTier,
  type Zone,
} from "../../schemas/vocabulary.ts";
import { decideTool } from "../gate/decide.ts";
import { type Explanation, explain, type Route, routeOf } from "../gate/explain.ts";
import { judge, outcomeOf, type Run } from "../gate/judge.ts";
import { configurationNamed, destinationNamed } from "../gate/rules.ts";
import type { Call } from "../http/call.ts";
import { parseExact } from "../json/parse.ts";
import { stringify } from "../json/stringify.ts";
import { fence } from "../trust/fence.ts";
import { stamp } from "../trust/stamp.ts";
import { withholdAll } from "../trust/withhold.ts";
import { validate } from "../validate.ts";
import { type Removal, removalsFrom } from "./removals.ts";

export interface Overview {
  revision: string;
  environment: string | null;
  tools: CompiledTool[];
  configurations: { name: string; zone: Zone; ceiling: DataClass; enforce: boolean }[];
}

export interface Verdict {
  outcome: Outcome;
  reason: Reason;
  message: string;
}

export interface Trial {
  removed: Removal[];
  tier: ResultTier;
  reach: Outcome;
  stamped: string;
  fenced: string;
  instruction: string;
}

/** Lists of tools are in the order of `Overview.tools`. */
export interface Answers {
  policy: Overview;
  /** Few verdicts differ, so each tool has an index into them. */
  run: { verdicts: Verdict[]; tools: number[]; route: Route };
  /** For each configuration, one digit for each tool: an index into `outcomes`. */
  matrix: { outcomes: readonly Outcome[]; columns: string[] };
  explain: Explanation & { outcome: Outcome };
  stamp: Trial;
}

function runOf(
  { rules, stop }: Call,
  name: string,
  view: { admin: boolean; enforce?: boolean | undefined; selection?: string[] | undefined },
): Run {
  const configuration = configurationNamed(rules, name);
  return {
    configuration: view.enforce ? { ...configuration, enforce: true } : configuration,
    admin: view.admin,
    selection: view.selection && new Set(view.selection),
    stop,
  };
}

export const ANSWERS: { [Name in keyof Answers]: (call: Call, body: unknown) => Answers[Name] } = {
  policy({ rules }) {
    const { revision, environment, tools } = rules.compiled;
    const configurations = Array.from(rules.configurations.values(), ({ name, zone, ceiling, enforce }) => ({
      name,
      zone,
      ceiling,
      enforce,
    }));
    return { revision, environment, tools, configurations };
  },

  run(call, body) {
    const request = validate(runRequest, body);
    const run = runOf(call, request.configuration, request);
    const verdicts: Verdict[] = [];
    const indexes = new Map<string, number>();
    const tools = Array.from(call.rules.tools.values(), (tool) => {
      const { reason, message } = decideTool(tool, run, tool.name);
      const index =
        indexes.get(message) ?? verdicts.push({ outcome: outcomeOf(reason, run.configuration), reason, message }) - 1;
      indexes.set(message, index);
      return index;
    });
    return { verdicts, tools, route: routeOf(call.rules, run.configuration) };
  },

  matrix(call, body) {
    const request = validate(matrixRequest, body);
    const columns = request.configurations.map((name) => {
      const run = runOf(call, name, request);
      return Array.from(call.rules.tools.values(), (tool) =>
        OUTCOMES.indexOf(outcomeOf(judge(tool, run), run.configuration)),
      ).join("");
    });
    return { outcomes: OUTCOMES, columns };
  },

  explain(call, body) {
    const request = validate(explainRequest, body);
    const run = runOf(call, request.configuration, request);
    const explanation = explain(call.rules, run, request.tool);
    return { ...explanation, outcome: outcomeOf(explanation.decision.reason, run.configuration) };
  },

  stamp({ rules }, body) {
    const { text, configuration } = validate(trialRequest, body);
    const received = resultIn(text);
    const stamped = stamp(rules, received);
    const reply = withholdAll(rules, destinationNamed(rules, configuration), [stamped]);
    const { text: fenced, instruction } = fence(reply);
    const reach = reply.withheld?.length ? "denied" : reply.observed?.length ? "observed" : "allowed";
    return {
      removed: removalsFrom(received),
      tier: stamped.trust_tier,
      reach,
      stamped: stringify(reply.results[0]),
      fenced,
      instruction,
    };
  },
};

/** Plain text is a result too, but a broken JSON object should be said to be broken. */
function resultIn(text: string): unknown {
  try {
    return parseExact(text);
  } catch (error) {
    if (/^\s*\{/.test(text)) throw error;
    return text;
  }
}
