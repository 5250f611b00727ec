/** Adds a server's module to `catalog/index.ts`. */
import { isDeepStrictEqual } from "node:util";
import { CATALOG, loadCatalog } from "../../compile/catalog.ts";
import { freeName, readIfPresent, writeSources } from "../plan.ts";
import type { Tools } from "./module.ts";

/** The two lines to add to the text of an index. The identifier is new there, since `crm-eu` and `crm_eu` want the same. */
export function indexLinesFor(server: string, index: string): [importLine: string, spreadLine: string] {
  const taken = new Set(index.match(/[\w$]+/g));
  const wanted = `mcp_${server.replace(/[.-]/g, "_")}`;
  const identifierOf = (name: string): string => name.replace("-", "_");
  const name = identifierOf(freeName(wanted, (each) => taken.has(identifierOf(each))));
  return [`import ${name} from "./${server}.ts";`, `...${name},`];
}

/**
 * Adds the module to the index, and returns whether it could. The catalog is code, so the edit stands only if it then
 * loads as what it was, plus `tools`.
 */
export async function addToIndex(root: string, server: string, tools: Tools): Promise<boolean> {
  const index = readIfPresent(root, CATALOG);
  const [opening, ...more] = index?.text.matchAll(/(?<![\w$])["']?tools["']?\s*:\s*\{/g) ?? [];
  if (!index || !opening || more.length > 0 || index.text.includes(`./${server}.ts`)) return false;
  const before = await loadCatalog(root, () => {});
  const [importLine, spreadLine] = indexLinesFor(server, index.text);
  const lineEnd = index.text.includes("\r\n") ? "\r\n" : "\n";
  const at = opening.index + opening[0].length;
  const text = `${importLine}${lineEnd}${index.text.slice(0, at)}${lineEnd}    ${spreadLine}${index.text.slice(at)}`;
  writeSources(root, [{ ...index, text }]);
  const after = await loadCatalog(root, () => {});
  const sound = after.whole && isDeepStrictEqual(after.tools, new Map([...before.tools, ...tools]));
  if (!sound) writeSources(root, [index]);
  return sound;
}
