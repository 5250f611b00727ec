/** The operator's view of a decision: every condition, not only the first that fails. Callers never see this. */
import type { Decision } from "../../schemas/replies.ts";
import { DEFAULT_ZONE, type Zone } from "../../schemas/vocabulary.ts";
import { decide } from "./decide.ts";
import {
  inGroups,
  inSkills,
  isApproved,
  isEnabled,
  isPermitted,
  isSelected,
  isStopped,
  type Run,
  withinCeiling,
} from "./judge.ts";
import { hopsFrom, pathTo } from "./route.ts";
import { type Configuration, configurationNamed, type Rules, type Tool } from "./rules.ts";

export interface Condition {
  readonly name: "registered" | "enabled" | "permitted" | "groups" | "skills" | "selected" | "ceiling" | "approved";
  readonly holds: boolean;
  readonly detail: string;
}

/** One configuration that a run can end up in. */
export interface Station {
  readonly configuration: string;
  /** The configuration that falls back to it. */
  readonly from: string | null;
  readonly provider: string;
  readonly zone: Zone;
  readonly approvedFor: readonly string[];
}

export interface Route {
  readonly stations: Station[];
  /** The shortest way to a provider in the worst zone. */
  readonly path: string[];
}

export interface Explanation {
  readonly decision: Decision;
  readonly conditions: Condition[];
  readonly route: Route;
}

export function explain(rules: Rules, run: Run, name: string): Explanation {
  const tool = rules.tools.get(name);
  const decision = decide(rules, run, name);
  const conditions = tool
    ? conditionsOf(tool, run)
    : [{ name: "registered", holds: false, detail: decision.message } as const];
  return { decision, conditions, route: routeOf(rules, run.configuration) };
}

export function routeOf(rules: Rules, configuration: Configuration): Route {
  const hops = hopsFrom(rules.configurations, configuration.name, rules.compiled.fallbackReach);
  const stations = hops.map(({ name, from }): Station => {
    const { provider } = configurationNamed(rules, name);
    const { zone = DEFAULT_ZONE, approvedFor = [] } = rules.providers.get(provider) ?? {};
    return { configuration: name, from: from?.name ?? null, provider, zone, approvedFor };
  });
  const worst = hops[stations.findIndex(({ zone }) => zone === configuration.zone)];
  return { stations, path: worst ? pathTo(worst) : [configuration.name] };
}

function conditionsOf(tool: Tool, { configuration, admin, selection, stop }: Run): Condition[] {
  const { groups, skillLists, zone, ceiling } = configuration;
  const state = (on: boolean): string => (on ? "enabled" : "disabled");
  const condition = (name: Condition["name"], holds: boolean, detail: (is: string) => string): Condition => ({
    name,
    holds,
    detail: detail(holds ? "is" : "is not"),
  });
  const stopped = isStopped(tool, stop);
  return [
    condition("registered", true, () => `The tool is in the catalog, in group ${tool.group}.`),
    condition("enabled", isEnabled(tool) && !stopped, () =>
      stopped
        ? "The emergency stop holds the tool."
        : `The group is ${state(tool.groupEnabled)}, and the tool is ${state(tool.enabled)}.`,
    ),
    condition("permitted", isPermitted(tool, admin), (is) =>
      tool.requiresAdmin ? `The tool needs an admin, and the user ${is} one.` : "The tool needs no admin.",
    ),
    condition("groups", inGroups(tool, configuration), (is) =>
      groups ? `Group ${tool.group} ${is} in allowedGroups.` : "The configuration allows every group.",
    ),
    condition("skills", inSkills(tool, configuration), (is) =>
      skillLists.length > 0 ? `The tool ${is} in a skill's list.` : "No skill restricts the configuration.",
    ),
    ...(selection
      ? [condition("selected", isSelected(tool, selection), (is) => `The tool ${is} in the run's selection.`)]
      : []),
    condition(
      "ceiling",
      withinCeiling(tool, configuration),
      (is) => `${tool.dataClass} ${is} within ${ceiling}, the ceiling of zone ${zone}.`,
    ),
    condition("approved", isApproved(tool, configuration), (is) =>
      tool.labels.length > 0
        ? `${is === "is" ? "Every" : "Not every"} provider within reach is approved for ${tool.labels.join(", ")}.`
        : "The tool has no label.",
    ),
  ];
}
