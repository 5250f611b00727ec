/** Finds and reads wrangler's configuration as wrangler does. wrangler itself may not be installed. */
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import * as z from "zod";
import type { Report } from "./diagnostic.ts";
import { isBrokenLink, isFolder, reportUnreadable } from "./files.ts";
import { type Place, readSource, type Source, topOf } from "./source.ts";

/** In wrangler's order. It seeks each name in all the folders above before it tries the next. */
const NAMES = ["wrangler.json", "wrangler.jsonc", "wrangler.toml"];

const build = z.object({ command: z.string().optional() }).optional();
const configSchema = z.object({ build, env: z.record(z.string(), z.object({ build })).optional() });

interface WranglerConfig {
  readonly source: Source;
  /** Each declared environment, with the build command of its own, or else "". */
  readonly commands: ReadonlyMap<string, string>;
}

/** The file that `wrangler deploy` reads in `root`. Absent if there is none, or if it is reported as unreadable. */
export function readWrangler(root: string, report: Report): WranglerConfig | undefined {
  const folder = resolve(root);
  const file = NAMES.map((name) => findUp(folder, name)).find((found) => found !== undefined);
  if (file === undefined) return undefined;
  const path = relative(folder, file).replaceAll(sep, "/");
  try {
    const source = readSource(file, path);
    // In a larger repository, a project without a file of its own may lie below another Worker's.
    const hasOwn = NAMES.some((name) => isPresent(join(folder, name)));
    if (!hasOwn && !source.text.includes("toolgate")) return undefined;
    const { env = {} } = parseConfig(source);
    return { source, commands: new Map(Object.entries(env).map(([name, { build }]) => [name, build?.command ?? ""])) };
  } catch (error) {
    if (error instanceof Malformed) {
      const message = `${path} cannot be read, so its environments cannot be checked: ${error.message}.`;
      report("unreadable-file", error.place, message, "Correct it. wrangler cannot read it either.");
    } else reportUnreadable(report)(path, error);
    return undefined;
  }
}

function isPresent(path: string): boolean {
  return existsSync(path) ? !isFolder(path) : isBrokenLink(path);
}

function findUp(folder: string, name: string): string | undefined {
  if (isPresent(join(folder, name))) return join(folder, name);
  return dirname(folder) === folder ? undefined : findUp(dirname(folder), name);
}

class Malformed extends Error {
  readonly place: Place;
  constructor(message: string, source: Source, start = 0) {
    super(message);
    this.place = { ...topOf(source), start, end: start };
  }
}

function parseConfig(source: Source): z.infer<typeof configSchema> {
  const parsed = configSchema.safeParse(source.path.endsWith(".toml") ? fromToml(source) : fromJsonc(source));
  if (parsed.success) return parsed.data;
  throw new Malformed(`${parsed.error.issues[0]?.path.join(".") || "its content"} is of the wrong type`, source);
}

function fromToml(source: Source): unknown {
  try {
    return parseToml(source.text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const linesBefore = source.text.split(/(?<=\n)/, error.line - 1).join("");
    throw new Malformed(error.message.split("\n")[0] ?? "", source, linesBefore.length + error.column - 1);
  }
}

/** wrangler allows comments and trailing commas under both names. */
function fromJsonc(source: Source): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(source.text, errors, { allowTrailingComma: true });
  if (errors[0]) throw new Malformed(printParseErrorCode(errors[0].error), source, errors[0].offset);
  return value;
}
