/** Gives a copy of a git ref the packages that its catalog imports, without installing anything. */
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { importsOf } from "./imports.ts";
import { findInstalled, isInstalled, isUnder, manifestIn, pairsAbove, requestsFor } from "./packages.ts";
import { sameData } from "./sides.ts";

/**
 * Links the packages into the copy. `tree` is the copy of `top`, and `folder` the project in it. A workspace package is
 * linked to its copy, and any other to the working tree's, which `sharedImports` then judges. INVARIANT: a package that
 * is not found in the catalog's text is not linked, so the base fails to load rather than use it unnoticed.
 */
export function linkPackages(top: string, tree: string, folder: string): void {
  const copyOf = (path: string): string => join(tree, relative(top, path));
  importsOf(folder, ({ name, from }) => {
    const original = join(top, relative(tree, from));
    const found = isUnder(from, tree) ? findInstalled(original, name) : undefined;
    if (!found) return;
    const link = isUnder(found.entry, top) ? copyOf(found.entry) : join(tree, "node_modules", name);
    if (existsSync(link)) return;
    const isOwn =
      isUnder(found.real, top) &&
      !isInstalled(found.real) &&
      manifestIn(copyOf(found.real)).name === manifestIn(found.real).name &&
      pairsAbove(from, original).every((pair) => asksForTheSame(pair, name));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(isOwn ? copyOf(found.real) : found.real, link, "junction");
  });
}

/** Otherwise the base's package may have come from another folder, or from a registry. */
function asksForTheSame([before, after]: [string, string], name: string): boolean {
  const was = requestsFor(before, name);
  return was.length === 0 || sameData(was, requestsFor(after, name));
}
