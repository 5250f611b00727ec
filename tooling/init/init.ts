/** Makes a team's own repository from `template/`. */
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { listFiles } from "../compile/files.ts";
import { replaceFile } from "../compile/output.ts";
import { messageOf } from "../compile/words.ts";
import { absoluteSpecifier, ownSpecifier, PACKAGE_ROOT } from "./origin.ts";

/** The options of `toolgate init`. `from` is the git URL or tarball to take toolgate from. */
export interface InitSettings {
  readonly from?: string;
}

const TEMPLATE = "tooling/init/template";

/**
 * Writes each of the template's files that the folder lacks. `dependency` is where the repository takes toolgate from.
 */
export function createRepository(
  folder: string,
  { from }: InitSettings,
): { created: string[]; kept: string[]; dependency: string } {
  const files = new Map<string, string | Buffer>();
  let dependency = from === undefined ? ownSpecifier() : absoluteSpecifier(from, process.cwd());
  // A tarball goes into the repository, since CI cannot reach a path on this machine.
  if (/^file:.*\.(tgz|tar\.gz)$/.test(dependency)) {
    const tarball = dependency.slice("file:".length);
    if (!existsSync(tarball)) throw new Error(`${tarball} is gone. Pass --from with toolgate's git URL or tarball.`);
    files.set(`vendor/${basename(tarball)}`, readFileSync(tarball));
    dependency = `file:vendor/${basename(tarball)}`;
  }
  const name =
    basename(folder)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 50)
      .replace(/^-|-$/g, "") || "policy";
  const scripts = {
    start: "toolgate dev",
    test: "toolgate check --strict --all-envs && toolgate test --all-envs",
    deploy: "wrangler deploy",
  };
  const dependencies = {
    dependencies: { toolgate: dependency },
    devDependencies: { wrangler: manifest.peerDependencies.wrangler },
  };
  files.set(
    "package.json",
    `${JSON.stringify({ name, private: true, type: "module", scripts, ...dependencies }, null, 2)}\n`,
  );
  for (const path of listFiles(PACKAGE_ROOT, TEMPLATE, () => true)) {
    // npm leaves some dot files out of a package, so the template spells them without the dot.
    const target = path.slice(TEMPLATE.length + 1).replace(/^(?=git|dockerignore)/, ".");
    files.set(target, readFileSync(join(PACKAGE_ROOT, path), "utf8").replaceAll("PROJECT_NAME", name));
  }

  const [created, kept]: [string[], string[]] = [[], []];
  for (const [path, content] of files) {
    try {
      const exists = lstatSync(join(folder, path), { throwIfNoEntry: false }) !== undefined;
      // In one step, since the next run would keep a file that a failed write had cut short.
      if (!exists) replaceFile(join(folder, path), content);
      (exists ? kept : created).push(path);
    } catch (error) {
      throw new Error(`${path} cannot be written: ${messageOf(error)}. Once that is put right, run init again.`);
    }
  }
  return { created, kept, dependency };
}
