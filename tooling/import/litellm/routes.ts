/** For each name that a request or a fallback can use: who serves it, and which names come next. */

import type { Deployment } from "./deployments.ts";
import { type Endpoint, unresolvedEndpoint } from "./endpoint.ts";
import type { Router, Table } from "./router.ts";

/** Where the router may send a request for one model name: to `endpoints`, and then to the names in `next`. */
export interface Route {
  /** A `model_name` or an alias, as opposed to a name that only fallbacks use. */
  readonly offered: boolean;
  readonly endpoints: readonly Endpoint[];
  readonly next: readonly string[];
  readonly unresolved: readonly string[];
}

/** LiteLLM strips only the prefixes of providers that it knows. After any other prefix, "*" may apply too. */
const KNOWN_PREFIX =
  /^(openai|azure|azure_ai|anthropic|bedrock|vertex_ai|gemini|ollama|ollama_chat|groq|mistral|openrouter)\//;

/** The route of each name that the router offers, and of each that those lead to. */
export function routesOf(router: Router): Map<string, Route> {
  const groups = new Map<string, Deployment[]>();
  const handles = new Map<string, Deployment[]>();
  for (const deployment of router.deployments) {
    append(groups, deployment.group, deployment);
    for (const handle of deployment.handles) append(handles, handle, deployment);
  }
  const offered = new Set([...groups.keys(), ...router.aliases.keys(), ...router.renames.keys()]);
  const patterns = router.deployments.filter(({ group }) => group.includes("*"));
  const keys = router.tables.flatMap(({ rules }) => [...rules.keys()]).filter((key) => !offered.has(key));

  function routeOf(name: string): Route {
    const renamed = router.renames.get(name) ?? [];
    const targets = router.aliases.get(name) ?? (groups.has(name) || renamed.length === 0 ? [name] : renamed);
    const unresolved: string[] = [];
    const serving = (targets.length > 0 ? targets : [name]).flatMap((target) => {
      const byId = handles.get(target) ?? [];
      const group = groups.get(target);
      // An id goes before a model_name of the same spelling, and a litellm_params.model does not.
      if (group) return [...group, ...byId.filter((deployment) => deployment.handles[1] === target)];
      const matching = patterns.filter((deployment) => matches(deployment.group, target));
      if (byId.length === 0 && matching.every((deployment) => deployment.group === "*")) unresolved.push(target);
      return [...byId, ...matching];
    });
    // A pattern stands for every name that it serves, and each of those may have rules of its own.
    const served = name.includes("*")
      ? keys.filter((key) => matches(name, key) || matches(name, `${name.split("/")[0]}/${key}`))
      : [];
    // A request can also name a deployment by its model or id.
    const direct = keys.filter((key) => !key.includes("*") && serving.some(({ handles }) => handles.includes(key)));
    const next = [
      ...[name, ...served, ...direct].flatMap((key) => fallbacksOf(router, key)),
      ...serving.flatMap(({ fallbacks }) => fallbacks),
      ...renamed,
      ...router.overrides,
    ];
    const endpoints = [...serving.map(({ endpoint }) => endpoint), ...unresolved.map(unresolvedEndpoint)];
    return { offered: offered.has(name), endpoints, next, unresolved };
  }

  const routes = new Map<string, Route>();
  const names = new Set(offered);
  for (const name of names) {
    const route = routeOf(name);
    routes.set(name, route);
    for (const target of route.next) names.add(target);
  }
  return routes;
}

function fallbacksOf({ tables, defaults }: Router, name: string): string[] {
  const bare = withoutPrefix(name);
  // A key is no glob, so a pattern's own rule does not hold for the names that it serves.
  const hasOwn = ({ rules }: Table): boolean =>
    !name.includes("*") && (rules.has(name) || (KNOWN_PREFIX.test(name) && rules.has(bare)));
  const general = tables.filter(({ kind }) => kind === "fallbacks");
  return [
    ...tables.flatMap((table) => [
      ...(table.rules.get(name) ?? table.rules.get(bare) ?? []),
      // The rule for `openai/gpt-4o` counts for `gpt-4o`, whose deployments a request can name that way.
      ...[...table.rules].flatMap(([key, targets]) => (withoutPrefix(key) === name && name !== "*" ? targets : [])),
      ...(hasOwn(table) ? [] : (table.rules.get("*") ?? [])),
      ...table.always,
    ]),
    ...(general.length > 0 && general.every(hasOwn) ? [] : defaults),
  ];
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

function matches(pattern: string, name: string): boolean {
  // LiteLLM anchors a pattern at its start only.
  const [first = "", ...rest] = pattern.split("*");
  let position = first.length;
  return (
    name.startsWith(first) &&
    rest.every((part) => {
      const found = name.indexOf(part, position);
      position = found + part.length;
      return found >= 0;
    })
  );
}

function append(index: Map<string, Deployment[]>, key: string, deployment: Deployment): void {
  const list = index.get(key) ?? [];
  list.push(deployment);
  index.set(key, list);
}
