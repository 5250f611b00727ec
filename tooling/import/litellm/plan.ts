/** A LiteLLM config to `policy/litellm.yaml`: read, route, name, merge, validate. */

import { CATALOG, EMPTY_CATALOG, loadCatalog } from "../../compile/catalog.ts";
import { collector, hasErrors } from "../../compile/diagnostic.ts";
import { POLICY, readYamlFiles } from "../../compile/files.ts";
import { overlay, readPolicy } from "../../compile/policy.ts";
import { assemble, readEnvironments } from "../../compile/project.ts";
import { fileAndLine } from "../../compile/source.ts";
import { count } from "../../compile/words.ts";
import { parseYaml } from "../../compile/yaml.ts";
import { DiagnosticsError, Failure } from "../../failure.ts";
import { EMPTY_INDEX, type Plan, readIfPresent } from "../plan.ts";
import { missedFallbacks } from "./bypass.ts";
import { at, readConfigs } from "./config.ts";
import { policyEntries } from "./entries.ts";
import { merge, PROFILES, RECORD } from "./merge.ts";
import { profilesOf } from "./profiles.ts";
import { routerOf } from "./router.ts";
import { routesOf } from "./routes.ts";
import { targetsOf } from "./targets.ts";

const TARGET = `${POLICY}/litellm.yaml`;
const FRESH = `# Written by \`toolgate import litellm\`. Give each provider a zone: without one it is externalGlobal.
# The next import sets \`provider\` and \`fallbacks\` of the ids under x-imported, and keeps all else.
version: 2
`;

/** Works out what importing a config file would write. It throws if the policy would then have errors. */
export async function planLitellm(root: string, file: string): Promise<Plan> {
  const router = routerOf(readConfigs(file));
  const { report, diagnostics } = collector();
  const stopOnErrors = (): void => {
    if (hasErrors(diagnostics()))
      throw new DiagnosticsError(diagnostics().filter(({ severity }) => severity === "error"));
  };
  const sources = readYamlFiles(root, POLICY, report);
  const existing = sources.find(({ path }) => path === TARGET);
  const before = existing?.text.trim() ? existing : { path: TARGET, text: FRESH };
  const otherSources = sources.filter((source) => source !== existing);
  const [current, others] = [readPolicy([before], report), readPolicy(otherSources, report)];
  const layers = readEnvironments(root, report);
  stopOnErrors();
  for (const { fallbackReach } of [current, others, ...layers]) {
    if (fallbackReach?.data === "direct")
      throw new Failure(
        `${fileAndLine(fallbackReach.key)} sets fallbackReach: direct, but LiteLLM follows a fallback's fallbacks. Change it to chained, or remove it.`,
      );
  }

  const recorded = at(parseYaml(before, report).documents[0], RECORD, PROFILES);
  const endpoints = router.deployments.map(({ endpoint }) => endpoint);
  const profiles = profilesOf(endpoints, current, recorded && targetsOf(recorded));
  const entries = policyEntries(routesOf(router), router.unknown, profiles.kept, others);
  const { text, changes } = merge(before, current, entries, profiles.record, others.fallbackReach === undefined);
  const lacksRecord = profiles.kept.size > 0 && !recorded;
  const after = changes.length > 0 || lacksRecord ? { path: TARGET, text } : before;
  const policy = readPolicy([...otherSources, after], report);
  const hasCatalog = readIfPresent(root, CATALOG) !== undefined;
  const catalog = hasCatalog ? await loadCatalog(root, report) : EMPTY_CATALOG;
  const variants = [policy, ...layers.map((layer) => overlay(policy, layer))];
  for (const variant of variants) assemble(variant, catalog, null, report);
  stopOnErrors();

  const notes = [
    ...entries.notes,
    ...router.notes,
    ...profiles.notes,
    ...variants.flatMap((variant) => missedFallbacks(variant, policy, entries)),
  ];
  const withoutZone = [...entries.providers.keys()].filter((id) => !policy.providers.get(id)?.data.zone).length;
  if (withoutZone > 0)
    notes.push(`Without a zone, and so externalGlobal: ${count(withoutZone, "provider")}. Judge them in ${TARGET}.`);
  if (!current.fallbackReach && !others.fallbackReach && others.configurations.size > 0)
    notes.push("fallbackReach: chained holds for the configurations in the other files too.");
  const files = [...(after === before ? [] : [after]), ...(hasCatalog ? [] : [{ path: CATALOG, text: EMPTY_INDEX }])];
  return { changes, files, notes: [...new Set(notes)] };
}
