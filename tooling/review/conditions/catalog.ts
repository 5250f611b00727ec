/** The conditions that are about the tool itself. */
import { onBothSides, placeOfEdit } from "../diff/sides.ts";
import { finding } from "../finding.ts";
import { placeOfEntry } from "../places.ts";
import {
  type Blame,
  blameCatalog,
  blameLine,
  blameMove,
  type ConditionChange,
  type ConditionReview,
  editAt,
  inCatalog,
} from "./review.ts";

/** The catalog has the tool. */
export const registered: ConditionReview = {
  places: (subject) => (subject.tool.registered ? [inCatalog(subject)] : []),
  edits: (subject) => [finding(inCatalog(subject), `Add ${subject.tool.name} to the catalog.`)],
  blame({ sides, tools: [{ name }], gained }) {
    const { catalog } = gained ? sides.after : sides.before;
    const message = `${name} ${gained ? "joined" : "left"} the catalog`;
    return [blameLine(() => catalog.placeOf("tools", name), message)];
  },
};

/** The tool and its group are switched on. */
export const enabled: ConditionReview = {
  places: (subject) => [
    placeOfEntry(subject.project, "groups", subject.tool.group),
    placeOfEntry(subject.project, "tools", subject.tool.name) ?? inCatalog(subject),
  ],
  edits(subject) {
    const { project, tool } = subject;
    const [ofGroup, ofTool] = [placeOfEntry(project, "groups", tool.group), placeOfEntry(project, "tools", tool.name)];
    return [
      !tool.groupEnabled && editAt(subject, ofGroup, `Set \`enabled: true\` on group ${tool.group}.`),
      !tool.enabled && editAt(subject, ofTool, `Set \`${tool.name}: { enabled: true }\` under tools in a policy file.`),
    ].filter((found) => found !== false);
  },
  blame(change) {
    const [was, now] = change.tools;
    const blames: Blame[] = [];
    if (was.groupEnabled !== now.groupEnabled)
      blames.push(blameMove(change) ?? blameSwitch(change, "groups", now.group));
    if (was.enabled !== now.enabled) {
      const [wasSet, nowSet] = onBothSides(change.sides, ({ policy }) => policy.tools.get(now.name)?.data.enabled);
      const byDefault = blameCatalog(change, `is now ${stateOf(change)} by default`);
      blames.push(wasSet === nowSet ? byDefault : blameSwitch(change, "tools", now.name));
    }
    return blames;
  },
};

function stateOf({ gained }: ConditionChange): string {
  return gained ? "enabled" : "disabled";
}

function blameSwitch(change: ConditionChange, section: "groups" | "tools", name: string): Blame {
  const message = `${section === "groups" ? "group " : ""}${name} is now ${stateOf(change)}`;
  return blameLine(() => placeOfEdit(change.sides, section, name, "enabled"), message);
}

/** The user is an admin, if the tool needs one. */
export const permitted: ConditionReview = {
  places: (subject) => [inCatalog(subject)],
  edits: (subject) => [
    finding(inCatalog(subject), "Ask as an admin (--admin), or have the catalog's owner remove requiresAdmin."),
  ],
  blame: (change) => [blameCatalog(change, change.gained ? "no longer needs an admin" : "now needs an admin")],
};
