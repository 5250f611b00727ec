/** What the base's catalog takes from the working tree. A change there alters both sides alike, and so would not show. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { CATALOG } from "../../compile/catalog.ts";
import { isFolder } from "../../compile/files.ts";
import { shortList } from "../../compile/words.ts";
import { importsOf, type PackageImport } from "./imports.ts";
import { dependenciesIn, findInstalled, isInstalled, manifestIn, NEEDED, pairsAbove, requestsFor } from "./packages.ts";
import { type OtherChange, sameData } from "./sides.ts";

const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

/** The fields of package.json that can replace any package. */
const OVERRIDES = ["overrides", "resolutions", "pnpm"];

/** A request for something on disk, such as `file:../a`, `../a` or `workspace:*`. It captures what follows the prefix. */
const LOCAL = /^(?:(?:file|link|portal|workspace):|(?=\.{0,2}\/))(.*)/;

/** One widening for each import whose earlier version cannot be loaded, and may have been another. */
export function sharedImports(baseFolder: string, rootFolder: string): OtherChange[] {
  if (!isFolder(baseFolder) || !isFolder(rootFolder)) return [];
  const [base, root] = [realpathSync(baseFolder), realpathSync(rootFolder)];
  if (base === root) return [];
  const [had, has] = [importsOf(base), importsOf(root)];
  const doubts = had.packages.flatMap((each) => {
    const doubt = doubtAbout(each, resolve(root, relative(base, each.from)), root);
    return doubt ? [`package ${each.name}: ${doubt}`] : [];
  });
  const shared = [...had.files].filter((file) => has.files.has(file)).map((file) => relative(root, file));
  if (shared.length > 0) doubts.push(`${shortList(shared)}: both sides load the same file`);
  return Array.from(new Set(doubts), (doubt) => ({
    kind: "import",
    widens: true,
    file: CATALOG,
    line: 1,
    message: `a change may be hidden, since the catalog cannot be loaded with the base's own ${doubt}. Install the base in a folder of its own, and pass --base-dir`,
  }));
}

/** `original` is the working tree's folder that matches `from`. */
function doubtAbout({ name, from }: PackageImport, original: string, root: string): string | undefined {
  const folder = findInstalled(from, name)?.real;
  if (folder === undefined || folder !== findInstalled(original, name)?.real) return undefined;
  if (!isInstalled(folder)) return "both sides load it from the same folder";
  for (const [before, after] of pairsAbove(from, original)) {
    const isChanged = (file: string): boolean => bytesOf(resolve(before, file)) !== bytesOf(resolve(after, file));
    const paths = requestsFor(before, name).flatMap((request) => LOCAL.exec(request)?.[1] ?? []);
    if (paths.some((path) => bytesOf(resolve(before, path)) === undefined))
      return "it is installed as a copy of a folder";
    const changed = sameData(choiceOf(before, name), choiceOf(after, name))
      ? [...LOCK_FILES, ...paths].find(isChanged)
      : "package.json";
    if (changed) return `${relative(root, resolve(after, changed))} has changed, and so may its version`;
  }
  const linked = linkedDependencyOf(folder);
  return linked && `it depends on ${linked}, which both sides load from the same folder`;
}

/** All that a folder's package.json says about which version is installed. */
function choiceOf(folder: string, name: string): unknown[] {
  const manifest = manifestIn(folder);
  return [requestsFor(folder, name), ...OVERRIDES.map((field) => manifest[field])];
}

/** A file as text that keeps every byte, but for the line endings that git may have converted. */
function bytesOf(path: string): string | undefined {
  return existsSync(path) && !isFolder(path) ? readFileSync(path, "latin1").replaceAll("\r\n", "\n") : undefined;
}

/** The name of a workspace package that an installed one needs, at any depth. */
function linkedDependencyOf(start: string): string | undefined {
  const folders = new Set([start]);
  for (const folder of folders) {
    for (const [name] of dependenciesIn(folder, NEEDED)) {
      const real = findInstalled(folder, name)?.real;
      if (real !== undefined && !isInstalled(real)) return name;
      if (real !== undefined) folders.add(real);
    }
  }
  return undefined;
}
