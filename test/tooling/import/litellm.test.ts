import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder, toolgate, writeFiles } from "../../support/project.ts";
import { MODELS, reach, run, textOf } from "./litellm-support.ts";

test.each([
  [
    "kinds mix in a cycle",
    "router_settings: {fallbacks: [{a: [b]}], context_window_fallbacks: [{b: [c, a]}]}",
    "groq ollama openai",
  ],
  [
    "defaults apply at a later hop",
    "litellm_settings: {fallbacks: [{a: [b]}], default_fallbacks: [c]}",
    "groq ollama openai",
  ],
  ["an empty rule opts out", "litellm_settings: {fallbacks: [{a: []}], default_fallbacks: [c]}", "ollama"],
  ["a target may be an id or a model", "router_settings: {fallbacks: [{a: [b-1, openai/z]}]}", "groq ollama openai"],
  ["an unknown target has a provider", "router_settings: {fallbacks: [{a: [typo]}]}", "? ollama"],
  [
    "a target with any address of its own is unknown",
    "router_settings: {fallbacks: [{a: [{model: b, base_url: far.test}]}]}",
    "? ollama",
  ],
  [
    "a pattern's rule does not replace the defaults",
    '  - { model_name: "m/*", litellm_params: { model: "mistral/*" } }\nrouter_settings: {fallbacks: [{a: ["m/*"]}, {"m/*": [a]}], default_fallbacks: [c]}',
    "mistral ollama openai",
  ],
  [
    "an Ollama pattern serves cloud models too",
    '  - { model_name: "o/*", litellm_params: { model: "ollama/*" } }\nrouter_settings: {fallbacks: [{a: [o/big-cloud]}]}',
    "ollama ollama_cloud",
  ],
  ["an alias hides a group", "router_settings: {model_group_alias: {a: c}}", "openai"],
  ["any deployment may serve", "  - { model_name: a, litellm_params: { model: gpt-4o } }", "ollama openai"],
  [
    "brackets may close at column 1",
    'router_settings:\n  retry_policy:\n    y: {"z": 1, # it\'s }\n}\n  fallbacks: [\n{a: [b]}\n]',
    "groq ollama",
  ],
])("%s", async (_, rest, expected) => {
  expect(reach((await run(`${MODELS}${rest}\n`)).policy, "a")).toBe(expected);
});

test("no secret is copied", async () => {
  const { root, plan } = await run(MODELS);
  expect(textOf(root) + JSON.stringify(plan)).not.toContain("hunter2");
  expect(textOf(root)).toContain("# http://box:11434\n");
});

test("a key beside a fallback's model is not taken for a name", async () => {
  const { root, plan } = await run(
    `${MODELS}  - { model_name: "openai/*", litellm_params: { model: "openai/*" } }\nrouter_settings: {fallbacks: [{model: b, api_key: hunter2}]}\n`,
  );
  expect(textOf(root) + JSON.stringify(plan)).not.toContain("hunter2");
});

test("the router's default address and the file's own region count", async () => {
  const more =
    "  - { model_name: d, litellm_params: { model: bedrock/x } }\nenvironment_variables: {AWS_REGION_NAME: eu-central-1}\n";
  const { root } = await run(
    `${MODELS}${more}router_settings: {default_litellm_params: {api_base: "https://far.test"}}\n`,
  );
  for (const place of ["litellm-ollama-box", "litellm-ollama-far.test", "eu-central-1"])
    expect(textOf(root)).toContain(place);
});

test("a re-run keeps what people wrote, but no zone follows an endpoint that moved", async () => {
  const { root } = await run(MODELS);
  const edited = textOf(root)
    .replace("adapter: ollama", "adapter: ollama\n    zone: local # our rack")
    .replace("\n  a:\n", "\n  mine: { provider: litellm-groq }\n  a:\n    allowedGroups: [content]\n");
  writeFiles(root, { "policy/litellm.yaml": edited });
  expect((await run(MODELS, root)).plan.files).toEqual([]);
  const { policy } = await run(`${MODELS}router_settings: {fallbacks: [{a: [b]}]}`, root);
  expect(policy.configurations).toMatchObject({ mine: {}, a: { allowedGroups: ["content"], fallbacks: ["b"] } });
  expect(textOf(root)).toContain("zone: local # our rack");
  await run(MODELS.replace("box", "elsewhere"), root);
  expect(textOf(root)).not.toContain("zone: local");
});

test("another file's configuration is not taken for the router's", async () => {
  const theirs =
    "version: 2\nfallbackReach: chained\nproviders: {p: {zone: local}}\nconfigurations: {c: {provider: p}}";
  const root = writeFiles(emptyFolder(), {
    "policy/p.yaml": theirs,
    "more.yaml": "router_settings: {fallbacks: [{a: [c]}]}",
  });
  const { policy } = await run(`${MODELS}include: [more.yaml]`, root);
  expect(policy.configurations.a?.fallbacks).toEqual(["litellm/c"]);
  expect(policy.fallbackReach).toBeUndefined();
});

test.each([
  ["fallbackReach: direct", /fallbackReach: direct/],
  ["callers: {bot: {configurations: [gone]}}", /has errors/],
])("nothing is written beside %s", async (line, message) => {
  await expect(run(MODELS, writeFiles(emptyFolder(), { "policy/p.yaml": `version: 2\n${line}` }))).rejects.toThrow(
    message,
  );
});

test("--check writes nothing, and an import into an empty folder passes check", async () => {
  const root = writeFiles(emptyFolder(), { "router.yaml": MODELS });
  const args = ["import", "litellm", join(root, "router.yaml")];
  expect((await toolgate(root, ...args, "--check")).code).toBe(1);
  expect(existsSync(join(root, "policy"))).toBe(false);
  expect((await toolgate(root, ...args, "--format", "json")).json().written).toContain("policy/litellm.yaml");
  expect((await toolgate(root, "check")).code).toBe(0);
}, 30_000);
