/** Asks the gate about every configuration, role and tool on both sides. */
import type { Configuration, Tool } from "../../../functions/gate/rules.ts";
import { OUTCOMES, type Outcome, ROLES, type Role, ZONES } from "../../../schemas/vocabulary.ts";
import { count, some } from "../../compile/words.ts";
import type { Finding } from "../finding.ts";
import { outcomeFor } from "../outcome.ts";
import { blameFor } from "./causes.ts";
import { zoneCauses } from "./route-causes.ts";
import { type Other, type Pair, pairUp, type Sides } from "./sides.ts";

/** Tools of one configuration that change in the same way, for the same reasons. */
export interface ChangeGroup {
  readonly environment?: string | undefined;
  readonly configuration: string;
  readonly before: Outcome;
  readonly after: Outcome;
  readonly widens: boolean;
  readonly causes: Finding[];
  readonly tools: Record<Role, string[]>;
}

export function compareOutcomes(sides: Sides): { groups: ChangeGroup[]; other: Other[] } {
  const tools = pairUp(sides.before.rules.tools, sides.after.rules.tools);
  const each = pairUp(sides.before.rules.configurations, sides.after.rules.configurations).map(([name, pair]) =>
    compareOne(sides, name, pair, tools),
  );
  return { groups: each.flatMap(({ groups }) => groups), other: each.flatMap(({ other }) => other) };
}

function compareOne(
  sides: Sides,
  configuration: string,
  pair: Pair<Configuration>,
  tools: [string, Pair<Tool>][],
): { groups: ChangeGroup[]; other: Other[] } {
  const [c0, c1] = pair;
  const further = c0 !== undefined && c1 !== undefined && ZONES.indexOf(c1.zone) > ZONES.indexOf(c0.zone);
  const groups = new Map<string, ChangeGroup>();
  const stillObserved = new Set<string>();
  for (const role of ROLES) {
    for (const [tool, versions] of tools) {
      const before = outcomeFor(c0, role, versions[0]);
      const after = outcomeFor(c1, role, versions[1]);
      if (before === after) {
        if (further && after === "observed") stillObserved.add(tool);
        continue;
      }
      const blames = blameFor(sides, pair, versions, role, OUTCOMES.indexOf(after) > OUTCOMES.indexOf(before));
      let key = before + after;
      for (const blame of blames) key += `\n${blame.key}`;
      let group = groups.get(key);
      if (!group) {
        const widens = before === "denied" || (after === "observed" && further);
        group = {
          configuration,
          before,
          after,
          widens,
          causes: blames.flatMap((blame) => blame.describe()),
          tools: { user: [], admin: [] },
        };
        groups.set(key, group);
      }
      group.tools[role].push(tool);
    }
  }
  // The outcome stays "observed", yet the data goes further than before.
  const [cause] = stillObserved.size > 0 ? zoneCauses(sides, configuration, "after") : [];
  const message = `${configuration} runs ${count(stillObserved.size, "observed tool")} (${some([...stillObserved])}) in ${c1?.zone}, not ${c0?.zone}: ${cause?.message}`;
  return {
    groups: [...groups.values()],
    other: cause ? [{ ...cause, kind: "observed-further", widens: true, message }] : [],
  };
}
