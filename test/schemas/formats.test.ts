import { describe, expect, it } from "vitest";
import { indexPolicy } from "../../functions/gate/policy.ts";
import { loadProject } from "../../tooling/compile/project.ts";
import { inNode } from "../support/in-node.ts";
import { readCase } from "../support/project.ts";

const fromSource = await loadProject("test/cases/format-1");

it.each([
  ["a compiled policy", readCase("format-1/compiled.json")],
  ["a policy and a catalog", fromSource.project?.indexed.compiled],
])("%s of format 1 still means the same", async (_, compiled) => {
  const { post } = inNode(compiled);
  const listing = async (configuration, admin) => (await post("/v1/tools", { configuration, user: { admin } })).json;
  expect(await listing("desk", true)).toMatchObject({ tools: ["customer", "env", "issue", "logs"], observed: [] });
  expect(await listing("desk", false)).toMatchObject({ tools: ["customer", "issue", "logs"], observed: [] });
  expect(await listing("cloud", true)).toMatchObject({ tools: ["issue"], observed: [] });
  expect(await listing("trial", true)).toMatchObject({ tools: ["customer", "logs"], observed: ["customer", "logs"] });
  expect((await post("/mcp/desk/github", { jsonrpc: "2.0", id: 1, method: "ping" })).text).toContain(
    "no secret GITHUB_AUTH",
  );
});

it("a project that uses no later key still compiles to the same bytes", () => {
  expect(JSON.stringify(fromSource.project.indexed.compiled)).toBe(JSON.stringify(readCase("format-1/compiled.json")));
});

const second = await loadProject("test/cases/format-2");

it("a project of format 2 still compiles to the same bytes, without a diagnostic", () => {
  expect(second.diagnostics).toEqual([]);
  expect(JSON.stringify(second.project.indexed.compiled)).toBe(JSON.stringify(readCase("format-2/compiled.json")));
});

describe("a compiled policy of format 2", () => {
  const compiled = readCase("format-2/compiled.json");
  const { post } = inNode(compiled);
  const partner = { user: { roles: ["partner"] } };
  const said = { role: "user", content: "Look at https://a.example/page" };
  const inbox = [
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "read_inbox" } }] },
    { role: "tool", tool_call_id: "1", content: "Hello" },
  ];
  const afterInbox = { messages: [said, ...inbox] };

  it.each([
    ["desk", "mcp__fs__read_file", { path: "/srv/docs/a" }, {}, "none"],
    ["desk", "read_file", { path: "/srv/docs/.env" }, {}, "deniedByRule"],
    ["desk", "read_file", { path: "/etc/a" }, partner, "none"],
    ["spare", "read_file", { path: "/etc/a" }, {}, "none"],
    ["cloud", "read_file", {}, {}, "trustZone"],
    ["cloud", "read_inbox", {}, {}, "notApproved"],
    ["desk", "pay", { amount: 5 }, {}, "requiresRole"],
    ["desk", "pay", { amount: 5 }, partner, "none"],
    ["desk", "pay", { amount: 101 }, partner, "needsApproval"],
    ["desk", "pay", { amount: -1 }, partner, "needsApproval"],
    ["desk", "pay", { amount: 5, currency: "USD" }, partner, "needsApproval"],
    ["batch", "pay", { amount: 5 }, partner, "needsApproval"],
    ["spare", "pay", { amount: 5 }, { ...partner, ...afterInbox }, "afterOutsideContent observed"],
    ["desk", "shell", { command: "git log" }, partner, "none"],
    ["desk", "shell", { command: "rm a" }, partner, "deniedByRule"],
    ["desk", "shell", { command: "git log" }, { ...partner, ...afterInbox }, "afterOutsideContent"],
    ["desk", "edit_file", {}, afterInbox, "none"],
    ["desk", "send_mail", { to: "a@firm.example", channel: "general" }, afterInbox, "none"],
    ["desk", "send_mail", { to: "a@firm.example", channel: "press" }, afterInbox, "needsApproval"],
    ["desk", "send_mail", { to: "a@other.example" }, {}, "needsApproval"],
    ["desk", "fetch_page", { url: "https://wiki.firm.example/a" }, afterInbox, "none"],
    ["desk", "fetch_page", { url: "https://a.example/page" }, afterInbox, "deniedByRule observed"],
  ])("still decides the same in %s: %s with %j (%#)", async (configuration, tool, input, more, expected) => {
    const call = { configuration, tool, arguments: input, format: "openai-chat", messages: [said], ...more };
    const { allowed, reason, observedOnly } = (await post("/v1/decide", call)).json;
    expect([`${reason}${observedOnly ? " observed" : ""}`, allowed]).toEqual([
      expected,
      /none|observed/.test(expected),
    ]);
  });

  it("still opens with all that results and the model proxy need", () => {
    const { tools, configurations, providers } = indexPolicy(compiled);
    expect(["read_file", "edit_file"].map((name) => tools.get(name).verbatim)).toEqual([true, false]);
    expect(configurations.get("cloud").onWithheld).toBe("remove");
    expect(configurations.get("desk")).toMatchObject({
      zone: "local",
      model: "llama3.3:70b",
      fallbacks: ["spare", "batch"],
      guardedFallbacks: ["cloud"],
      passFields: ["chat_template_kwargs"],
      passTypes: new Set(["video_frames"]),
      onWithheld: "refuse",
    });
    expect(Array.from(providers.values(), ({ upstream }) => upstream)).toEqual([
      {
        url: "https://models.example.com/v1?api-version=2025-04-01",
        headers: [{ name: "authorization", secret: "AWAY_AUTH" }],
        timeout: 300,
        apis: ["openai-chat", "openai-responses", "anthropic"],
      },
      { url: "http://gpu.firm.example:11434/v1", headers: [], timeout: 600, apis: ["openai-chat", "embeddings"] },
    ]);
  });
});

it("the package exports only what it promises to keep", async () => {
  const exported = async (entry) => Object.keys(await import(/* @vite-ignore */ `toolgate${entry}`)).sort();
  expect(await exported("")).toEqual(["ToolgateError", "createGate", "defineCatalog"]);
  expect([await exported("/worker"), await exported("/client")]).toEqual([["createWorker"], ["createClient"]]);
});
