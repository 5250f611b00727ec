import { beforeEach } from "vitest";
import { serve } from "./http.ts";
import { PATHS, replyTo } from "./model-replies.ts";
import { compiledOf, hashOf } from "./project.ts";

export const FORMATS = Object.keys(PATHS);
export const ENV = { TOOLGATE_SECRET: "s".repeat(32), CLOUD_AUTH: "Bearer sk-upstream" };

/** A provider on loopback. Each request takes the next of `script`: a turn, or a function that returns a Response. */
export async function scriptedProvider() {
  const provider = { url: "", script: [], requests: [] };
  provider.url = await serve(async (request, left) => {
    const { pathname, search } = new URL(request.url);
    const text = await request.text();
    const seen = {
      path: pathname + search,
      headers: Object.fromEntries(request.headers),
      text,
      body: JSON.parse(text),
      left,
    };
    provider.requests.push(seen);
    const step = provider.script.shift() ?? { text: "Done." };
    return typeof step === "function" ? step(seen) : replyTo(pathname, seen.body, step);
  });
  beforeEach(() => {
    provider.script = [];
    provider.requests = [];
  });
  return provider;
}

export const failing =
  (status, headers = {}, error = { message: "Not now." }) =>
  () =>
    Response.json({ error }, { status, headers });

const open = { group: "open", dataClass: "publicContent" };
export const proxyCatalog = {
  tools: {
    read: { ...open, sideEffects: false, outsideContent: false, aliases: ["files.read"] },
    read_file: { ...open, sideEffects: false, outsideContent: false, verbatim: true },
    read_inbox: { ...open, sideEffects: false },
    send_mail: { ...open, outsideContent: false, destinations: { to: "email" } },
    pay: { ...open, sideEffects: false, outsideContent: false },
    get_env: { group: "system", sideEffects: false, outsideContent: false },
    hr: { ...open, labels: ["personalData"], sideEffects: false },
    web_search: { ...open, sideEffects: false },
    web_fetch: open,
    apply_patch: { ...open, sideEffects: false },
    "browser.navigate": open,
  },
};

/** `desk` is local with a guarded fallback, `cloud` is external, and `plain` is local with an ordinary fallback. */
export function proxyPolicy(office, cloud, { providers = {}, configurations = {}, ...more } = {}) {
  const home = { zone: "local", approvedFor: ["personalData"] };
  const policy = {
    onWithheld: "remove",
    host: home,
    providers: {
      office: { ...home, url: `${office.url}/v1` },
      hasty: { ...home, url: `${office.url}/v1`, timeout: 0.3 },
      away: {
        zone: "externalGlobal",
        url: `${cloud.url}/v1/?api-version=1`,
        headers: { Authorization: { secret: "CLOUD_AUTH" } },
      },
      ...providers,
    },
    configurations: {
      desk: { provider: "office", model: "llama", guardedFallbacks: ["cloud"] },
      plain: { provider: "office", model: "llama", fallbacks: ["cloud"], acceptCeiling: "editorContent" },
      alone: { provider: "hasty", model: "llama" },
      cloud: { provider: "away", model: "gpt" },
      trial: { provider: "away", model: "gpt", enforcement: "observe" },
      unserved: { provider: "away" },
      ...configurations,
    },
    rules: {
      docs: { deny: { tools: ["read_file"] }, unless: { path: { under: ["/docs"] } } },
      payments: { ask: { tools: ["pay"] }, unless: { amount: { min: 0, max: 100 } } },
      patches: { deny: { tools: ["apply_patch"] }, unless: { "operation.path": { under: ["/docs"] } } },
    },
    callers: {
      agent: { keys: { a: hashOf("key") }, configurations: "*" },
      other: { keys: { a: hashOf("other") }, configurations: ["desk"] },
    },
    ...more,
  };
  return compiledOf(policy, proxyCatalog);
}

const schema = { type: "object", properties: {} };

/** How each format declares a tool, holds a call with its result, and shows a reply's calls and text. */
export const WIRE = {
  "openai-chat": {
    field: "messages",
    tool: (name) => ({ type: "function", function: { name, parameters: schema } }),
    used: (name, content, id = "c1") => [
      { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content },
    ],
    turnOf: ({ choices: [{ message }] }) => [message],
    callsOf: ({ choices: [{ message }] }) =>
      (message.tool_calls ?? []).map(({ id, function: { name, arguments: text } }) => ({
        id,
        name,
        arguments: JSON.parse(text),
      })),
    textOf: ({ choices: [{ message }] }) => message.content ?? "",
    results: (calls, content) => calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content })),
  },
  "openai-responses": {
    field: "input",
    tool: (name) => ({ type: "function", name, parameters: schema }),
    used: (name, output, call_id = "c1") => [
      { type: "function_call", call_id, name, arguments: "{}" },
      { type: "function_call_output", call_id, output },
    ],
    turnOf: ({ output }) => output,
    callsOf: ({ output }) =>
      output
        .filter(({ type }) => type === "function_call")
        .map(({ call_id: id, name, arguments: text }) => ({ id, name, arguments: JSON.parse(text) })),
    textOf: ({ output }) =>
      output.flatMap(({ type, content }) => (type === "message" ? content.map(({ text }) => text) : [])).join(""),
    results: (calls, output) => calls.map(({ id }) => ({ type: "function_call_output", call_id: id, output })),
  },
  anthropic: {
    field: "messages",
    tool: (name) => ({ name, input_schema: schema }),
    used: (name, content, id = "c1") => [
      { role: "assistant", content: [{ type: "tool_use", id, name, input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
    ],
    turnOf: ({ content }) => [{ role: "assistant", content }],
    callsOf: ({ content }) =>
      content.filter(({ type }) => type === "tool_use").map(({ id, name, input }) => ({ id, name, arguments: input })),
    textOf: ({ content }) => content.map(({ text = "" }) => text).join(""),
    results: (calls, content) => [
      { role: "user", content: calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content })) },
    ],
  },
};

export const user = (content) => ({ role: "user", content });

/** A request's body in a format. */
export const bodyOf = (format, model, messages, tools = [], more = {}) => ({
  model,
  max_tokens: 100,
  [WIRE[format].field]: messages,
  ...(tools.length > 0 && { tools: tools.map(WIRE[format].tool) }),
  ...more,
});

export const routeOf = (format) => `/llm/v1${PATHS[format]}`;
export const namesIn = ({ tools = [] }) => tools.map((tool) => tool.function?.name ?? tool.name ?? tool.type);
export const codeIn = (text) => /Reply `approve (\w+)`/.exec(text)?.[1];
