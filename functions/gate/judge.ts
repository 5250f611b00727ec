/** The gate. Every interface reaches its answer through `judge`. */
import { type Outcome, REACH_REASONS, type ReachReason, type Reason } from "../../schemas/vocabulary.ts";
import type { Configuration, Sensitivity, Tool } from "./rules.ts";
import type { Stop } from "./stop.ts";

/** All that a decision depends on, besides the tool. */
export interface Run {
  readonly configuration: Configuration;
  readonly admin: boolean;
  readonly selection?: ReadonlySet<string> | undefined;
  readonly stop?: Stop | undefined;
}

/**
 * The first condition that the tool fails, or "none".
 * INVARIANT: zones and labels come last, so a caller who is stopped earlier learns nothing about them.
 */
export function judge(tool: Tool | undefined, run: Run): Reason {
  if (tool === undefined) return "notRegistered";
  if (!isEnabled(tool) || isStopped(tool, run.stop)) return "toolDisabled";
  if (!isPermitted(tool, run.admin)) return "requiresAdmin";
  if (!inGroups(tool, run.configuration) || !inSkills(tool, run.configuration)) return "configurationGroup";
  if (!isSelected(tool, run.selection)) return "notSelected";
  return judgeReach(tool, run.configuration);
}

/** The last two conditions, which also hold for results that were collected earlier. */
export function judgeReach(data: Sensitivity, configuration: Configuration): ReachReason | "none" {
  if (!withinCeiling(data, configuration)) return "trustZone";
  return isApproved(data, configuration) ? "none" : "notApproved";
}

/** INVARIANT: observe mode waives only where the data would go, so it can never loosen another condition. */
export function outcomeOf(reason: Reason, configuration: Configuration): Outcome {
  if (reason === "none") return "allowed";
  return !configuration.enforce && isAboutReach(reason) ? "observed" : "denied";
}

export function isAboutReach(reason: Reason): reason is ReachReason {
  return (REACH_REASONS as readonly Reason[]).includes(reason);
}

export function isEnabled(tool: Tool): boolean {
  return tool.groupEnabled && tool.enabled;
}

export function isStopped(tool: Tool, stop: Stop | undefined): boolean {
  return stop?.tools.has(tool) === true;
}

export function isPermitted(tool: Tool, admin: boolean): boolean {
  return admin || !tool.requiresAdmin;
}

export function inGroups(tool: Tool, { groups }: Configuration): boolean {
  return groups === undefined || groups.has(tool.group);
}

export function inSkills(tool: Tool, { skillLists }: Configuration): boolean {
  for (const list of skillLists) if (list.has(tool.name)) return true;
  return skillLists.length === 0;
}

export function isSelected(tool: Tool, selection: ReadonlySet<string> | undefined): boolean {
  return selection === undefined || selection.has(tool.name);
}

export function withinCeiling({ rank }: Sensitivity, configuration: Configuration): boolean {
  return rank <= configuration.ceilingRank;
}

export function isApproved({ labels }: Sensitivity, { approvedFor }: Pick<Configuration, "approvedFor">): boolean {
  return labels.length === 0 || labels.every((label) => approvedFor.includes(label));
}
