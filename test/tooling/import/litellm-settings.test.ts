import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder, toolgate, writeFiles } from "../../support/project.ts";
import { MODELS, reach, run, textOf } from "./litellm-support.ts";

const deployment = (parameters: string, rest = ""): string =>
  `  - { model_name: d, litellm_params: { ${parameters} }${rest} }\n`;
const idsOf = async (router: string): Promise<string[]> => Object.keys((await run(router)).policy.providers);
const notesOf = async (router: string, root?: string): Promise<string> =>
  (await run(router, root)).plan.notes.join("\n");
const OLLAMA = "model: ollama/x";
const PICKER = "model: auto_router/complexity_router";

test.each([
  ["a silent model", `${OLLAMA}, silent_model: b`, "", "groq ollama"],
  [
    "a silent model among the defaults",
    OLLAMA,
    "router_settings: {default_litellm_params: {silent_model: b}}",
    "groq ollama",
  ],
  [
    "a tier",
    `${PICKER}, complexity_router_config: {tiers: {SIMPLE: a, COMPLEX: b}, default_model: c}`,
    "",
    "auto_router groq ollama openai",
  ],
  ["a built-in tier", `${PICKER}, complexity_router_default_model: a`, "", "? auto_router ollama"],
  [
    "an auto router's embedding model",
    "model: auto_router/r, auto_router_embedding_model: c",
    "",
    "auto_router openai",
  ],
  ["the server's model", OLLAMA, "general_settings: {completion_model: b}", "groq ollama"],
  ["a rule under a prefix", OLLAMA, "router_settings: {fallbacks: [{openai/d: [b]}]}", "groq ollama"],
  ["a rule under the deployment's model", OLLAMA, "router_settings: {fallbacks: [{ollama/x: [b]}]}", "groq ollama"],
  ["a renamed model", OLLAMA, "litellm_settings: {model_alias_map: {ollama/x: mistral/m}}", "mistral ollama"],
  [
    "a target with an unknown parameter",
    OLLAMA,
    "router_settings: {fallbacks: [{d: [{model: a, novel: x}]}]}",
    "? ollama",
  ],
])("%s is reachable, and is drift", async (_, parameters, rest, expected) => {
  const { root } = await run(MODELS + deployment(OLLAMA));
  const { plan, policy } = await run(MODELS + deployment(parameters) + rest, root);
  expect(reach(policy, "d")).toBe(expected);
  expect(plan.changes).not.toEqual([]);
});

test("a place in the model's name makes a provider of its own", async () => {
  const models = [
    ...["", "eu.", "global.", "novel.", "us-east-1/"].map((place) => `bedrock/${place}anthropic.claude-x`),
    ...["one", "two"].map((id) => `bedrock/arn:aws:bedrock:eu-west-1:1:application-inference-profile/${id}`),
    ...["", "together/", "https://far.test/"].map((place) => `huggingface/${place}org/model`),
  ];
  const router = (names: string[]): string =>
    `model_list:\n${names.map((name) => deployment(`model: "${name}"`)).join("")}`;
  expect(await idsOf(router(models))).toHaveLength(models.length);
  expect(await idsOf(router(["bedrock/deepseek.v3.2", "bedrock/meta.llama3-8b-v1:0"]))).toEqual(["litellm-bedrock"]);
  expect(await idsOf(router(["bedrock/*"]))).toEqual(["litellm-bedrock", "litellm-bedrock-global-profile"]);
});

test.each([
  [`${OLLAMA}, api_base: "http://box"`, [/ollama-box/, /ollama-far/]],
  ['model: openai/x, api_base: "http://box"', [/openai-box/]],
  ["model: gemini/x", [/gemini-far/, /^litellm-gemini$/]],
])("litellm_settings.api_base beside %s", async (parameters, expected) => {
  const ids = await idsOf(`model_list:\n${deployment(parameters)}litellm_settings: {api_base: "http://far"}`);
  expect(ids).toEqual(expected.map((id) => expect.stringMatching(id)));
});

test.each([
  ["litellm_params.novel", deployment(`${OLLAMA}, novel: VALUE`)],
  ["extra_headers.x-route", deployment(`${OLLAMA}, extra_headers: {x-route: VALUE}`)],
  ["extra_body.provider", deployment(`${OLLAMA}, extra_body: {provider: {order: [VALUE]}}`)],
  ["model_info.novel", deployment(OLLAMA, ", model_info: {novel: VALUE}")],
  ["model_list.novel", deployment(OLLAMA, ", novel: VALUE")],
  [
    "credential_values.novel",
    `${deployment(`${OLLAMA}, litellm_credential_name: k`)}credential_list: [{credential_name: k, credential_values: {novel: VALUE}}]`,
  ],
  ["litellm_params.novel", `${deployment(`${OLLAMA}, novel: os.environ/V`)}environment_variables: {V: VALUE}`],
  ...[
    ["router_settings.novel", "router_settings: {novel: VALUE}"],
    ["default_litellm_params.novel", "router_settings: {default_litellm_params: {novel: VALUE}}"],
    ["router_settings.model_group_alias", "router_settings: {model_group_alias: os.environ/VALUE}"],
    ["litellm_settings.novel", "litellm_settings: {novel: VALUE}"],
    ["litellm_settings.callbacks", "litellm_settings: {callbacks: [hooks.VALUE]}"],
    ["general_settings.novel", "general_settings: {novel: VALUE}"],
    ["general_settings", "general_settings: VALUE"],
    ["environment_variables.HTTPS_PROXY", "environment_variables: {HTTPS_PROXY: VALUE}"],
    ["novel", "novel: VALUE"],
  ].map(([path = "", rest]) => [path, deployment(OLLAMA) + rest]),
])("the unknown %s gets a note and a provider without a zone, anew when it changes", async (path, rest) => {
  const { root } = await run(`model_list:\n${deployment(OLLAMA)}`);
  for (const value of ["hunter2", "hunter3"]) {
    const judged = textOf(root).replace(/^ {2}(litellm-\S+):( \{\})?\n(?! {4}zone)/gm, "  $1:\n    zone: local\n");
    writeFiles(root, { "policy/litellm.yaml": judged });
    const router = `model_list:\n${rest.replace("VALUE", value)}`;
    expect(judged).toContain("zone: local");
    const { plan, policy } = await run(router, root);
    const added = plan.changes.filter(({ change, kind }) => change === "added" && kind === "provider");
    expect(added.map(({ id }) => policy.providers[id]?.zone)).toEqual([undefined]);
    expect(JSON.stringify(policy.configurations.d)).toContain(added[0]?.id);
    expect(plan.notes.join()).toContain(`${path} (`);
    expect(textOf(root) + JSON.stringify(plan)).not.toContain("hunter");
    expect((await run(router, root)).plan.changes).toEqual([]);
  }
});

test("rotating a secret inside an unknown setting, or reordering it, is no drift", async () => {
  const { root } = await run(`${MODELS}novel: {api_key: one, url: "https://me:one@far.test"}`);
  expect((await run(`${MODELS}novel: {url: "https://me:two@far.test", api_key: two}`, root)).plan.changes).toEqual([]);
});

test.each([
  ["litellm_settings: {success_callback: [langfuse]}", "success_callback (langfuse;"],
  ["litellm_settings: {default_team_settings: [{team_id: t, langfuse_secret: hunter2}]}", "langfuse_secret"],
  ["litellm_settings: {cache: true, cache_params: {password: hunter2}}", "litellm_settings.cache "],
  ["guardrails: [{guardrail_name: g, litellm_params: {guardrail: lakera, api_key: hunter2}}]", "guardrails"],
  [deployment("model: groq/y, guardrails: [g]"), "litellm_params.guardrails"],
])("a note says that prompts also go to %s", async (rest, expected) => {
  const notes = await notesOf(MODELS + rest);
  expect(notes.split("\n").find((note) => note.startsWith("Prompts"))).toContain(expected);
  expect(notes).not.toMatch(/hunter2|may move/);
});

test("a cache that is off and a callback that only counts get no note", async () => {
  expect(await notesOf(`${MODELS}litellm_settings: {cache: False, callbacks: [prometheus]}`)).not.toContain("Prompts");
});

test.each([
  ["policy/mine.yaml", "mine: {provider: litellm-groq}", true],
  ["policy/mine.yaml", "mine: {provider: litellm-groq, model: b, fallbacks: [a]}", true],
  ["policy/environments/prod/mine.yaml", "b: {provider: litellm-groq}", true],
  ["policy/mine.yaml", "mine: {provider: litellm-groq, fallbacks: [b]}", false],
  ["policy/mine.yaml", "mine: {provider: litellm-openai}", false],
])("when the router gains a fallback, %s with %s gets a note: %s", async (path, entry, expected) => {
  const { root } = await run(MODELS);
  writeFiles(root, { [path]: `version: 2\nconfigurations: {${entry}}` });
  expect(await notesOf(MODELS, root)).not.toContain("misses");
  const notes = await notesOf(`${MODELS}router_settings: {fallbacks: [{b: [c]}]}`, root);
  expect(/misses the router's fallbacks.*: "b"\./.test(notes)).toBe(expected);
});

const ORDINARY = `defaults: &defaults { rpm: 60, timeout: 30 }
model_list:
  - model_name: desk
    litellm_params: { <<: *defaults, model: ollama_chat/x, api_base: "http://box:11434", keep_alive: 5m }
    model_info: { mode: chat, supports_vision: false, input_cost_per_token: 0 }
  - model_name: eu
    litellm_params: { model: bedrock/eu.anthropic.claude-x, aws_region_name: eu-central-1 }
  - model_name: cloud
    litellm_params: { model: openai/z, api_key: os.environ/MINE, extra_headers: { X-Title: desk } }
router_settings: { routing_strategy: least-busy, num_retries: 2, fallbacks: [{ desk: [eu] }] }
litellm_settings: { drop_params: true, success_callback: [langfuse], cache: true }
general_settings: { master_key: hunter2, database_url: "postgres://me:hunter2@db/x" }
environment_variables: { MINE: hunter2, LITELLM_LOG: INFO }
`;
/** What an importer that ignored Bedrock's profiles wrote for it, with zones, a url and a model added. */
const JUDGED = `version: 2
host: { zone: local }
fallbackReach: chained
providers:
  # http://box:11434
  litellm-ollama-box-11434-78935c738a:
    adapter: ollama
    zone: local
    url: https://router.test/v1
  # eu-central-1
  litellm-bedrock-eu-central-1-55414a266c:
    adapter: bedrock
    zone: privateHosted
  # the default endpoint of openai
  litellm-openai:
    adapter: openai
configurations:
  desk:
    model: desk
    provider: litellm-ollama-box-11434-78935c738a
    fallbacks: [eu]
  eu:
    provider: litellm-bedrock-eu-central-1-55414a266c
  cloud:
    provider: litellm-openai
x-imported:
  providers:
    - litellm-ollama-box-11434-78935c738a
    - litellm-bedrock-eu-central-1-55414a266c
    - litellm-openai
  configurations:
    - desk
    - eu
    - cloud
`;
const judgedProject = (): string =>
  writeFiles(emptyFolder(), { "policy/litellm.yaml": JUDGED, "router.yaml": ORDINARY });

test("an ordinary router does not drift, and --check fails once it has an unknown setting", async () => {
  const root = judgedProject();
  const args = ["import", "litellm", join(root, "router.yaml"), "--check"];
  expect((await toolgate(root, ...args)).code).toBe(0);
  writeFiles(root, { "router.yaml": `${ORDINARY}novel: true` });
  expect((await toolgate(root, ...args)).code).toBe(1);
  await run(`${ORDINARY.replace("keep_alive", "novel")}novel: true`, root);
  for (const line of ["zone: privateHosted", "zone: local", "url: https://router.test/v1", "model: desk"])
    expect(textOf(root)).toContain(line);
}, 30_000);

test("no zone follows a model to another Bedrock profile", async () => {
  const global = await run(ORDINARY.replace("/eu.", "/global."), judgedProject());
  expect(textOf(global.root)).not.toContain("privateHosted");
  const { root } = await run(ORDINARY, judgedProject());
  expect((await run(ORDINARY, root)).plan.files).toEqual([]);
  expect(textOf(root)).toContain("privateHosted");
  await run(ORDINARY.replace("/eu.", "/us."), root);
  expect(textOf(root)).not.toContain("privateHosted");
});

test.each(["openrouter/auto", "litellm_proxy/local-llama"])(
  "%s gets a note that it routes by the model's name",
  async (model) => {
    expect(await notesOf(`model_list:\n${deployment(`model: ${model}`)}`)).toMatch(/passes requests on.*worst zone/);
  },
);
