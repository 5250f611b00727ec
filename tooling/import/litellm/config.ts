/** Opens a LiteLLM config file and those that it includes. */
import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { collector, hasErrors } from "../../compile/diagnostic.ts";
import { readSource, type Source } from "../../compile/source.ts";
import { messageOf } from "../../compile/words.ts";
import { memberOf, type Node, parseYaml } from "../../compile/yaml.ts";
import { DiagnosticsError, Failure } from "../../failure.ts";

/** The value at a path of keys, if there is one. */
export function at(node: Node | undefined, ...path: string[]): Node | undefined {
  return path.reduce((owner, name) => memberOf(owner, name)?.value, node);
}

/** A value's text, unless it is empty or no text. */
export function textOf(node: Node | undefined): string | undefined {
  return node?.kind === "text" && node.text !== "" ? node.text : undefined;
}

/** The items of a list. A lone value counts as a list of one. */
export function itemsOf(node: Node | undefined): readonly Node[] {
  if (node === undefined || node.kind === "empty") return [];
  return node.kind === "list" ? node.items : [node];
}

/** The keys and values of a map. What is no map has none. */
export function entriesOf(node: Node | undefined): [string, Node][] {
  return node?.kind === "map" ? Array.from(node.members, ([name, { value }]) => [name, value]) : [];
}

/** The file, then what it includes, in LiteLLM's order. */
export function readConfigs(file: string, seen: Set<string> = new Set()): Node[] {
  let source: Source;
  try {
    if (seen.has(realpathSync(file))) return [];
    seen.add(realpathSync(file));
    source = readSource(file, file);
  } catch (error) {
    throw new Failure(`${file} cannot be read: ${messageOf(error)}.`);
  }
  const { report, diagnostics } = collector();
  const { documents } = parseYaml(source, report, { lastKeyWins: true, looseBrackets: true });
  // The line at fault may hold a key, and so may the parser's message.
  const safe = diagnostics().map((found) => ({ ...found, source: "", message: found.message.replace(/: .*/s, ".") }));
  if (hasErrors(safe)) throw new DiagnosticsError(safe);
  if (documents.length > 1) throw new Failure(`${file} holds several YAML documents, and LiteLLM reads only one.`);
  const included = itemsOf(at(documents[0], "include")).flatMap((item) => textOf(item) ?? []);
  return [
    ...documents,
    ...included.flatMap((path) => readConfigs(isAbsolute(path) ? path : join(dirname(file), path), seen)),
  ];
}
