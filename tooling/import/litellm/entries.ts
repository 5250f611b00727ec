/** Routes to providers and configurations, under ids that the other policy files leave free. */
import { quote } from "../../../functions/error.ts";
import { byText } from "../../compile/diagnostic.ts";
import type { Policy } from "../../compile/policy.ts";
import { nameOf } from "../../compile/source.ts";
import { freeName } from "../plan.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Route } from "./routes.ts";

export interface Imported {
  /** The fields that the router decides. All others belong to people. */
  readonly fields: ReadonlyMap<string, string | readonly string[] | undefined>;
  readonly comment?: string;
}

export interface Entries {
  readonly providers: ReadonlyMap<string, Imported>;
  readonly configurations: ReadonlyMap<string, Imported>;
  readonly notes: readonly string[];
}

export function policyEntries(routes: ReadonlyMap<string, Route>, others: Policy): Entries {
  const providers = new Map<string, Imported>();
  const configurations = new Map<string, Imported>();
  const notes: string[] = [];
  const used = new Set<string>();

  function claim(wanted: string): string {
    const id = freeName(wanted, (name) => used.has(name) || routes.has(name) || others.configurations.has(name));
    used.add(id);
    return id;
  }

  function idOf(name: string, { offered }: Route): string {
    const theirs = others.configurations.get(name);
    if (offered && !theirs) return name;
    const id = claim(`litellm/${name}`);
    if (offered && theirs)
      notes.push(
        `Configuration ${quote(name)} at ${nameOf(theirs.key)} is not the router's, which is ${quote(id)}. Agents that use the router must ask for that one.`,
      );
    return id;
  }

  function providerOf({ id: wanted, adapter, description }: Endpoint): string {
    const id = freeName(wanted, (name) => others.providers.has(name));
    if (id !== wanted) notes.push(`Provider ${quote(wanted)} is defined elsewhere, so the router's is ${quote(id)}.`);
    providers.set(id, { fields: new Map([["adapter", adapter]]), comment: description });
    return id;
  }

  const helpers = new Map<string, string>();
  function helperOf(provider: string): string {
    const id = helpers.get(provider) ?? claim(`via/${provider}`);
    helpers.set(provider, id);
    configurations.set(id, configuration(provider, [], "stands for one of a group's several deployments"));
    return id;
  }

  const ids = new Map(Array.from(routes, ([name, route]) => [name, idOf(name, route)]));
  for (const [name, route] of routes) {
    // Sorted, so that reordering the router's file is no drift.
    const [first = "", ...rest] = [...new Set(route.endpoints.map(providerOf))].sort(byText);
    const next = route.next.filter((target) => target !== name).flatMap((target) => ids.get(target) ?? []);
    const fallbacks = [...new Set([...rest.map(helperOf), ...next])];
    configurations.set(
      ids.get(name) ?? name,
      configuration(first, fallbacks, route.offered ? undefined : "only a fallback's target"),
    );
    for (const target of route.unresolved)
      notes.push(`No deployment is named ${quote(target)}, so it stands as a provider without a zone.`);
  }
  return { providers, configurations, notes };
}

function configuration(provider: string, fallbacks: string[], comment: string | undefined): Imported {
  const fields = new Map<string, string | string[] | undefined>([["provider", provider]]);
  return { fields: fields.set("fallbacks", fallbacks.length > 0 ? fallbacks : undefined), comment };
}
