/**
 * Finds the names that two MCP servers share. A result in a conversation is known only by its name, so as an alias such a
 * name would give the second server's results the first one's class. It belongs to neither.
 */
import { quote } from "../../functions/error.ts";
import type { LoadedCatalog } from "./catalog.ts";
import type { Report } from "./diagnostic.ts";

/** Each such name that is an alias of one of those tools, with that tool first and then the others. */
export function findSharedNames({ tools }: LoadedCatalog): Map<string, string[]> {
  const byUpstreamName = new Map<string, string[]>();
  for (const [id, { mcp }] of tools) {
    const name = mcp?.name ?? id;
    if (mcp) byUpstreamName.set(name, [...(byUpstreamName.get(name) ?? []), id]);
  }
  const shared = new Map<string, string[]>();
  for (const [name, ids] of byUpstreamName) {
    const holder = ids.find((id) => id !== name && tools.get(id)?.aliases?.includes(name));
    if (holder !== undefined && ids.length > 1) shared.set(name, [holder, ...ids.filter((id) => id !== holder)]);
  }
  return shared;
}

/** Warns of each alias that is left out of the compiled policy for that reason. */
export function warnOfSharedNames(catalog: LoadedCatalog, report: Report): void {
  for (const [name, ids] of findSharedNames(catalog)) {
    const message = `The alias ${quote(name)} is ignored, since it could mean ${ids.map(quote).join(" or ")}.`;
    const fix = "Delete the alias, and have your agents use those longer names.";
    report("shared-name", catalog.placeOf("tools", ids[0] as string), message, fix);
  }
}
