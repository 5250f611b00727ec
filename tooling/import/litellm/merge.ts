/** Brings the imported file up to date, and leaves in it what people wrote. */
import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, isScalar, isSeq, Pair, parseDocument, Scalar, YAMLMap, YAMLSeq } from "yaml";
import type { Policy } from "../../compile/policy.ts";
import type { Source } from "../../compile/source.ts";
import { Failure } from "../../failure.ts";
import { type Change, literal } from "../plan.ts";
import type { Entries, Imported } from "./entries.ts";

/** The key that lists the importer's ids, to tell a model that left the router from an entry that a person added. */
export const RECORD = "x-imported";
/** The key within `RECORD` that lists the endpoints which have a Bedrock profile. */
export const PROFILES = "bedrockProfiles";
const KINDS = ["provider", "configuration"] as const;

/**
 * The file's new text, and what has changed in it. `current` is what `source` says. `setsReach` is false if another
 * file already chains the fallbacks.
 */
export function merge(
  source: Source,
  current: Policy,
  entries: Entries,
  profiles: readonly string[],
  setsReach: boolean,
): { text: string; changes: Change[] } {
  const document = parseDocument<YAMLMap, false>(source.text.replace(/\r\n?/g, "\n"), {
    schema: "failsafe",
    uniqueKeys: false,
  });
  const top = document.contents;
  if (document.errors.length > 0 || !isMap(top))
    throw new Failure(`${source.path} must be one YAML document that is a map.`);
  const changes: Change[] = [];
  if (setsReach !== (current.fallbackReach !== undefined)) {
    if (setsReach) top.set("fallbackReach", "chained");
    else top.delete("fallbackReach");
    changes.push({ change: setsReach ? "added" : "removed", kind: "setting", id: "fallbackReach", detail: "chained" });
  }
  for (const kind of KINDS) mapAt(top, `${kind}s`);
  const record = mapAt(top, RECORD);
  for (const kind of KINDS) {
    const name = `${kind}s` as const;
    const section = mapAt(top, name);
    for (const id of itemsOf(record.get(name)).keys()) {
      if (!entries[name].has(id) && section.delete(id)) changes.push({ change: "removed", kind, id });
    }
    for (const [id, entry] of entries[name]) {
      const data = current[name].get(id)?.data;
      if (data) {
        const detail = update(section, id, entry, new Map(Object.entries(data)));
        if (detail) changes.push({ change: "changed", kind, id, detail });
      } else {
        section.items.push(pairOf(id, entry));
        changes.push({ change: "added", kind, id, detail: kind === "provider" ? entry.comment : undefined });
      }
    }
    record.set(name, Object.assign(listOf([...entries[name].keys()]), { flow: false }));
  }
  const usesBedrock = [...entries.providers.values()].some(({ fields }) =>
    `${fields.get("adapter")}`.startsWith("bedrock"),
  );
  if (usesBedrock) record.set(PROFILES, listOf(profiles));
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return { text: source.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text, changes };
}

/** Returns what changed, in words. */
function update(section: YAMLMap, id: string, { fields }: Imported, before: ReadonlyMap<string, unknown>): string {
  const meaning = (value: unknown): Set<unknown> => new Set([value ?? []].flat());
  const shown = (value: unknown): string => [...meaning(value)].join(", ") || "none";
  // An adapter never affects a decision, so a person may correct it.
  const stale = [...fields].filter(
    ([field, value]) => field !== "adapter" && !isDeepStrictEqual(meaning(value), meaning(before.get(field))),
  );
  for (const [field, value] of stale) {
    const entry = mapAt(section, id);
    const old = entry.get(field, true);
    const node = typeof value === "string" ? scalarOf(value) : listOf(value ?? [], old);
    entry.set(
      field,
      isNode(old) ? Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore }) : node,
    );
  }
  return stale.map(([field, value]) => `${field}: ${shown(before.get(field))} → ${shown(value)}`).join("; ");
}

function pairOf(id: string, { fields, comment }: Imported): Pair {
  const entry = new YAMLMap();
  for (const [field, value] of fields)
    if (value !== undefined) entry.set(field, typeof value === "string" ? scalarOf(value) : listOf(value));
  const key = scalarOf(id);
  if (comment) key.commentBefore = ` ${literal(comment).slice(1, -1)}`;
  return new Pair(key, entry);
}

/** The map under `key`, made if need be. An alias becomes a merge, so that its anchor stays as it is. */
function mapAt(owner: YAMLMap, key: string): YAMLMap {
  const found: unknown = owner.get(key, true);
  if (isMap(found)) return found;
  const map = new YAMLMap();
  if (found && !isScalar(found)) map.set("<<", found);
  owner.set(key, map);
  return map;
}

function itemsOf(list: unknown): Map<string, Scalar> {
  return new Map(isSeq(list) ? list.items.filter(isScalar).map((item) => [String(item.value), item]) : []);
}

/** Items that stay keep their comments. */
function listOf(names: readonly string[], old?: unknown): YAMLSeq {
  const kept = itemsOf(old);
  const items = names.map((name) => kept.get(name) ?? scalarOf(name));
  return Object.assign(new YAMLSeq(), { items, flow: !isSeq(old) || old.flow === true });
}

function scalarOf(text: string): Scalar {
  const plain = /^[a-z][\w./-]*$/i.test(text) && !/^(null|true|false|yes|no|on|off)$/i.test(text);
  return Object.assign(new Scalar(text), { type: plain ? Scalar.PLAIN : Scalar.QUOTE_DOUBLE });
}
