/** Finds the settings that may move a request in a way that the importer cannot follow, and those that copy prompts. */
import { byText } from "../../compile/order.ts";
import { fileAndLine } from "../../compile/source.ts";
import type { Member, Node } from "../../compile/yaml.ts";
import { shortHash } from "../plan.ts";
import { at, entriesOf, itemsOf, textOf } from "./config.ts";
import { FROM_ENVIRONMENT, type Lookup } from "./endpoint.ts";
import { type Level, RENAMES, TOP } from "./known.ts";

/** A setting that may move a request (`unknown`), or that hands its text to someone else (`recipient`). */
export interface Setting {
  readonly kind: "unknown" | "recipient";
  /** Such as `router_settings.plugins`. It is safe to show. */
  readonly path: string;
  readonly value: Node;
}

/** A name such as `api_key`, `redisPassword` or `Authorization`. */
const SECRET_NAME = /(api.?key|access.?key|secret.?key|password|secret|token|authorization)$/i;
/** Callbacks that get counts and no text. */
const METRICS = new Set(["prometheus", "prometheus_system"]);

/** The settings of `owner` that `level` does not accept. `prefix` is the owner's path, with its dot. */
export function settingsOf(owner: Node | undefined, level: Level, prefix: string): Setting[] {
  return itemsOf(owner).flatMap((item): Setting[] => {
    if (item.kind === "empty") return [];
    if (item.kind !== "map") return [{ kind: "unknown", path: prefix.slice(0, -1), value: item }];
    return Array.from(item.members).flatMap(([name, member]): Setting[] => {
      const { value } = member;
      // A slip such as `{api_key:sk-1: x}` puts a secret in a key.
      const path = prefix + (/^[a-z_][a-z_-]*\d?[a-z_-]*$/i.test(name) ? name : "…");
      const inner = level.inner?.get(name);
      if (value.kind === "empty") return [];
      if (inner) return settingsOf(value, inner, `${path}.`);
      if (level.recipients?.test(name) && !level.accepted.test(name))
        return isIdle(value) ? [] : [{ kind: runsOwnCode(name, value) ? "unknown" : "recipient", path, value }];
      const isReadable = !RENAMES.includes(name) || value.kind === "map";
      const isAccepted = (level.accepted.test(name) && isReadable) || (level === TOP && holdsAnchors(member));
      return isAccepted ? [] : [{ kind: "unknown", path, value }];
    });
  });
}

function isIdle(value: Node): boolean {
  return itemsOf(value).every(
    (item) => /^(false|no|off)$/i.test(textOf(item) ?? "") || METRICS.has(textOf(item) ?? ""),
  );
}

/** A callback or guardrail such as `hooks.handler` is the user's Python, which may rewrite a request's model. */
function runsOwnCode(name: string, value: Node): boolean {
  if (!/(callbacks?|guardrails|guardrail_list)$/.test(name)) return false;
  return itemsOf(value).some((item) =>
    /\.|^custom_code$/.test(textOf(item) ?? textOf(at(item, "litellm_params", "guardrail")) ?? ""),
  );
}

/** Such as `defaults: &defaults …`, whose content is judged where it is used. */
function holdsAnchors({ key, value }: Member): boolean {
  if (/^ *:\s*&/.test(key.source.text.slice(key.end))) return true;
  return value.kind === "map" && value.members.size > 0 && [...value.members.values()].every(holdsAnchors);
}

/** A short hash of the settings' values. It does not change with their order, nor with a key or password among them. */
export function fingerprint(settings: readonly Pick<Setting, "path" | "value">[], variable: Lookup): string {
  function plain(name: string, node: Node): unknown {
    if (node.kind === "list") return node.items.map((item) => plain(name, item));
    if (node.kind === "map")
      return entriesOf(node)
        .sort(([left], [right]) => byText(left, right))
        .map(([key, value]) => [key, plain(key, value)]);
    if (node.kind === "empty" || SECRET_NAME.test(name)) return null;
    const set = node.text.startsWith(FROM_ENVIRONMENT) ? variable(node.text.slice(FROM_ENVIRONMENT.length)) : undefined;
    // Drops the user and password of `https://me:pw@host`.
    return (set ?? node.text).replace(/:\/\/[^/@]*@/, "://");
  }
  const texts = settings.map(({ path, value }) => JSON.stringify([path, plain(path, value)]));
  return shortHash([...new Set(texts)].sort(byText).join());
}

/** The settings' paths in order, each once. */
export function pathsOf(settings: readonly Setting[]): string[] {
  return [...new Set(settings.map(({ path }) => path))].sort(byText);
}

/** Each path once, with where it first stands: `litellm_settings.success_callback (langfuse; config.yaml:12)`. */
export function describeSettings(settings: readonly Setting[]): string {
  const described = new Map<string, string>();
  for (const { kind, path, value } of settings) {
    const names = kind === "recipient" && /callbacks?$/.test(path) ? itemsOf(value).map(textOf) : [];
    const shown = names.filter((name) => /^[a-z_]{1,24}\d?$/.test(name ?? "")).join(", ");
    if (!described.has(path)) described.set(path, `${path} (${shown && `${shown}; `}${fileAndLine(value.place)})`);
  }
  return [...described.values()].join(", ");
}
