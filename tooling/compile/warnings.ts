/** Things that are valid, and often not what their author meant. */
import { quote } from "../../functions/error.ts";
import { judge, type Verdict } from "../../functions/gate/judge.ts";
import {
  type Configuration,
  configurationNamed,
  type IndexedPolicy,
  inZone,
  type Tool,
  toolNamed,
} from "../../functions/gate/policy.ts";
import { CEILINGS, isDeliveryReason, type Zone } from "../../schemas/vocabulary.ts";
import type { Report } from "./diagnostic.ts";
import type { Policy } from "./policy.ts";
import { approvalsWithHost, type WorstZone, worstZones, zoneWithHost } from "./reach.ts";
import { count } from "./words.ts";
import { memberOf, placeIn } from "./yaml.ts";

/**
 * Warns where a blank means more than it seems to: a provider without a zone, empty `allowedGroups`, an empty skill.
 */
export function warnOfDefaults(policy: Policy, report: Report): void {
  for (const [name, entry] of policy.providers) {
    if (entry.value.kind === "list" || entry.value.kind === "text") continue;
    if ((memberOf(entry.value, "zone")?.value.kind ?? "empty") !== "empty") continue;
    const message = `Provider ${quote(name)} has no zone, so it counts as externalGlobal.`;
    report("missing-zone", entry.key, message, "Add `zone:`, or run `toolgate migrate --write`.");
  }
  for (const entry of policy.configurations.values()) {
    if (entry.data.allowedGroups?.length !== 0) continue;
    const fix = "Remove the key to allow every group. To allow nothing, use a skill with `allowedTools: []`.";
    report("empty-allowed-groups", placeIn(entry, "allowedGroups"), "An empty list allows every group, not none.", fix);
  }
  for (const [name, entry] of policy.skills) {
    if (entry.value.kind !== "empty") continue;
    const fix = "List its `allowedTools`, or write `allowedTools: []` to allow nothing, or `{}` for no opinion.";
    report("empty-skill", entry.key, `Skill ${quote(name)} is left blank, so it restricts nothing.`, fix);
  }
}

/** Notes a provider's approval for a label that the host lacks, since no tool with that label can then run. */
export function warnOfHost(policy: Policy, report: Report): void {
  // A host whose zone is missing or misspelt has its error already.
  if (policy.host?.data?.zone === undefined) return;
  for (const [name, entry] of policy.providers) {
    const effective = approvalsWithHost(policy, name);
    for (const label of entry.data.approvedFor?.filter((each) => !effective.includes(each)) ?? []) {
      const message = `The host is not approved for ${quote(label)}, so ${quote(name)} gets no tool with that label either.`;
      const fix = "Add the label to the host's `approvedFor`, if the place where toolgate runs may see such data.";
      report("host-not-approved", placeIn(entry, "approvedFor", label), message, fix);
    }
  }
}

/** Warns of fallbacks that lower a configuration's ceiling, or that lead to a zone which it does not count. */
export function warnOfFallbacks(policy: Policy, indexed: IndexedPolicy, report: Report): void {
  const zones = worstZones(policy, indexed.compiled.fallbackReach);
  const chained = policy.fallbackReach?.data ? zones : worstZones(policy, "chained");
  const costOf = costCounter(indexed);
  const providerOf = ({ source }: WorstZone): string => policy.configurations.get(source)?.data.provider ?? "";
  // A provider that is undefined, or whose zone is misspelt, has its error already.
  const isSound = (worst: WorstZone): boolean => {
    const provider = policy.providers.get(providerOf(worst));
    return (
      provider !== undefined &&
      (provider.data.zone !== undefined || memberOf(provider.value, "zone")?.value.kind !== "text")
    );
  };
  const way = (worst: WorstZone): string =>
    `Fallback ${quote(worst.via ?? "")} reaches ${quote(providerOf(worst))} (${worst.zone})`;

  for (const [name, entry] of policy.configurations) {
    const [worst, deepest] = [zones.get(name) as WorstZone, chained.get(name) as WorstZone];
    const { provider, acceptCeiling } = entry.data;
    const ceiling = CEILINGS[worst.zone];
    if (acceptCeiling !== ceiling && isSound(worst)) {
      if (worst.via !== undefined) {
        const own = zoneWithHost(policy, provider);
        const cost = count(costOf(configurationNamed(indexed, name), own, approvalsWithHost(policy, provider)), "tool");
        const message = `${way(worst)}. That lowers the ceiling of ${quote(name)} from ${CEILINGS[own]} to ${ceiling}, which costs it ${cost}.`;
        const fix = `Remove the fallback, or record that this is intended: \`acceptCeiling: ${ceiling}\`.`;
        report("lowered-ceiling", placeIn(entry, "fallbacks", worst.via), message, fix);
      } else if (acceptCeiling) {
        report(
          "stale-accept-ceiling",
          placeIn(entry, "acceptCeiling"),
          `The ceiling is ${ceiling}, and no fallback lowers it.`,
          "Remove the key.",
        );
      }
    }
    if (deepest.zone !== worst.zone && isSound(deepest)) {
      const message = `${way(deepest)} further down its chain, which the zone of ${quote(name)} (${worst.zone}) does not count.`;
      const fix =
        "Set `fallbackReach: chained` if your router follows a fallback's fallbacks, else `fallbackReach: direct`.";
      report("deeper-zone", placeIn(entry, "fallbacks", deepest.via), message, fix);
    }
  }
}

/** Counts the tools that an admin would have with the configuration's own provider, and lacks through its fallbacks. */
function costCounter(
  indexed: IndexedPolicy,
): (configuration: Configuration, own: Zone, approvedFor: string[]) => number {
  // Without skills, tools that are alike fare alike, so the gate is asked once for each kind.
  const kinds = new Map<string, [Tool, number]>();
  for (const tool of indexed.tools.values()) {
    const kind = JSON.stringify([tool.rank, tool.labels, tool.enabled, tool.group, tool.rules.map(({ name }) => name)]);
    kinds.set(kind, [tool, (kinds.get(kind)?.[1] ?? 0) + 1]);
  }
  return (configuration, own, approvedFor) => {
    // Under observe too, the cost is what enforcing would take.
    const enforced = { ...configuration, enforce: true };
    const reached = { configuration: enforced, admin: true, atBest: true } as const;
    const home = { configuration: { ...enforced, ...inZone(own), approvedFor }, admin: true, atBest: true } as const;
    const isLost = (tool: Tool): boolean =>
      isKeptFromProvider(judge("call", tool, reached)) && !isKeptFromProvider(judge("call", tool, home));
    if (configuration.skillLists.length > 0) {
      const listed = new Set(configuration.skillLists.flatMap((list) => [...list]));
      return [...listed].filter((name) => isLost(toolNamed(indexed, name))).length;
    }
    let lost = 0;
    for (const [tool, amount] of kinds.values()) if (isLost(tool)) lost += amount;
    return lost;
  };
}

function isKeptFromProvider({ reason }: Verdict): boolean {
  return isDeliveryReason(reason);
}
