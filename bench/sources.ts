/** Real source files, as a coding agent would read them. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";

const LANGUAGES = new Map(
  Object.entries({
    ".ts": "TypeScript",
    ".tsx": "TypeScript",
    ".py": "Python",
    ".yaml": "YAML",
    ".yml": "YAML",
    ".md": "Markdown",
  }),
);
const MOST_OF_EACH = 2_000;
const LARGEST_FILE = 1_000_000;

/** Other people's source that any machine has: this project's dependencies, and Python's library. */
export function defaultFolders(): string[] {
  const script = "import sysconfig; print(sysconfig.get_path('stdlib'))";
  return ["node_modules", execFileSync("python3", ["-c", script], { encoding: "utf8" }).trim()];
}

/** By language, the distinct files with the lowest hashes: a sample that nobody picked, and the same on every run. */
export function sampleOf(folders: readonly string[]): Map<string, [path: string, text: string][]> {
  const found = new Map([...LANGUAGES.values()].map((name) => [name, new Map<string, [string, string]>()]));
  for (const entry of folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))) {
    const files = found.get(LANGUAGES.get(extname(entry.name)) ?? "");
    if (!files || !entry.isFile() || entry.name.endsWith(".d.ts")) continue;
    const path = join(entry.parentPath, entry.name);
    const text = readFileSync(path, "utf8");
    if (text.length <= LARGEST_FILE) files.set(createHash("sha256").update(text).digest("hex"), [path, text]);
  }
  return new Map(
    Array.from(found, ([language, files]) => {
      const lowest = [...files].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, MOST_OF_EACH);
      return [language, lowest.map(([, file]) => file)];
    }),
  );
}

/** Files of 3 to 7 KB, in TypeScript and Python by turns. */
export function sourceFiles(amount: number): string[] {
  const sample = sampleOf(defaultFolders());
  const [typeScript = [], python = []] = ["TypeScript", "Python"].map((language) =>
    sample.get(language)?.flatMap(([, text]) => (text.length >= 3_000 && text.length <= 7_000 ? [text] : [])),
  );
  return Array.from({ length: amount }, (_, at) => (at % 2 === 0 ? typeScript : python)[at >> 1] as string);
}
