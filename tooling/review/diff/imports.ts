/** Finds what a catalog imports by reading its text, and that of the files which it leads to. */
import { readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import { listFiles } from "../../compile/files.ts";
import { findInstalled, isInstalled } from "./packages.ts";

/** A package's name, and the folder of a file that imports it. */
export interface PackageImport {
  readonly name: string;
  readonly from: string;
}

/** All paths are real ones. */
interface Imports {
  /** Installed packages are not looked into. */
  readonly files: ReadonlySet<string>;
  readonly packages: readonly PackageImport[];
}

/** The name in `from "a"`, `import "a"`, `import("a")`, `require("a")` or `resolve("a")`. */
const SPECIFIER = /\b(?:from|import|require|resolve)\s*(?:\(\s*)?["'`]([^"'`\n]+)["'`]/g;

/** `a` in `a/b`, or `@a/b` in `@a/b/c`. */
const PACKAGE = /^(?:@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*(?=$|\/)/;

const isCode = (name: string): boolean => /\.[cm]?[jt]sx?$/.test(name);

/**
 * The files and packages that a project's catalog imports. `onPackage` hears of each import of a package before it is
 * followed.
 */
export function importsOf(root: string, onPackage?: (found: PackageImport) => void): Imports {
  // All of catalog/ counts, since a catalog may compute the names of its parts.
  const files = new Set(listFiles(root, "catalog", isCode, () => {}).flatMap((path) => realOf(join(root, path)) ?? []));
  const packages = new Map<string, PackageImport>();
  for (const file of files) {
    for (const specifier of specifiersIn(file)) {
      const [name, from] = [packageIn(specifier), dirname(file)];
      if (name !== undefined && !packages.has(`${name} ${from}`)) {
        onPackage?.({ name, from });
        if (findInstalled(from, name)) packages.set(`${name} ${from}`, { name, from });
      }
      const target = resolved(specifier, file);
      if (target !== undefined && !isInstalled(target)) files.add(target);
    }
  }
  return { files, packages: [...packages.values()] };
}

/** The loader supplies `toolgate` itself. A file that cannot be read fails there, if it is needed. */
function specifiersIn(file: string): string[] {
  try {
    const text = isCode(file) ? readFileSync(file, "utf8") : "";
    const specifiers = Array.from(text.matchAll(SPECIFIER), ([, specifier = ""]) => specifier);
    return specifiers.filter((specifier) => specifier !== "toolgate" && !isBuiltin(specifier));
  } catch {
    return [];
  }
}

function packageIn(specifier: string): string | undefined {
  return PACKAGE.exec(specifier.split("node_modules/").at(-1) ?? "")?.[0];
}

function resolved(specifier: string, importer: string): string | undefined {
  const found = createJiti(importer, { fsCache: false }).esmResolve(specifier, { try: true });
  const path = found?.startsWith("file:") ? fileURLToPath(found) : found;
  return path !== undefined && isAbsolute(path) ? realOf(path) : undefined;
}

function realOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
