import type { FallbackReach } from "../../schemas/vocabulary.ts";

/** A configuration that a run can end up in, and the one that it fell back from. */
export interface Hop {
  readonly name: string;
  readonly from: Hop | undefined;
}

/** Every configuration that a run can reach, itself first, then nearest first. */
export function hopsFrom(
  configurations: ReadonlyMap<string, { readonly fallbacks?: readonly string[] | undefined }>,
  start: string,
  reach: FallbackReach,
): Hop[] {
  const hops = new Map<string, Hop>([[start, { name: start, from: undefined }]]);
  for (const from of hops.values()) {
    if (reach === "direct" && from.from) break;
    for (const name of configurations.get(from.name)?.fallbacks ?? []) {
      if (!hops.has(name)) hops.set(name, { name, from });
    }
  }
  return [...hops.values()];
}

/** The names from the start of a run to this hop. */
export function pathTo(hop: Hop): string[] {
  const path: string[] = [];
  for (let at: Hop | undefined = hop; at; at = at.from) path.push(at.name);
  return path.reverse();
}
