/** Finds the edits behind a changed outcome, by asking which of the gate's conditions turned. */
import { inGroups, inSkills, isApproved, isPermitted, withinCeiling } from "../../../functions/gate/judge.ts";
import type { Configuration, Tool } from "../../../functions/gate/rules.ts";
import { type Role, ZONES } from "../../../schemas/vocabulary.ts";
import { ENVIRONMENTS } from "../../compile/files.ts";
import { type Place, topOf } from "../../compile/source.ts";
import { type Finding, finding } from "../finding.ts";
import { NOWHERE, placeOfClass, placeOfOverride, placeOfSetting } from "../places.ts";
import { labelCauses, zoneCauses } from "./route-causes.ts";
import { type Pair, placeOfEdit, type Sides } from "./sides.ts";

/** An edit that a change is blamed on. Equal keys mean the same edit, which is then described only once. */
export interface Blame {
  readonly key: string;
  readonly describe: () => Finding[];
}

const blame = (key: string, describe: () => Finding | Finding[]): Blame => ({
  key,
  describe: () => [describe()].flat(),
});

export function blameFor(
  sides: Sides,
  configurations: Pair<Configuration>,
  tools: Pair<Tool>,
  role: Role,
  gained: boolean,
): Blame[] {
  const [[c0, c1], [t0, t1]] = [configurations, tools];
  if (!c0 || !c1) {
    const { name } = (c0 ?? c1) as Configuration;
    const [present, absent] = (c1 ? [sides.after, sides.before] : [sides.before, sides.after]).map(
      ({ rules }) => rules.compiled.environment,
    );
    if (present !== absent)
      return [
        blame("exists", () =>
          finding(topOf(`${ENVIRONMENTS}/${present}`), `the environment is ${c1 ? "new" : "gone"}`),
        ),
      ];
    return [
      blame("exists", () =>
        finding(placeOfEdit(sides, "configurations", name), `the configuration is ${c1 ? "new" : "gone"}`),
      ),
    ];
  }
  if (!t0 || !t1) {
    const { name } = (t0 ?? t1) as Tool;
    const { catalog } = t1 ? sides.after : sides.before;
    return [
      blame(`catalog ${name}`, () =>
        finding(catalog.placeOf("tools", name), `${name} ${t1 ? "joined" : "left"} the catalog`),
      ),
    ];
  }
  const blames: Blame[] = [];
  const turned = (was: boolean, now: boolean): boolean => was !== now && now === gained;
  const inCatalog = (what: string): Blame =>
    blame(`${what} ${t1.name}`, () => finding(sides.after.catalog.placeOf("tools", t1.name), `${t1.name} ${what}`));
  const state = gained ? "enabled" : "disabled";
  const admin = role === "admin";

  if (
    t0.group !== t1.group &&
    (turned(t0.groupEnabled, t1.groupEnabled) || turned(inGroups(t0, c0), inGroups(t1, c1)))
  ) {
    blames.push(inCatalog(`moved from group ${t0.group} to ${t1.group}`));
  } else {
    if (turned(t0.groupEnabled, t1.groupEnabled)) {
      blames.push(
        blame(`group ${t1.group}`, () =>
          finding(placeOfEdit(sides, "groups", t1.group, "enabled"), `group ${t1.group} is now ${state}`),
        ),
      );
    }
    if (turned(inGroups(t0, c0), inGroups(t1, c1))) blames.push(groupsBlame(sides, c0, c1, t1.group, gained));
  }
  if (turned(t0.enabled, t1.enabled)) {
    const [was, now] = [sides.before, sides.after].map(({ policy }) => policy.tools.get(t1.name)?.data.enabled);
    const inPolicy = blame(`tool ${t1.name}`, () =>
      finding(placeOfEdit(sides, "tools", t1.name, "enabled"), `${t1.name} is now ${state}`),
    );
    blames.push(was === now ? inCatalog(`is now ${state} by default`) : inPolicy);
  }
  if (turned(isPermitted(t0, admin), isPermitted(t1, admin)))
    blames.push(inCatalog(gained ? "no longer needs an admin" : "now needs an admin"));
  if (turned(inSkills(t0, c0), inSkills(t1, c1))) blames.push(skillsBlame(sides, c1.name, t1.name, gained));
  const [within0, within1] = [withinCeiling(t0, c0), withinCeiling(t1, c1)];
  if (turned(within0, within1)) {
    if (t0.rank !== t1.rank && t1.rank < t0.rank === gained) blames.push(classBlame(sides, t0, t1));
    if (c0.zone !== c1.zone && ZONES.indexOf(c1.zone) < ZONES.indexOf(c0.zone) === gained) {
      blames.push(blame("zone", () => zoneCauses(sides, c1.name, gained ? "before" : "after")));
    }
  }
  const [approved0, approved1] = [isApproved(t0, c0), isApproved(t1, c1)];
  if (turned(approved0, approved1)) {
    const [tool, barred, other, worse] = gained ? ([t0, c0, t1, "before"] as const) : ([t1, c1, t0, "after"] as const);
    for (const label of tool.labels.filter((name) => !barred.approvedFor.includes(name))) {
      const relabelled = inCatalog(`is ${gained ? "no longer" : "now"} labelled ${label}`);
      blames.push(
        other.labels.includes(label)
          ? blame(`label ${label}`, () => labelCauses(sides, c1.name, worse, label))
          : relabelled,
      );
    }
  }
  if (turned(!c0.enforce, !c1.enforce) && !(within0 && within1 && approved0 && approved1)) {
    blames.push(
      blame("enforcement", () =>
        finding(placeOfEnforcement(sides, c1.name), `it now ${c1.enforce ? "enforces" : "only observes"}`),
      ),
    );
  }
  return blames;
}

export function placeOfEnforcement({ before, after }: Sides, configuration: string): Place {
  return (
    placeOfOverride(after, configuration) ??
    (placeOfOverride(before, configuration) && placeOfEdit({ before, after }, "configurations", configuration)) ??
    placeOfSetting(after, "enforcement") ??
    placeOfSetting(before, "enforcement") ??
    NOWHERE
  );
}

function classBlame(sides: Sides, t0: Tool, t1: Tool): Blame {
  const inherited =
    [sides.before, sides.after].every(({ catalog }) => !catalog.tools.get(t1.name)?.dataClass) && t0.group === t1.group;
  const subject = inherited ? `group ${t1.group}` : t1.name;
  const place = (): Place =>
    inherited ? placeOfClass(sides.after, t1.name) : sides.after.catalog.placeOf("tools", t1.name);
  return blame(`class ${subject}`, () => finding(place(), `${subject} is now ${t1.dataClass}, not ${t0.dataClass}`));
}

function groupsBlame(sides: Sides, c0: Configuration, c1: Configuration, group: string, gained: boolean): Blame {
  let message = `allowedGroups ${gained ? "now has" : "no longer has"} ${group}`;
  if (!c0.groups || !c1.groups) message = c1.groups ? "it now has allowedGroups" : "it no longer has allowedGroups";
  return blame(message, () => finding(placeOfEdit(sides, "configurations", c1.name, "allowedGroups", group), message));
}

function skillsBlame(sides: Sides, configuration: string, tool: string, gained: boolean): Blame {
  const [was = [], now = []] = [sides.before, sides.after].map(
    ({ policy }) => policy.configurations.get(configuration)?.data.skills,
  );
  const lists = (side: keyof Sides, skill: string): string[] | undefined =>
    sides[side].policy.skills.get(skill)?.data.allowedTools;
  const kept = now.filter((skill) => was.includes(skill));
  const edited =
    kept.find((skill) => !lists("before", skill)?.includes(tool) !== !lists("after", skill)?.includes(tool)) ??
    kept.find((skill) => !lists("before", skill) !== !lists("after", skill));
  if (edited === undefined) {
    return blame("skills", () =>
      finding(
        placeOfEdit(sides, "configurations", configuration, "skills"),
        `its skills are now [${now.join(", ")}], not [${was.join(", ")}]`,
      ),
    );
  }
  const message = `skill ${edited} now allows ${gained ? "more" : "less"}`;
  return blame(message, () => finding(placeOfEdit(sides, "skills", edited, "allowedTools"), message));
}
