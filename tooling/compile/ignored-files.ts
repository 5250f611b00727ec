/** Finds files under `policy/` that are not read, so that nobody counts on a rule in one. */
import type { Report } from "./diagnostic.ts";
import { isYaml, listFiles } from "./files.ts";
import { topOf } from "./source.ts";

/** The paths that nobody takes for policy. */
const HARMLESS = [
  // `.gitkeep`, `.DS_Store`, and all inside `.git/`
  /\/\./,
  // `README`, `CODEOWNERS`
  /\/(README|LICEN[CS]E|(CODE)?OWNERS)$/i,
  // `notes.md` and `zones.png`, but not `rules.yaml.txt`
  /(?<!\.ya?ml)\.(md|txt|rst|adoc|pdf|png|jpe?g|gif|svg)$/i,
  // What an editor or a merge leaves behind: `rules.yaml~`, `#rules.yaml#`, `rules.yaml.orig`
  /[~#]$|\.(bak|orig|rej|swp|tmp)$/i,
];

/** Warns of each file in a folder, at any depth, that is not YAML and could be taken for policy. */
export function warnOfIgnoredFiles(root: string, folder: string, report: Report): void {
  const isOther = (name: string): boolean => !isYaml(name);
  // A path that cannot be read is reported when its folder is loaded.
  for (const path of listFiles(root, folder, isOther, () => {})) {
    if (HARMLESS.some((pattern) => pattern.test(path))) continue;
    report(
      "ignored-file",
      topOf(path),
      "This file has no effect: only files that end in .yaml or .yml are read.",
      "Write it as YAML in a .yaml file (JSON only needs the new name), or move it out of policy/.",
    );
  }
}
