/** Checks that environments are where the loader and wrangler will look for them. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../../functions/error.ts";
import type { Report } from "./diagnostic.ts";
import { ENVIRONMENTS, environmentsOf, isFolder, isYaml } from "./files.ts";
import { readSource, topOf } from "./source.ts";
import { didYouMean, nearestIn } from "./words.ts";

export function checkEnvironments(root: string, chosen: string | undefined, report: Report): void {
  const names = environmentsOf(root);
  if (chosen !== undefined && !names.includes(chosen)) {
    const fix = didYouMean(nearestIn(names)(chosen), `Create ${ENVIRONMENTS}/${chosen}/, or leave out --env.`);
    report("unknown-environment", topOf(ENVIRONMENTS), `There is no environment ${quote(chosen)}.`, fix);
  }
  if (!isFolder(join(root, ENVIRONMENTS))) return;
  for (const file of readdirSync(join(root, ENVIRONMENTS)).filter(isYaml)) {
    const fix = `Move it into a folder: ${ENVIRONMENTS}/${file.replace(/\.\w+$/, "")}/${file}.`;
    report("ignored-file", topOf(`${ENVIRONMENTS}/${file}`), "No environment loads this file.", fix);
  }
  checkWrangler(root, names, report);
}

/** wrangler does not tell a build command its environment, so one that inherits the command would deploy the base policy. */
function checkWrangler(root: string, names: readonly string[], report: Report): void {
  if (!existsSync(join(root, "wrangler.toml"))) return;
  const source = readSource(join(root, "wrangler.toml"), "wrangler.toml");
  const tables = source.text.replace(/^\s*#.*$/gm, "").split(/^(?=\s*\[)/m);
  for (const name of names) {
    const own = tables.filter((table) => /^\s*\[+\s*env\.["']?([^."'\]\s]+)/.exec(table)?.[1] === name);
    if (own.some((table) => /--env[ =]([^\s"']+)/.exec(table)?.[1] === name)) continue;
    const message = `\`wrangler deploy --env ${name}\` would deploy the base policy, without ${ENVIRONMENTS}/${name}/.`;
    const fix = `Add [env.${name}.build] with command = "npx --no toolgate build --env ${name}".`;
    report(own.length > 0 ? "environment-not-built" : "environment-not-declared", topOf(source), message, fix);
  }
}
