/** Changes to what becomes of calls after outside content. Each widens unless it is plainly tighter. */
import type { KnownDestinations } from "../../../schemas/compiled.ts";
import { OUTSIDE_CONTENT_MODES, type OutsideContentMode } from "../../../schemas/vocabulary.ts";
import { settingOf } from "../../compile/policy.ts";
import type { Place } from "../../compile/source.ts";
import { shortList } from "../../compile/words.ts";
import {
  added,
  type Note,
  onBothSides,
  pairUp,
  placeOfEdit,
  placeOfSettingEdit,
  type Sides,
  sameData,
} from "./sides.ts";

const isLooser = (now: OutsideContentMode, was: OutsideContentMode): boolean =>
  OUTSIDE_CONTENT_MODES.indexOf(now) < OUTSIDE_CONTENT_MODES.indexOf(was);

/** `afterOutsideContent` wherever it can stand, and `trustPrompts`. */
export function outsideModes(sides: Sides, note: Note): void {
  const { before, after } = sides;
  const [had, has] = onBothSides(sides, ({ policy }) => settingOf(policy, "afterOutsideContent"));
  const say = (widens: boolean, place: Place, subject: string, was: string, now: string): void =>
    note("afterOutsideContent", widens, place, `afterOutsideContent${subject} is now ${now}, not ${was}`);
  if (had !== has) say(isLooser(has, had), placeOfSettingEdit(sides, "afterOutsideContent"), "", had, has);

  const modes: [was: OutsideContentMode, now: OutsideContentMode][] = [[had, has]];
  for (const [name, [was, now]] of pairUp(before.indexed.configurations, after.indexed.configurations)) {
    if (!was || !now) continue;
    const place = (field: string): Place => placeOfEdit(sides, "configurations", name, field);
    const [old, mode] = [was.afterOutsideContent, now.afterOutsideContent];
    modes.push([old, mode]);
    if (old !== mode && !(old === had && mode === has))
      say(isLooser(mode, old), place("afterOutsideContent"), ` of ${name}`, old, mode);
    if (was.trustPrompts !== now.trustPrompts)
      note(
        "trustPrompts",
        now.trustPrompts,
        place("trustPrompts"),
        `${name} ${now.trustPrompts ? "now trusts" : "no longer trusts"} its prompts`,
      );
  }

  /** Where an override is absent, each configuration's mode holds. */
  function override(
    place: () => Place,
    subject: string,
    was: OutsideContentMode | undefined,
    now: OutsideContentMode | undefined,
  ): void {
    if (was === now) return;
    const widens = modes.some(([old, mode]) => isLooser(now ?? mode, was ?? old));
    say(widens, place(), ` of ${subject}`, was ?? "the configuration's", now ?? "the configuration's");
  }
  for (const [name, [was, now]] of pairUp(before.policy.groups, after.policy.groups))
    override(
      () => placeOfEdit(sides, "groups", name, "afterOutsideContent"),
      `group ${name}`,
      was?.data.afterOutsideContent,
      now?.data.afterOutsideContent,
    );
  for (const [name, [was, now]] of pairUp(before.policy.tools, after.policy.tools)) {
    const isInstalled = before.indexed.tools.has(name) && after.indexed.tools.has(name);
    if (!isInstalled)
      override(
        () => placeOfEdit(sides, "tools", name, "afterOutsideContent"),
        name,
        was?.data.afterOutsideContent,
        now?.data.afterOutsideContent,
      );
  }
  for (const [name, [was, now]] of pairUp(before.indexed.tools, after.indexed.tools)) {
    const followsGroup =
      was?.group === now?.group &&
      [before, after].every(({ policy }) => !policy.tools.get(name)?.data.afterOutsideContent);
    const place = (): Place =>
      was?.group === now?.group
        ? placeOfEdit(sides, "tools", name, "afterOutsideContent")
        : after.catalog.placeOf("tools", name);
    if (was && now && !followsGroup) override(place, name, was.afterOutsideContent, now.afterOutsideContent);
  }
}

/** `sideEffects`, `outsideContent` and `destinations` in the catalog. */
export function effects({ before, after }: Sides, note: Note): void {
  for (const [name, [was, now]] of pairUp(before.indexed.tools, after.indexed.tools)) {
    if (!now) continue;
    const place = (): Place => after.catalog.placeOf("tools", name);
    // A result of a tool that the catalog lacks is outside content.
    if ((was?.outsideContent ?? true) !== now.outsideContent)
      note(
        "outsideContent",
        !now.outsideContent,
        place(),
        `what ${name} returns is ${now.outsideContent ? "now" : "no longer"} outside content`,
      );
    if (!was) continue;
    if (was.sideEffects !== now.sideEffects)
      note(
        "sideEffects",
        was.sideEffects,
        place(),
        `${name} ${now.sideEffects ? "now has" : "no longer has"} side effects`,
      );
    const destinations = now.destinations.map(({ argument, kind }) => `${argument} (${kind})`);
    if (!sameData(was.destinations, now.destinations))
      note(
        "destinations",
        destinations.length > 0,
        place(),
        `the destinations of ${name} are now: ${shortList(destinations) || "none"}`,
      );
  }
  // A group's values also await the tools that are installed later.
  for (const [name, [was, now]] of pairUp(before.catalog.groups, after.catalog.groups)) {
    for (const key of was ? (["sideEffects", "outsideContent"] as const) : []) {
      const [old = true, value = true] = [was?.[key], now?.[key]];
      if (old !== value)
        note(key, old, after.catalog.placeOf("groups", name), `group ${name} now has ${key}: ${value}`);
    }
  }
}

/** `knownDestinations`. */
export function knownDestinations(sides: Sides, note: Note): void {
  const entriesOf = (known: KnownDestinations | undefined): string[] => [
    ...(known?.mailDomains ?? []).map((domain) => `mail to ${domain}`),
    ...(known?.hosts ?? []).map((host) => `host ${host}`),
    ...(known?.values ?? []).flatMap(({ argument, values }) =>
      values.map((value) => `${JSON.stringify(value)} as ${argument}`),
    ),
  ];
  const [was, now] = onBothSides(sides, ({ indexed }) => entriesOf(indexed.compiled.knownDestinations));
  const place = placeOfSettingEdit(sides, "knownDestinations");
  for (const entry of added(was, now)) note("knownDestinations", true, place, `${entry} is now a known destination`);
  for (const entry of added(now, was))
    note("knownDestinations", false, place, `${entry} is no longer a known destination`);
}
