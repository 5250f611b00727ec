/** Adds to the gate's explanation what only the source knows: the lines, and the edits that would allow the tool. */
import { type Condition, type Explanation, explain } from "../../functions/gate/explain.ts";
import { isApproved, withinCeiling } from "../../functions/gate/judge.ts";
import { type Configuration, inZone, type Tool } from "../../functions/gate/rules.ts";
import { ZONES } from "../../schemas/vocabulary.ts";
import type { Project } from "../compile/project.ts";
import { nameOf, type Place } from "../compile/source.ts";
import { type Finding, finding } from "./finding.ts";
import { NOWHERE, placeOfClass, placeOfEntry } from "./places.ts";

export interface SourceExplanation extends Explanation {
  readonly conditions: (Condition & { readonly lines: string[] })[];
  /** Together, these allow the tool. */
  readonly edits: Finding[];
}

interface Subject {
  readonly project: Project;
  readonly configuration: Configuration;
  readonly tool: Tool;
  readonly explanation: Explanation;
}

export function explainInSource(
  project: Project,
  configuration: Configuration,
  name: string,
  admin: boolean,
): SourceExplanation {
  const explanation = explain(project.rules, { configuration, admin }, name);
  const tool = project.rules.tools.get(name);
  const subject = tool && { project, configuration, tool, explanation };
  const conditions = explanation.conditions.map((condition) => {
    const places = subject ? placesOf(subject, condition.name) : [];
    return { ...condition, lines: [...new Set(places.filter((place) => place !== undefined).map(nameOf))] };
  });
  const edits = subject
    ? conditions.flatMap(({ name, holds }) => (holds ? [] : editsFor(subject, name)))
    : [finding(project.catalog.placeOf("tools", name), `Add ${name} to the catalog.`)];
  return { ...explanation, conditions, edits };
}

function placesOf(
  { project, configuration, tool, explanation }: Subject,
  condition: Condition["name"],
): (Place | undefined)[] {
  const inCatalog = project.catalog.placeOf("tools", tool.name);
  const own = (field: string): Place | undefined => placeOfEntry(project, "configurations", configuration.name, field);
  switch (condition) {
    case "enabled":
      return [placeOfEntry(project, "groups", tool.group), placeOfEntry(project, "tools", tool.name) ?? inCatalog];
    case "groups":
      return [own("allowedGroups")];
    case "skills":
      return [
        own("skills"),
        ...skillsOf(project, configuration).map((skill) =>
          placeOfEntry(project, "skills", skill, "allowedTools", tool.name),
        ),
      ];
    case "ceiling": {
      const { path } = explanation.route;
      const steps = path.map((name, index) =>
        placeOfEntry(project, "configurations", name, path[index + 1] ? "fallbacks" : "provider", path[index + 1]),
      );
      const provider = project.rules.configurations.get(path.at(-1) ?? "")?.provider ?? "";
      return [placeOfClass(project, tool.name), ...steps, placeOfEntry(project, "providers", provider, "zone")];
    }
    case "approved": {
      const stations = tool.labels.length > 0 ? explanation.route.stations : [];
      return [
        inCatalog,
        ...stations.map(({ provider }) => placeOfEntry(project, "providers", provider, "approvedFor")),
      ];
    }
    default:
      return [inCatalog];
  }
}

function skillsOf({ policy }: Project, { name }: Configuration): string[] {
  return (policy.configurations.get(name)?.data.skills ?? []).filter(
    (skill) => policy.skills.get(skill)?.data.allowedTools,
  );
}

function editsFor(subject: Subject, condition: Condition["name"]): Finding[] {
  const { project, configuration, tool } = subject;
  const inCatalog = project.catalog.placeOf("tools", tool.name);
  const edit = (place: Place | undefined, message: string): Finding => finding(place ?? inCatalog, message);
  switch (condition) {
    case "enabled":
      return [
        ...(tool.groupEnabled
          ? []
          : [edit(placeOfEntry(project, "groups", tool.group), `Set \`enabled: true\` on group ${tool.group}.`)]),
        ...(tool.enabled
          ? []
          : [
              edit(
                placeOfEntry(project, "tools", tool.name),
                `Set \`${tool.name}: { enabled: true }\` under tools in a policy file.`,
              ),
            ]),
      ];
    case "permitted":
      return [edit(inCatalog, "Ask as an admin (--admin), or have the catalog's owner remove requiresAdmin.")];
    case "groups":
      return [
        edit(
          placeOfEntry(project, "configurations", configuration.name, "allowedGroups"),
          `Add ${tool.group} to allowedGroups.`,
        ),
      ];
    case "skills": {
      const [skill = ""] = skillsOf(project, configuration);
      return [edit(placeOfEntry(project, "skills", skill, "allowedTools"), `Add ${tool.name} to skill ${skill}.`)];
    }
    case "ceiling":
      return routeEdits(subject);
    case "approved": {
      const unapproved = new Set(
        subject.explanation.route.stations
          .filter((station) => !isApproved(tool, station))
          .map(({ provider }) => provider),
      );
      return [...unapproved].map((provider) =>
        edit(
          placeOfEntry(project, "providers", provider, "approvedFor"),
          `Approve ${provider} for ${tool.labels.join(", ")}, or take it out of reach.`,
        ),
      );
    }
    default:
      return [];
  }
}

/** Every way to a provider that may not have the data must go, not only the one that sets the zone. */
function routeEdits({ project, configuration, tool, explanation }: Subject): Finding[] {
  const fitting = ZONES.filter((zone) => withinCeiling(tool, { ...configuration, ...inZone(zone) }));
  return explanation.route.stations
    .filter(({ zone }) => !fitting.includes(zone))
    .map(({ configuration: name, from, provider, zone }) => {
      const replace = `give ${name} a provider in ${fitting.join(" or ")}, in place of ${provider} (${zone}).`;
      return from === null
        ? finding(placeOfEntry(project, "configurations", name, "provider") ?? NOWHERE, `G${replace.slice(1)}`)
        : finding(
            placeOfEntry(project, "configurations", from, "fallbacks", name) ?? NOWHERE,
            `Remove every fallback that leads to ${name}, or ${replace}`,
          );
    });
}
