/** Changes to what becomes of results: the names that they go by, what is done to them, and where they pass through. */
import { ZONES } from "../../../schemas/vocabulary.ts";
import { settingOf } from "../../compile/policy.ts";
import type { Place } from "../../compile/source.ts";
import { added, type Note, onBothSides, pairUp, placeOfEdit, placeOfSettingEdit, type Sides } from "./sides.ts";

/** `aliases` and `verbatim` in the catalog. */
export function namesAndText({ before, after }: Sides, note: Note): void {
  for (const [name, [was, now]] of pairUp(before.indexed.tools, after.indexed.tools)) {
    if (!was || !now) continue;
    const place = (): Place => after.catalog.placeOf("tools", name);
    for (const alias of added(was.aliases, now.aliases))
      note("alias", true, place(), `${name} now also goes by ${alias}`);
    // A result by a name that the catalog lacks has the highest class, but no label.
    for (const alias of added(now.aliases, was.aliases))
      note("alias", was.labels.length > 0, place(), `${name} no longer goes by ${alias}`);
    if (was.verbatim !== now.verbatim)
      note(
        "verbatim",
        now.verbatim,
        place(),
        `the text of ${name} is ${now.verbatim ? "no longer" : "now"} stripped and defanged`,
      );
  }
}

/** `onWithheld` and `passTypes`. */
export function conversations(sides: Sides, note: Note): void {
  const [had, has] = onBothSides(sides, ({ policy }) => settingOf(policy, "onWithheld"));
  if (had !== has)
    note(
      "onWithheld",
      has === "remove",
      placeOfSettingEdit(sides, "onWithheld"),
      `onWithheld is now ${has}, not ${had}`,
    );
  for (const [name, [was, now]] of pairUp(sides.before.indexed.configurations, sides.after.indexed.configurations)) {
    if (!was || !now) continue;
    const place = (field: string): Place => placeOfEdit(sides, "configurations", name, field);
    const followsSetting = was.onWithheld === had && now.onWithheld === has;
    if (was.onWithheld !== now.onWithheld && !followsSetting)
      note(
        "onWithheld",
        now.onWithheld === "remove",
        place("onWithheld"),
        `${name} now has onWithheld: ${now.onWithheld}`,
      );
    for (const type of added(was.passTypes, now.passTypes))
      note("passTypes", true, place("passTypes"), `${name} now lets type ${type} pass unread`);
    for (const type of added(now.passTypes, was.passTypes))
      note("passTypes", false, place("passTypes"), `${name} no longer lets type ${type} pass unread`);
  }
}

/** The gate's own host. */
export function host(sides: Sides, note: Note): void {
  const [was, now] = [sides.before.indexed.compiled.host, sides.after.indexed.compiled.host];
  const say = (widens: boolean, text: string): void =>
    note("host", widens, placeOfSettingEdit(sides, "host"), `the gate's host ${text}`);
  if (was && !now) say(true, "no longer counts");
  if (!was && now) say(false, `now counts, in ${now.zone}`);
  if (!was || !now) return;
  if (was.zone !== now.zone)
    say(ZONES.indexOf(now.zone) < ZONES.indexOf(was.zone), `moved from ${was.zone} to ${now.zone}`);
  for (const label of added(was.approvedFor, now.approvedFor)) say(true, `is now approved for ${label}`);
  for (const label of added(now.approvedFor, was.approvedFor)) say(false, `is no longer approved for ${label}`);
}
