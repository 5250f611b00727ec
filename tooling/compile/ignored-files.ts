/** Finds files under `policy/` that are not read, so that nobody counts on a rule in one. */
import type { Report } from "./diagnostic.ts";
import { isYaml, listFiles } from "./files.ts";
import { topOf } from "./source.ts";

/** The paths that are not worth a word. */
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

/** The endings that could be taken for policy. */
const LIKE_POLICY = [
  // `rules.json`, `rules.toml`
  /\.(json[c5]?|toml)$/i,
  // `rules.ymal`, `rules.yam`, `rules.yaml.txt`
  /\.y[aml]{1,4}(\.txt)?$/i,
];

/** Reports the files in a folder, at any depth, that are not YAML. Only one that could be taken for policy is an error. */
export function reportIgnoredFiles(root: string, folder: string, report: Report): void {
  const isOther = (name: string): boolean => !isYaml(name);
  const message = "This file has no effect: only files that end in .yaml or .yml are read.";
  // A path that cannot be read is reported when its folder is loaded.
  for (const path of listFiles(root, folder, isOther, () => {})) {
    if (HARMLESS.some((pattern) => pattern.test(path))) continue;
    if (LIKE_POLICY.some((pattern) => pattern.test(path))) {
      const fix = "Write it as YAML in a .yaml file (JSON only needs the new name), or move it out of policy/.";
      report("ignored-file", topOf(path), message, fix);
    } else report("other-file", topOf(path), message, "If it is meant as policy, write it as YAML in a .yaml file.");
  }
}
