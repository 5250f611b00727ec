/** Where a deployment sends its requests, without its secrets. */
import { shortList } from "../../compile/words.ts";
import { shortHash } from "../plan.ts";

/** One place that requests can go to. It becomes a provider of the policy. */
export interface Endpoint {
  /** INVARIANT: it derives from the whole destination, so an endpoint that moves cannot inherit a zone. */
  readonly id: string;
  readonly adapter?: string;
  readonly description: string;
  /** Under a regional Bedrock profile such as `eu.`, the id of the same endpoint without it. */
  readonly regionId?: string;
}

/** Gives the value of a parameter or a variable. */
export type Lookup = (name: string) => string | undefined;

const ADDRESSES = ["api_base", "base_url", "azure_endpoint", "aws_bedrock_runtime_endpoint"];
const LOCATIONS = ["aws_region_name", "region_name", "vertex_location", "vertex_project", "watsonx_region_name"];
/** Parameters that can send a request elsewhere. */
export const DESTINATIONS = [...ADDRESSES, ...LOCATIONS, "custom_llm_provider"];

/** Where each cloud looks for its region when the deployment names none. */
const LOCATION_VARIABLES = new Map([
  ["bedrock", ["AWS_REGION_NAME", "AWS_REGION", "AWS_DEFAULT_REGION"]],
  ["sagemaker", ["AWS_REGION_NAME", "AWS_REGION", "AWS_DEFAULT_REGION"]],
  ["vertex_ai", ["VERTEXAI_LOCATION", "VERTEXAI_PROJECT"]],
]);
/** Bedrock's cross-region profile: the `eu` of `bedrock/eu.*`, or whatever stands before `anthropic.claude-…`. */
const PROFILE = /(?:^|\/)(global|us|us-gov|eu|apac|jp|au|[a-z-]+(?=\.[a-z][a-z\d]*\.[a-z]))\./;
/** How a value starts that names an environment variable. */
export const FROM_ENVIRONMENT = "os.environ/";

/**
 * A deployment's endpoint. `parameter` looks in the deployment, and `variable` in the file's own
 * `environment_variables`.
 */
export function endpointOf(parameter: Lookup, variable: Lookup): Endpoint {
  const resolved = (text: string | undefined): string | undefined =>
    text?.startsWith(FROM_ENVIRONMENT) ? (variable(text.slice(FROM_ENVIRONMENT.length)) ?? text) : text;
  const model = resolved(parameter("model")) ?? "";
  const adapter = adapterOf(model, parameter("custom_llm_provider"));
  const addresses = ADDRESSES.map(parameter);
  if (!addresses.some(Boolean) && adapter)
    addresses.push(...["API_BASE", "BASE_URL"].map((name) => variable(`${familyOf(adapter)}_${name}`)));
  const places = [
    ...addresses.flatMap((address) => resolved(address) ?? []).map(withoutSecrets),
    ...LOCATIONS.flatMap((name) => resolved(parameter(name)) ?? []),
    ...(LOCATION_VARIABLES.get(adapter ?? "") ?? []).flatMap((name) => variable(name) ?? []),
    ...(adapter ? placesIn(model, adapter) : [`model ${model}`]),
  ];
  const profile = adapter?.startsWith("bedrock") ? PROFILE.exec(model)?.[1] : undefined;
  const endpoint = endpointAt(adapter, places);
  if (!profile) return endpoint;
  return {
    id: `${endpoint.id}-${profile}-profile`,
    adapter,
    description: `${endpoint.description}, then any region of the ${profile} profile`,
    regionId: profile === "global" ? undefined : endpoint.id,
  };
}

function endpointAt(adapter: string | undefined, places: readonly string[]): Endpoint {
  const name = `litellm-${slug(adapter ?? "unknown")}`;
  if (places.length === 0) return { id: name, adapter, description: `the default endpoint of ${adapter}` };
  const shown = places.map(shorten);
  const host = (shown[0] ?? "").replace(/^\w+:\/\/([^/]*).*/s, "$1").replace(FROM_ENVIRONMENT, "");
  const id = `${name}-${slug(host)}-${shortHash(JSON.stringify([adapter, places]))}`;
  return { id, adapter, description: shown.join(", ") };
}

/** The start of an adapter's variables: `text-completion-openai` reads `OPENAI_API_BASE`. */
function familyOf(adapter: string): string {
  return (/openai$|^azure(?=_text)/.exec(adapter)?.[0] ?? adapter).toUpperCase();
}

/** The parts of a model's name that say where it runs. */
function placesIn(model: string, adapter: string): string[] {
  const address = /https?:\/\/.*/s.exec(model)?.[0];
  if (address) return [withoutSecrets(address)];
  // As in `huggingface/together/org/model`.
  if (adapter === "huggingface") return /^huggingface\/([\w-]+)\/.+\//.exec(model)?.slice(1) ?? [];
  if (!adapter.startsWith("bedrock")) return [];
  // An ARN may stand for a profile of any regions, so each is a place of its own.
  const [arn, region] = /arn:aws[\w-]*:[\w-]+:([\w-]*):.*/s.exec(model) ?? [];
  if (arn) return [`${region} ARN ${shortHash(arn)}`];
  // As in `bedrock/us-east-1/model`.
  return /(?:^|\/)([a-z]{2}(?:-[a-z]+)+-\d+)\//.exec(model)?.slice(1) ?? [];
}

/** The endpoint under settings that may move its requests. It shares no zone with the plain one. */
export function withUnknown({ id, adapter, description }: Endpoint, paths: string[], fingerprint: string): Endpoint {
  return {
    id: `${id}-with-${fingerprint}`,
    adapter,
    description: `${description}, or as moved by ${shortList(paths)}`,
  };
}

/** Stands for wherever the router's own unknown settings may send a request. */
export function unknownEndpoint(paths: string[], fingerprint: string): Endpoint {
  return {
    id: `litellm-unknown-settings-${fingerprint}`,
    description: `wherever ${shortList(paths)} may send a request`,
  };
}

/** Stands for a model that the file names, and that none of its deployments serves. */
export function unresolvedEndpoint(name: string): Endpoint {
  const id = `litellm-unresolved-${slug(name)}-${shortHash(name)}`;
  return { id, description: `no deployment in the file is named ${name}` };
}

/** What LiteLLM calls the provider of a model, such as `openai`. `custom` is the deployment's `custom_llm_provider`. */
export function adapterOf(model: string, custom: string | undefined): string | undefined {
  if (model.startsWith(FROM_ENVIRONMENT) && !custom) return undefined;
  const prefix = custom ?? /^([\w-]+)\//.exec(model)?.[1];
  // Ollama passes its cloud models on to ollama.com, so they must not share the server's zone.
  if (prefix === "ollama" || prefix === "ollama_chat") return /[:-]cloud$/.test(model) ? "ollama_cloud" : "ollama";
  if (prefix) return prefix;
  if (/^(gpt-|o\d|text-embedding-|dall-e|whisper-|tts-)/.test(model)) return "openai";
  return model.startsWith("claude-") ? "anthropic" : undefined;
}

function withoutSecrets(address: string): string {
  if (/^os\.environ\/\w+$/.test(address)) return address;
  const text = address.trim();
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  // A password with a raw slash or question mark in it parses as a host and a path.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes("@")) return `unreadable address ${shortHash(text)}`;
  return `${url.protocol}//${url.host}${url.pathname.replace(/\/+$/, "")}`;
}

/** Some gateways take a token in the path, so only segments that look like words or versions are shown. */
function shorten(place: string): string {
  const [, origin, path = ""] = /^(\w+:\/\/[^/]*)(.*)$/s.exec(place) ?? [];
  if (!origin) return place;
  return (
    origin + path.replace(/[^/]+/g, (segment) => (/^([a-z]{1,12}|v\d[a-z\d]{0,6})$/.test(segment) ? segment : "…"))
  );
}

function slug(text: string): string {
  return text
    .replace(/[^\w.]+/g, "-")
    .slice(0, 48)
    .replace(/^-|-$/g, "");
}
