/** Finds and opens a project's YAML files. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { byText, type Report } from "./diagnostic.ts";
import { readSource, type Source, topOf } from "./source.ts";
import { messageOf } from "./words.ts";

export const POLICY = "policy";
export const TESTS = "policy/tests";
export const ENVIRONMENTS = "policy/environments";

/** An editor's lock file, or the metadata that macOS leaves on foreign disks. */
const LITTER = /^\.[#_]/;

export function isYaml(name: string): boolean {
  return /\.ya?ml$/i.test(name) && !LITTER.test(name);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Paths, relative to `root`, of the wanted files at any depth of `folder`. */
export function listFiles(root: string, folder: string, wanted: (name: string) => boolean): string[] {
  const visited = new Set<string>();
  function list(path: string): string[] {
    const real = realpathSync(join(root, path));
    if (visited.has(real)) return [];
    visited.add(real);
    return readdirSync(real)
      .sort(byText)
      .flatMap((name) => {
        const child = `${path}/${name}`;
        if (child === TESTS || child === ENVIRONMENTS || name === "node_modules") return [];
        return isFolder(join(real, name)) ? list(child) : wanted(name) ? [child] : [];
      });
  }
  return isFolder(join(root, folder)) ? list(folder) : [];
}

export function readYamlFiles(root: string, folder: string, report: Report): Source[] {
  return listFiles(root, folder, isYaml).flatMap((path) => {
    try {
      return [readSource(join(root, path), path)];
    } catch (error) {
      report(
        "unreadable-file",
        topOf(path),
        `The file cannot be read: ${messageOf(error)}.`,
        "Repair, split or remove it.",
      );
      return [];
    }
  });
}

export function environmentsOf(root: string): string[] {
  const folder = join(root, ENVIRONMENTS);
  return isFolder(folder)
    ? readdirSync(folder)
        .filter((name) => isFolder(join(folder, name)))
        .sort(byText)
    : [];
}
