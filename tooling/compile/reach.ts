/** Which providers a configuration can reach. Linear in the size of the policy, cycles or not. */
import { DEFAULT_ZONE, type FallbackReach, ZONES, type Zone } from "../../schemas/vocabulary.ts";
import type { Policy } from "./policy.ts";
import { memberOf } from "./yaml.ts";

/** How a configuration gets to a provider: through its fallback `via` (absent for its own), ending in `source`. */
export interface Way {
  readonly source: string;
  readonly via?: string;
}

/** The least trusted zone that a configuration can reach, and the way there. */
export interface WorstZone extends Way {
  readonly zone: Zone;
}

/** A provider's zone. One that has none, or is not defined, is in the least trusted. */
export function zoneOfProvider(policy: Policy, provider: string | undefined): Zone {
  return policy.providers.get(provider ?? "")?.data.zone ?? DEFAULT_ZONE;
}

/** False for a provider that is undefined, or whose zone is misspelt. It has its error already, and needs no second. */
export function hasSoundZone(policy: Policy, name: string): boolean {
  const provider = policy.providers.get(name);
  if (provider === undefined) return false;
  return provider.data.zone !== undefined || memberOf(provider.value, "zone")?.value.kind !== "text";
}

/** The provider at the end of a way. */
export function providerOf(policy: Policy, { source }: Way): string {
  return policy.configurations.get(source)?.data.provider ?? "";
}

/** The worse of a provider's zone and the gate's own, since results pass through both. */
export function zoneWithHost(policy: Policy, provider: string | undefined): Zone {
  const zone = zoneOfProvider(policy, provider);
  const host = policy.host && (policy.host.data?.zone ?? DEFAULT_ZONE);
  return host && ZONES.indexOf(host) > ZONES.indexOf(zone) ? host : zone;
}

/** The configurations that can reach a provider of some kind, each with its shortest way there. */
function reaching(policy: Policy, reach: FallbackReach, isOfKind: (provider: string) => boolean): Map<string, Way> {
  const fallingBackTo = new Map<string, string[]>();
  const ways = new Map<string, Way>();
  for (const [name, { data }] of policy.configurations) {
    if (isOfKind(data.provider ?? "")) ways.set(name, { source: name });
    for (const fallback of data.fallbacks ?? []) {
      const names = fallingBackTo.get(fallback) ?? [];
      names.push(name);
      fallingBackTo.set(fallback, names);
    }
  }
  for (const [via, way] of ways) {
    if (reach === "direct" && way.via !== undefined) break;
    for (const name of fallingBackTo.get(via) ?? []) if (!ways.has(name)) ways.set(name, { source: way.source, via });
  }
  return ways;
}

/** The worst zone that each configuration can reach. */
export function worstZones(policy: Policy, reach: FallbackReach): Map<string, WorstZone> {
  const worst = new Map<string, WorstZone>();
  for (const zone of ZONES) {
    const ways = reaching(policy, reach, (provider) => zoneWithHost(policy, provider) === zone);
    for (const [name, way] of ways) worst.set(name, { ...way, zone });
  }
  return worst;
}

/** For each label that some provider is approved for, the configurations that can reach a provider which is not. */
export function findWaysWithoutLabels(policy: Policy, reach: FallbackReach): Map<string, Map<string, Way>> {
  const labelsOf = (provider: string): string[] => policy.providers.get(provider)?.data.approvedFor ?? [];
  const labels = new Set([...policy.providers.keys()].flatMap(labelsOf));
  return new Map(
    [...labels].map((label) => [label, reaching(policy, reach, (provider) => !labelsOf(provider).includes(label))]),
  );
}

/** Returns a function that gives the labels for which all of a configuration's providers, and the host, are approved. */
export function approvals(policy: Policy, reach: FallbackReach): (configuration: string) => string[] {
  const barred = findWaysWithoutLabels(policy, reach);
  return (name) =>
    approvalsWithHost(policy, policy.configurations.get(name)?.data.provider).filter(
      (label) => !barred.get(label)?.has(name),
    );
}

/** The labels for which both a provider and the host are approved. */
export function approvalsWithHost({ providers, host }: Policy, provider: string | undefined): string[] {
  const labels = providers.get(provider ?? "")?.data.approvedFor ?? [];
  return labels.filter((label) => !host || host.data?.approvedFor?.includes(label) === true);
}
