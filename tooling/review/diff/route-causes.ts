/** Finds the edit that opened or closed a configuration's way to a provider. */
import { routeOf } from "../../../functions/gate/explain.ts";
import { hopsFrom, pathTo } from "../../../functions/gate/route.ts";
import { configurationNamed } from "../../../functions/gate/rules.ts";
import { type Finding, finding } from "../finding.ts";
import { NOWHERE, placeOfSetting } from "../places.ts";
import { placeOfEdit, type Sides } from "./sides.ts";

/** `path` exists on the side named by `on`. On the other side it is broken, or ends at a provider that is judged otherwise. */
function pathCauses(sides: Sides, on: keyof Sides, path: readonly string[]): Finding[] {
  const [{ rules }, { rules: other }] = on === "after" ? [sides.after, sides.before] : [sides.before, sides.after];
  const last = configurationNamed(rules, path.at(-1) ?? "");
  const end = `${last.provider} (${rules.providers.get(last.provider)?.zone})`;
  const causes: Finding[] = [];

  for (const [index, to] of path.slice(1).entries()) {
    const from = path[index] as string;
    if (other.configurations.get(from)?.fallbacks.includes(to) !== false) continue;
    const owner = index === 0 ? "its" : `${from}'s`;
    const message =
      on === "after"
        ? `${owner} new fallback ${to} reaches ${end}`
        : `${owner} fallback ${to}, which reached ${end}, is gone`;
    causes.push(finding(placeOfEdit(sides, "configurations", from, "fallbacks", to), message));
  }
  if (path.length > 2 && other.compiled.fallbackReach === "direct") {
    const place =
      placeOfSetting(sides.after, "fallbackReach") ?? placeOfSetting(sides.before, "fallbackReach") ?? NOWHERE;
    causes.push(
      finding(
        place,
        `fallbackReach is now ${sides.after.rules.compiled.fallbackReach}, and ${end} is further down the chain`,
      ),
    );
  }
  const [was, now] = [sides.before, sides.after].map((side) => side.rules.configurations.get(last.name)?.provider);
  if (was !== undefined && now !== undefined && was !== now) {
    const message = `${path.length > 1 ? `its fallback ${last.name}` : "it"} now uses ${now} (${sides.after.rules.providers.get(now)?.zone}), not ${was}`;
    causes.push(finding(placeOfEdit(sides, "configurations", last.name, "provider"), message));
  }
  return causes;
}

export function zoneCauses(sides: Sides, name: string, worse: keyof Sides): Finding[] {
  const { rules } = sides[worse];
  const { path } = routeOf(rules, configurationNamed(rules, name));
  const { provider } = configurationNamed(rules, path.at(-1) ?? "");
  const [was, now] = [sides.before, sides.after].map((side) => side.rules.providers.get(provider)?.zone);
  const moved =
    was && now && was !== now
      ? [finding(placeOfEdit(sides, "providers", provider, "zone"), `provider ${provider} moved from ${was} to ${now}`)]
      : [];
  return [...pathCauses(sides, worse, path), ...moved];
}

export function labelCauses(sides: Sides, name: string, worse: keyof Sides, label: string): Finding[] {
  const { rules } = sides[worse];
  const approves = (side: keyof Sides, provider: string): boolean | undefined =>
    sides[side].rules.providers.get(provider)?.approvedFor.includes(label);
  const hop = hopsFrom(rules.configurations, name, rules.compiled.fallbackReach).find(
    (at) => !approves(worse, configurationNamed(rules, at.name).provider),
  );
  if (!hop) return [];
  const { provider } = configurationNamed(rules, hop.name);
  const message = `provider ${provider} is ${worse === "after" ? "no longer" : "now"} approved for ${label}`;
  const changed = approves("before", provider) || approves("after", provider);
  return [
    ...pathCauses(sides, worse, pathTo(hop)).map((cause) => ({
      ...cause,
      message: `${cause.message}, which matters for ${label}`,
    })),
    ...(changed ? [finding(placeOfEdit(sides, "providers", provider, "approvedFor", label), message)] : []),
  ];
}
