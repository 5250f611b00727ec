import { readFileSync } from "node:fs";
import { join } from "node:path";
import { collector, hasErrors } from "../../compile/diagnostic.ts";
import { checkEnvironments } from "../../compile/environments.ts";
import { ENVIRONMENTS, POLICY, readYamlFiles } from "../../compile/files.ts";
import { planMigration } from "../../compile/migrate.ts";
import { replaceFile } from "../../compile/output.ts";
import { encodeLike, topOf } from "../../compile/source.ts";
import { count } from "../../compile/words.ts";
import { DiagnosticsError, Failure } from "../../failure.ts";
import type { Options } from "../command.ts";
import { print, printable, printJson } from "../terminal.ts";

/** `toolgate migrate`: gives each provider without a zone one. */
export async function migrate({ root, env, format, write = false }: Options & { write?: boolean }): Promise<number> {
  const { report, diagnostics } = collector();
  checkEnvironments(root, env, report);
  const folders = env === undefined ? [POLICY] : [POLICY, `${ENVIRONMENTS}/${env}`];
  const sources = folders.flatMap((folder) => readYamlFiles(root, folder, report));
  if (sources.length === 0) throw new Failure("There are no YAML files in policy/. Name the project's folder with -C.");
  const migrations = sources
    .map((source) => planMigration(source, report))
    .filter(({ providers }) => providers.length > 0);
  const files = migrations.map(({ before, after }) => {
    const file = join(root, before.path);
    const bytes = readFileSync(file);
    if (!encodeLike(bytes, before.text).equals(bytes)) {
      report(
        "unreadable-file",
        topOf(before),
        "Rewriting this file would damage text that is not UTF-8.",
        "Save it as UTF-8.",
      );
    }
    return { file, bytes: encodeLike(bytes, after.text) };
  });
  if (hasErrors(diagnostics())) throw new DiagnosticsError(diagnostics());
  if (write) for (const { file, bytes } of files) replaceFile(file, bytes);

  const providers = migrations.flatMap((migration) => migration.providers);
  if (format === "json") printJson({ written: write, providers });
  else if (providers.length === 0) print("Every provider has a zone.");
  else {
    for (const { file, line, provider, zone } of providers) print(printable(`${file}:${line}: ${provider} → ${zone}`));
    const amount = count(providers.length, "zone");
    print(write ? `Wrote ${amount}. Review them: an Ollama server may be remote.` : `Pass --write to add ${amount}.`);
  }
  return 0;
}
