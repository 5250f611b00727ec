/** The gate. Every interface reaches its answer through `judge`. */
import { type Outcome, REACH_REASONS, type ReachReason, type Reason } from "../../schemas/vocabulary.ts";
import type { Configuration, Tool } from "./rules.ts";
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
 * INVARIANT: the zone comes last, so a caller who is stopped earlier learns nothing about it.
 */
export function judge(tool: Tool | undefined, run: Run): Reason {
  if (tool === undefined) return "notRegistered";
  if (!isEnabled(tool) || isStopped(tool, run.stop)) return "toolDisabled";
  if (!isPermitted(tool, run.admin)) return "requiresAdmin";
  if (!inGroups(tool, run.configuration) || !inSkills(tool, run.configuration)) return "configurationGroup";
  if (!isSelected(tool, run.selection)) return "notSelected";
  if (!withinCeiling(tool, run.configuration)) return "trustZone";
  return "none";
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
  return skillLists.length === 0 || skillLists.some((list) => list.has(tool.name));
}

export function isSelected(tool: Tool, selection: ReadonlySet<string> | undefined): boolean {
  return selection === undefined || selection.has(tool.name);
}

export function withinCeiling(tool: Tool, configuration: Configuration): boolean {
  return tool.rank <= configuration.ceilingRank;
}
