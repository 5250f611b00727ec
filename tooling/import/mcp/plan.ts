/** A server's listing to `catalog/SERVER.ts`. */
import { isDeepStrictEqual } from "node:util";
import { quote } from "../../../functions/error.ts";
import type { CatalogTool } from "../../../schemas/catalog.ts";
import { CATALOG, EMPTY_CATALOG, type LoadedCatalog, loadCatalog, nameFaults } from "../../compile/catalog.ts";
import { collector, hasErrors } from "../../compile/diagnostic.ts";
import { isYaml, listFiles, POLICY } from "../../compile/files.ts";
import type { Source } from "../../compile/source.ts";
import { count } from "../../compile/words.ts";
import { DiagnosticsError, Failure } from "../../failure.ts";
import { type Change, EMPTY_INDEX, freeName, type Plan, readIfPresent, shortHash } from "../plan.ts";
import type { Listed } from "./listing.ts";
import { editModule, evaluateModule, renderModule, type Suggest, type Tools } from "./module.ts";

/** What importing one MCP server would do. */
export interface McpPlan extends Plan {
  /** What the module will hold. */
  readonly tools: Tools;
  /** Whether `catalog/index.ts` already uses the module. */
  readonly isInIndex: boolean;
}

/** Throws unless the name can be a file's, and the part of a tool's name before the first `__`. */
export function checkServerName(server: string): void {
  if (!/^[a-z\d]+([._-][a-z\d]+)*$/i.test(server) || server.length > 64 || server.toLowerCase() === "index")
    throw new Failure(
      'Name the server with up to 64 letters and digits, joined by single "-", "_" or ".", and not "index".',
      2,
    );
}

/** Works out the server's module from its listing. What people have added to its tools stays. */
export async function planMcp(root: string, server: string, listing: ReadonlyMap<string, Listed>): Promise<McpPlan> {
  const path = `catalog/${server}.ts`;
  const index = readIfPresent(root, CATALOG);
  const { report, diagnostics } = collector();
  const catalog = index ? await loadCatalog(root, report) : EMPTY_CATALOG;
  if (hasErrors(diagnostics())) throw new DiagnosticsError(diagnostics());
  const existing = readIfPresent(root, path);
  const before = existing ? await evaluateModule(root, existing) : new Map<string, CatalogTool>();
  if (!before || [...before.values()].some(({ mcp }) => mcp?.server !== server))
    throw new Failure(`${path} holds something other than the tools of ${quote(server)}. Repair or move it.`);

  const { tools, changes, notes } = reconcile(server, listing, before, catalog);
  const suggest: Suggest = (name, { mcp, sideEffects, destinations }) =>
    sideEffects === undefined && destinations === undefined ? (listing.get(mcp?.name ?? name)?.suggestions ?? []) : [];
  const files: Source[] = [];
  if (!existing) files.push({ path, text: renderModule(server, tools, suggest) });
  else if (!isDeepStrictEqual(before, tools)) {
    const text = await editModule(root, existing, before, tools, suggest);
    if (text === undefined)
      notes.push(`${path} cannot be edited in place. Writing it anew keeps its values, but not its comments.`);
    files.push({ path, text: text ?? renderModule(server, tools, suggest) });
  }
  if (!index) files.push({ path: CATALOG, text: EMPTY_INDEX });
  if (listFiles(root, POLICY, isYaml).length === 0) files.push({ path: `${POLICY}/policy.yaml`, text: "version: 1\n" });
  const unclassified = [...tools.values()].filter(
    ({ dataClass, group }) => !dataClass && !catalog.groups.get(group)?.dataClass,
  );
  if (unclassified.length > 0)
    notes.push(`Unclassified, and so secretAdjacent: ${count(unclassified.length, "tool")}. Classify them in ${path}.`);
  const imported = index?.text.includes(`./${server}.ts`) === true;
  const isInIndex = before.size > 0 ? [...before.keys()].some((name) => catalog.tools.has(name)) : imported;
  return { changes, files, notes, tools, isInIndex };
}

function reconcile(
  server: string,
  listing: ReadonlyMap<string, Listed>,
  before: Tools,
  catalog: LoadedCatalog,
): { tools: Tools; changes: Change[]; notes: string[] } {
  const tools = new Map<string, CatalogTool>();
  const changes: Change[] = [];
  const notes: string[] = [];
  const known = new Set<string>();
  const foreign = [...catalog.tools].filter(([id]) => !before.has(id));
  for (const [id, tool] of [...before, ...foreign]) {
    const { mcp } = tool;
    if (mcp?.server !== server) continue;
    known.add(mcp.name ?? id);
    const listed = listing.get(mcp.name ?? id);
    const moved = listed !== undefined && mcp.pin !== undefined && mcp.pin !== listed.pin;
    if (!listed) changes.push({ change: "removed", kind: "tool", id });
    else if (moved) changes.push({ change: "changed", kind: "tool", id, detail: `pin: ${mcp.pin} → ${listed.pin}` });
    else if (!mcp.pin) notes.push(`${quote(id)} has no pin, so its changes go unseen. Its pin would be ${listed.pin}.`);
    if (!before.has(id)) {
      if (moved || !listed) notes.push(`${quote(id)} is defined in another file of the catalog. Change it there.`);
    } else if (moved) tools.set(id, { ...tool, ...descriptionOf(listed, tool), mcp: mcpOf(mcp, listed) });
    else if (listed) tools.set(id, mcp.pin ? { ...tool, mcp: mcpOf(mcp, listed) } : tool);
  }
  if (changes.some(({ change }) => change === "changed"))
    notes.push("A tool with a new pin keeps its class. Review what it does now.");

  // Joining the group of other tools would let the new ones into every allow-list that names it.
  const taken = new Set(foreign.filter(([, { mcp }]) => mcp?.server !== server).map(([, { group }]) => group));
  const group = freeName(server, (name) => taken.has(name));
  // A class given to the group was a judgement of the tools that it had then.
  const strict = catalog.groups.get(group)?.dataClass ? ({ dataClass: "secretAdjacent" } as const) : {};
  const names = new Set([...tools, ...catalog.tools].flatMap(([id, { aliases = [] }]) => [id, ...aliases]));
  const fresh = [...listing].flatMap(([name, listed]) => {
    if (known.has(name)) return [];
    const plain = /^[\w.-]{1,128}$/.test(name)
      ? name
      : `${name.replace(/[^\w.-]+/g, "_").slice(0, 64)}_${shortHash(name)}`;
    const id = freeName(`${server}__${plain}`, (wanted) => names.has(wanted));
    names.add(id);
    return [{ id, name, listed }];
  });
  for (const { id, name, listed } of fresh) {
    // A client of the gateway calls the tool by the upstream's name, so that is what stands in its conversations.
    const isFree = !names.has(name) && nameFaults(name).length === 0;
    if (names.has(name))
      notes.push(
        `${quote(id)} gets no alias, since another tool goes by ${quote(name)}. In a conversation, a result by that name counts as the other tool's.`,
      );
    tools.set(id, {
      group,
      ...strict,
      ...descriptionOf(listed),
      ...(isFree && { aliases: [name] }),
      mcp: mcpOf({ server, name }, listed),
    });
    changes.push({ change: "added", kind: "tool", id });
  }
  return { tools, changes, notes };
}

/** The pin, and the argument names that go with it. */
function mcpOf({ arguments: _, ...mcp }: NonNullable<CatalogTool["mcp"]>, listed: Listed): CatalogTool["mcp"] {
  return { ...mcp, pin: listed.pin, ...(listed.arguments && { arguments: listed.arguments }) };
}

/** A description that a person deleted stays deleted. */
function descriptionOf({ description }: Listed, old?: CatalogTool): Pick<CatalogTool, "description"> {
  if (old) return old.description === undefined ? {} : { description: description ?? "" };
  return description === undefined ? {} : { description };
}
