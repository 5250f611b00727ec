/** The variables of a gate that runs on this machine: wrangler's `.dev.vars`, and the process's own. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { quote } from "../../functions/error.ts";
import { indexPolicy } from "../../functions/gate/policy.ts";
import { parseStop } from "../../functions/gate/stop.ts";
import type { CompiledPolicy } from "../../schemas/compiled.ts";
import { readSource, type Source } from "../compile/source.ts";
import { Failure } from "../failure.ts";

type Variables = Record<string, string> & { TOOLGATE_DISABLE: string };

/** `toolgate_disable` or `TOOLGATE_DISABLED`. */
const NEARLY_THE_STOP = /^toolgate[_-]?disabl/i;
/** `set TOOLGATE_DISABLE=…`, or an entry on a line of its own, such as `  group:mail`, but not a comment. */
const LINE_OF_A_STOP = /^[^#]*toolgate[_-]?disabl|^\s*(?:tool|group|server|provider|caller):/i;

/** The file that wrangler would read, if there is one: `.dev.vars.ENV`, or else `.dev.vars`. */
export function findVariablesFile(root: string, env: string | undefined): string | undefined {
  const names = env === undefined ? [".dev.vars"] : [`.dev.vars.${env}`, ".dev.vars"];
  return names.find((name) => existsSync(join(root, name)));
}

/** The file's variables. The emergency stop is the file's and the process's together, so neither lifts the other. */
export function readVariables(root: string, env: string | undefined): Variables {
  const misspelt = Object.keys(process.env).find((name) => name !== "TOOLGATE_DISABLE" && NEARLY_THE_STOP.test(name));
  if (misspelt) throw new Failure(`The variable ${misspelt} stops nothing. Name it TOOLGATE_DISABLE, or unset it.`);
  const file = findVariablesFile(root, env);
  const variables = file === undefined ? {} : parseVariables(readSource(join(root, file), file));
  const stops = [variables.TOOLGATE_DISABLE, process.env.TOOLGATE_DISABLE];
  return { ...variables, TOOLGATE_DISABLE: stops.filter(Boolean).join(",") };
}

/**
 * Parses as wrangler does, with dotenv. That skips what it cannot read, and keeps only the last of a repeated name, so
 * this throws if a line is meant to stop something, and the stop is the same without it.
 */
export function parseVariables({ path, text }: Source): Record<string, string> {
  const variables = parse(text);
  const lines = text.split(/\r\n?|\n/);
  const isLost = (line: string, at: number): boolean =>
    LINE_OF_A_STOP.test(line) &&
    parse(lines.filter((_, other) => other !== at).join("\n")).TOOLGATE_DISABLE === variables.TOOLGATE_DISABLE;
  const lost = lines.findIndex(isLost);
  if (lost === -1) return variables;
  throw new Failure(
    `${path}:${lost + 1} has no effect on the emergency stop. ` +
      "Write the whole list once, on one line, as in TOOLGATE_DISABLE=tool:send_mail,group:vault",
  );
}

/** Names the entries of a stop that match nothing, if it has any. A gate itself says so only once a request comes. */
export function describeUnmatched(compiled: CompiledPolicy, list: string): string | undefined {
  if (list === "") return undefined;
  const unmatched = parseStop(indexPolicy(compiled), list).entries.filter(({ matches }) => !matches);
  if (unmatched.length === 0) return undefined;
  return `TOOLGATE_DISABLE has entries that match nothing: ${unmatched.map(({ entry }) => quote(entry)).join(", ")}.`;
}
