/** The conditions that are about a configuration's lists of groups and skills. */
import type { Place } from "../../compile/source.ts";
import { onBothSides, placeOfEdit, type Sides } from "../diff/sides.ts";
import { finding } from "../finding.ts";
import { placeOfEntry } from "../places.ts";
import { blameLine, blameMove, type ConditionReview, editAt, type Subject } from "./review.ts";

function placeOfField({ project, configuration }: Subject, field: string): Place | undefined {
  return placeOfEntry(project, "configurations", configuration.name, field);
}

/** `allowedGroups` lists the tool's group. */
export const groups: ConditionReview = {
  places: (subject) => [placeOfField(subject, "allowedGroups")],
  edits: (subject) => [
    editAt(subject, placeOfField(subject, "allowedGroups"), `Add ${subject.tool.group} to allowedGroups.`),
  ],
  blame(change) {
    const [[was, now], [, { group }]] = [change.configurations, change.tools];
    let message = `allowedGroups ${change.gained ? "now has" : "no longer has"} ${group}`;
    if (!was.groups || !now.groups)
      message = now.groups ? "it now has allowedGroups" : "it no longer has allowedGroups";
    const place = (): Place => placeOfEdit(change.sides, "configurations", now.name, "allowedGroups", group);
    return [blameMove(change) ?? blameLine(place, message)];
  },
};

/** A skill lists the tool. */
export const skills: ConditionReview = {
  places: (subject) => [
    placeOfField(subject, "skills"),
    ...skillsWithLists(subject).map((skill) =>
      placeOfEntry(subject.project, "skills", skill, "allowedTools", subject.tool.name),
    ),
  ],
  edits(subject) {
    const [skill = ""] = skillsWithLists(subject);
    const place = placeOfEntry(subject.project, "skills", skill, "allowedTools");
    return [editAt(subject, place, `Add ${subject.tool.name} to skill ${skill}.`)];
  },
  blame({ sides, configurations: [, { name }], tools: [, tool], gained }) {
    const [was = [], now = []] = onBothSides(sides, ({ policy }) => policy.configurations.get(name)?.data.skills);
    const kept = now.filter((skill) => was.includes(skill));
    const edited =
      kept.find((skill) => differs(sides, skill, (list) => list?.includes(tool.name) === true)) ??
      kept.find((skill) => differs(sides, skill, (list) => list !== undefined));
    if (edited === undefined) {
      const message = `its skills are now [${now.join(", ")}], not [${was.join(", ")}]`;
      return [
        { key: "skills", describe: () => finding(placeOfEdit(sides, "configurations", name, "skills"), message) },
      ];
    }
    const message = `skill ${edited} now allows ${gained ? "more" : "less"}`;
    return [blameLine(() => placeOfEdit(sides, "skills", edited, "allowedTools"), message)];
  },
};

function skillsWithLists({ project: { policy }, configuration }: Subject): string[] {
  const { skills: names = [] } = policy.configurations.get(configuration.name)?.data ?? {};
  return names.filter((skill) => policy.skills.get(skill)?.data.allowedTools);
}

/** Whether something is true of a skill's list on one side only. */
function differs({ before, after }: Sides, skill: string, test: (list: string[] | undefined) => boolean): boolean {
  const [was, now] = [before, after].map(({ policy }) => test(policy.skills.get(skill)?.data.allowedTools));
  return was !== now;
}
