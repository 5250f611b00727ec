/** Turns changed texts back into files, in the encoding that each had. */
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../compile/diagnostic.ts";
import { encodeLike, type Source, topOf } from "../compile/source.ts";

/** The new bytes of each file, by its real path. A file that cannot be written without a loss is reported. */
export function encodeFiles(
  root: string,
  changes: readonly { before: Source; after: Source }[],
  report: Report,
): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const { before, after } of changes) {
    const file = realpathSync(join(root, before.path));
    const original = readFileSync(file);
    if (!encodeLike(original, before.text).equals(original)) {
      const start = Math.max(0, before.text.indexOf("\ufffd"));
      const message = "Rewriting this file would damage text that is not UTF-8.";
      report("unreadable-file", { source: before, start, end: start + 1 }, message, "Save it as UTF-8.");
    }
    const bytes = encodeLike(original, after.text);
    if (files.get(file)?.equals(bytes) === false) {
      const message = "This file is also read under another name, through a link, and the two need different changes.";
      report("duplicate", topOf(before), message, "Replace the link with a copy, and run `toolgate migrate` again.");
    }
    files.set(file, bytes);
  }
  return files;
}
