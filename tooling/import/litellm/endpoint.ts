/** Where a deployment sends its requests, without its secrets. */
import { shortHash } from "../plan.ts";

export interface Endpoint {
  /** INVARIANT: it derives from the whole destination, so an endpoint that moves cannot inherit a zone. */
  readonly id: string;
  readonly adapter?: string;
  readonly description: string;
}

type Lookup = (name: string) => string | undefined;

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
export const FROM_ENVIRONMENT = "os.environ/";

/** `parameter` looks in the deployment, and `variable` in the file's own `environment_variables`. */
export function endpointOf(parameter: Lookup, variable: Lookup): Endpoint {
  const resolved = (text: string | undefined): string | undefined =>
    text?.startsWith(FROM_ENVIRONMENT) ? (variable(text.slice(FROM_ENVIRONMENT.length)) ?? text) : text;
  const model = resolved(parameter("model")) ?? "";
  const adapter = adapterOf(model, parameter("custom_llm_provider"));
  const addresses = ADDRESSES.map(parameter);
  if (!addresses.some(Boolean) && adapter)
    addresses.push(...["API_BASE", "BASE_URL"].map((name) => variable(`${adapter.toUpperCase()}_${name}`)));
  const places = [
    ...addresses.flatMap((address) => resolved(address) ?? []).map(withoutSecrets),
    ...LOCATIONS.flatMap((name) => resolved(parameter(name)) ?? []),
    ...(LOCATION_VARIABLES.get(adapter ?? "") ?? []).flatMap((name) => variable(name) ?? []),
    ...(adapter ? [] : [`model ${model}`]),
  ];
  const name = `litellm-${slug(adapter ?? "unknown")}`;
  if (places.length === 0) return { id: name, adapter, description: `the default endpoint of ${adapter}` };
  const shown = places.map(shorten);
  const host = (shown[0] ?? "").replace(/^\w+:\/\/([^/]*).*/s, "$1").replace(FROM_ENVIRONMENT, "");
  const id = `${name}-${slug(host)}-${shortHash(JSON.stringify([adapter, places]))}`;
  return { id, adapter, description: shown.join(", ") };
}

export function unresolvedEndpoint(name: string): Endpoint {
  const id = `litellm-unresolved-${slug(name)}-${shortHash(name)}`;
  return { id, description: `no deployment in the file is named ${name}` };
}

function adapterOf(model: string, custom: string | undefined): string | undefined {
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
