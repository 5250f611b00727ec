/** The parts of LiteLLM's config that decide where a request can go. */
import type { Node } from "../../compile/yaml.ts";
import { Failure } from "../../failure.ts";
import { at, entriesOf, itemsOf, textOf } from "./config.ts";
import { type Deployment, readDeployment } from "./deployments.ts";
import { type Endpoint, FROM_ENVIRONMENT, type Lookup, unknownEndpoint } from "./endpoint.ts";
import { FALLBACK_KINDS, HARMLESS_PARAMETER, SERVER_MODELS, TOP, VARIABLES } from "./known.ts";
import { describeSettings, fingerprint, pathsOf, type Setting, settingsOf } from "./settings.ts";
import { targetsOf } from "./targets.ts";

/** One list of fallback rules. */
export interface Table {
  readonly kind: string;
  readonly rules: ReadonlyMap<string, readonly string[]>;
  /** Bare names in the list, which serve every model. */
  readonly always: readonly string[];
}

/** What a config says about where requests go. */
export interface Router {
  readonly deployments: readonly Deployment[];
  readonly aliases: ReadonlyMap<string, readonly string[]>;
  /** `model_alias_map`, which renames a request before it is routed. */
  readonly renames: ReadonlyMap<string, readonly string[]>;
  readonly tables: readonly Table[];
  readonly defaults: readonly string[];
  /** Models that may take the place of any other, such as `completion_model`. */
  readonly overrides: readonly string[];
  /** Where any request may go, if the router has settings that the importer does not know. */
  readonly unknown?: Endpoint;
  readonly notes: readonly string[];
}

/**
 * Reads a config and those that it includes. An included map replaces the main file's in LiteLLM. Both count here,
 * since reaching too far is the safe mistake.
 */
export function routerOf(configs: readonly Node[]): Router {
  const all = (name: string): Node[] => configs.flatMap((config) => at(config, name) ?? []);
  const settings = [...all("litellm_settings"), ...all("router_settings")];
  const entriesAt = (name: string): [string, Node][] => settings.flatMap((section) => entriesOf(at(section, name)));
  const renames = rulesOf(entriesAt("model_alias_map"));
  const credentials = new Map(
    all("credential_list")
      .flatMap(itemsOf)
      .map((item) => [textOf(at(item, "credential_name")) ?? "", at(item, "credential_values")]),
  );
  // Only the last section is in force, and an address from another would be one that LiteLLM does not use.
  const variables = new Map(entriesOf(all("environment_variables").at(-1)));
  // A variable that an endpoint reads is part of that endpoint's id, and so accounted for.
  const followed = new Set<string>();
  const variable: Lookup = (name) => {
    followed.add(name);
    return textOf(variables.get(name));
  };
  const shared = settings.flatMap((section) => at(section, "default_litellm_params") ?? []);
  const context = { credentials, shared, globals: all("litellm_settings"), renames, variable };
  const items = all("model_list").flatMap(itemsOf);
  const read = items.map((item) => readDeployment(item, context));
  if (read.length === 0) throw new Failure("The file has no model_list with a deployment. Name LiteLLM's config.yaml.");

  // So is one that only supplies a key or the like.
  for (const [name, value] of items.flatMap((item) => entriesOf(at(item, "litellm_params"))))
    if (HARMLESS_PARAMETER.test(name) && textOf(value)?.startsWith(FROM_ENVIRONMENT))
      followed.add(textOf(value)?.slice(FROM_ENVIRONMENT.length) ?? "");
  const followedValues = new Set(Array.from(followed, (name) => variables.get(name)));
  const general = [
    ...configs.flatMap((config) => settingsOf(config, TOP, "")),
    ...all("environment_variables")
      .flatMap((section) => settingsOf(section, VARIABLES, "environment_variables."))
      .filter(({ value }) => !followedValues.has(value)),
  ];
  const moving = general.filter(({ kind }) => kind === "unknown");
  const unknown = moving.length > 0 ? unknownEndpoint(pathsOf(moving), fingerprint(moving, variable)) : undefined;
  const notes = [
    "The file does not show fallbacks set on a request, key or team, models in LiteLLM's database, or environment variables that move an endpoint.",
    ...read.flatMap((each) => each.notes),
    ...notesOn(
      general,
      read.flatMap((each) => each.settings),
      unknown,
    ),
  ];
  if (all("general_settings").some((section) => at(section, "pass_through_endpoints")))
    notes.push("pass_through_endpoints go around the router, and are not imported.");
  return {
    deployments: read.flatMap(({ deployments }) => deployments),
    aliases: rulesOf(entriesAt("model_group_alias")),
    renames,
    tables: settings.flatMap((section) => FALLBACK_KINDS.flatMap((kind) => tableOf(kind, at(section, kind)))),
    defaults: settings.flatMap((section) => targetsOf(at(section, "default_fallbacks"))),
    overrides: all("general_settings").flatMap((section) =>
      SERVER_MODELS.flatMap((name) => targetsOf(at(section, name))),
    ),
    unknown,
    notes,
  };
}

/** At most three notes, however many settings there are. `own` are the deployments'. */
function notesOn(general: readonly Setting[], own: readonly Setting[], unknown: Endpoint | undefined): string[] {
  const ofKind = (settings: readonly Setting[], wanted: Setting["kind"]): string =>
    describeSettings(settings.filter(({ kind }) => kind === wanted));
  const [ownUnknown, recipients] = [ofKind(own, "unknown"), ofKind([...general, ...own], "recipient")];
  return [
    unknown &&
      `These settings may move any request, so every model falls back to provider "${unknown.id}". Give it the worst zone that they can reach: ${ofKind(general, "unknown")}.`,
    ownUnknown &&
      `These settings may move a deployment's requests, so each such deployment also has a provider of its own: ${ownUnknown}.`,
    recipients && `Prompts or tool results may also go where these settings say, which no zone covers: ${recipients}.`,
  ].flatMap((note) => note || []);
}

function tableOf(kind: string, node: Node | undefined): Table[] {
  const items = itemsOf(node);
  const always = items.flatMap((item) => (item.kind === "map" && !at(item, "model") ? [] : targetsOf(item)));
  // Beside `model` stand parameters, keys among them, and not rules. Only a list can be a rule there.
  const rules = items.flatMap((item) =>
    entriesOf(item).filter(([, value]) => !at(item, "model") || value.kind === "list"),
  );
  return items.length === 0 ? [] : [{ kind, rules: rulesOf(rules), always }];
}

function rulesOf(entries: readonly [string, Node][]): Map<string, string[]> {
  const rules = new Map<string, string[]>();
  for (const [name, value] of entries) rules.set(name, [...(rules.get(name) ?? []), ...targetsOf(value)]);
  return rules;
}
