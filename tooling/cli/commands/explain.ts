import { quote } from "../../../functions/error.ts";
import type { Condition } from "../../../functions/gate/explain.ts";
import { didYouMean, nearestIn } from "../../compile/words.ts";
import { explainInSource } from "../../review/explain.ts";
import { outcomeFor } from "../../review/outcome.ts";
import { Failure, type Options, requireProject } from "../command.ts";
import { colour, print, printable, printJson } from "../terminal.ts";

const NUMBERS: Readonly<Record<Condition["name"], number>> = {
  registered: 1,
  enabled: 2,
  permitted: 3,
  groups: 4,
  skills: 4,
  selected: 4,
  ceiling: 5,
  approved: 6,
};

export async function explain(options: Options & { admin?: boolean }, name: string, tool: string): Promise<number> {
  const project = await requireProject(options);
  const { configurations, tools } = project.rules;
  const configuration = configurations.get(name);
  if (!configuration) {
    throw new Failure(
      `There is no configuration ${quote(name)}. ${didYouMean(nearestIn(configurations.keys())(name), "`toolgate matrix` lists them.")}`,
      2,
    );
  }
  const role = options.admin ? "admin" : "user";
  const explanation = explainInSource(project, configuration, tool, role === "admin");
  if (options.format === "json") {
    printJson(explanation);
    return 0;
  }
  const { decision, conditions, route, edits } = explanation;
  const outcome = outcomeFor(configuration, role, tools.get(tool));
  print(
    colour.bold(
      printable(
        `${tool} in ${name}, as ${role}: ${outcome}${decision.reason === "none" ? "" : ` (${decision.reason})`}`,
      ),
    ),
  );
  for (const { name: condition, holds, detail, lines } of conditions) {
    const mark = holds ? colour.green("holds") : colour.red("FAILS");
    print(
      `  ${NUMBERS[condition]} ${condition.padEnd(10)} ${mark}  ${printable(detail)} ${colour.dim(printable(lines.join(", ")))}`.trimEnd(),
    );
  }
  const provider = configurations.get(route.path.at(-1) ?? "")?.provider;
  const mode = configuration.enforce ? "enforces" : "only observes";
  print(
    printable(`Zone: ${route.path.join(" → ")} uses ${provider} (${configuration.zone}). The configuration ${mode}.`),
  );
  if (edits.length > 0) print(outcome === "observed" ? "To keep it under enforce:" : "To allow it:");
  for (const { file, line, message } of edits) print(printable(`  ${file}:${line}: ${message}`));
  const near = tools.has(tool) ? undefined : nearestIn(tools.keys())(tool);
  if (near) print(printable(didYouMean(near, "")));
  return 0;
}
