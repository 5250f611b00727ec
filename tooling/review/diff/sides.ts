/** The two sides of a comparison, and how their entries pair up. */
import type { SectionName, SettingName } from "../../../schemas/policy.ts";
import { sorted } from "../../compile/order.ts";
import type { Project } from "../../compile/project.ts";
import type { Place } from "../../compile/source.ts";
import type { Finding } from "../finding.ts";
import { NOWHERE, placeOfEntry, placeOfSetting } from "../places.ts";
import type { Kind } from "./kinds.ts";

/** The base and the working tree. */
export interface Sides {
  readonly before: Project;
  readonly after: Project;
}

/** The same question about the base and about the working tree. */
export function onBothSides<T>({ before, after }: Sides, ask: (side: Project) => T): [before: T, after: T] {
  return [ask(before), ask(after)];
}

/** A change that is not a change of outcome. */
export interface OtherChange extends Finding {
  readonly kind: Kind;
  readonly widens: boolean;
  /** A key comes or goes, and no key gets a right that the caller's earlier keys lacked. */
  readonly rotation?: true;
  /** `--accept` covers it. */
  readonly accepted?: true;
  readonly environment?: string | undefined;
}

/** Where an edit shows: in the working tree if the entry is still there, else where it stood in the base. */
export function placeOfEdit(
  { before, after }: Sides,
  ...path: [section: SectionName, id: string, field?: string, item?: string]
): Place {
  return placeOfEntry(after, ...path) ?? placeOfEntry(before, ...path) ?? NOWHERE;
}

/** Where an edit to a setting shows, in the working tree or else in the base. */
export function placeOfSettingEdit({ before, after }: Sides, setting: SettingName): Place {
  return placeOfSetting(after, setting) ?? placeOfSetting(before, setting) ?? NOWHERE;
}

/** What `to` has and `from` lacks. */
export function added(from: Iterable<string>, to: Iterable<string>): string[] {
  const known = new Set(from);
  return [...to].filter((name) => !known.has(name));
}

/** Records one change, with whether it widens. */
export type Note = (kind: Kind, widens: boolean, place: Place, message: string) => void;

/** One entry on both sides. A side that lacks it has `undefined`. */
export type Pair<T> = readonly [before: T | undefined, after: T | undefined];

/** Each name of either side, in order, with its entry on both. */
export function pairUp<T>(before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): [string, Pair<T>][] {
  return sorted([...before.keys(), ...after.keys()]).map((name) => [name, [before.get(name), after.get(name)]]);
}

/** A list of entries as a map from their names. */
export function indexByName<T extends { name: string }>(list: readonly T[]): Map<string, T> {
  return new Map(list.map((entry) => [entry.name, entry]));
}

/** Whether two compiled values say the same. */
export function sameData(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
