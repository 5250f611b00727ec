import { expect, it } from "vitest";
import { createGate } from "../../../functions/index.ts";
import { compiledOf, LENIENT, tryCompile } from "../../support/project.ts";

it.each([
  ["\n    # allowedTools: [get_env]", ["empty-skill"]],
  [" ~", ["empty-skill"]],
  [" {}", []],
  [" { allowedTools: [] }", []],
])("a skill written as %j gives %j", (entry, codes) => {
  expect(tryCompile(`version: 2\nskills:\n  triage:${entry}\n`).diagnostics.map(({ code }) => code)).toEqual(codes);
});

const tool = (dataClass, ...labels) => ({ group: "g", dataClass, labels });
const tools = {
  ...Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`hr${index}`, tool("publicContent", "personal")])),
  open: tool("publicContent"),
  secret: tool("secretAdjacent"),
  neverApproved: tool("secretAdjacent", "other"),
};

it.each([
  [26, {}, {}],
  [26, { enforcement: "observe" }, {}],
  [1, { host: { zone: "local" } }, {}],
  [2, { skills: { s: { allowedTools: ["hr1", "open", "secret", "neverApproved"] } } }, { skills: ["s"] }],
])("lowered-ceiling counts the %i tools that the gate stops offering (%#)", (cost, settings, fields) => {
  const policy = (fallbacks) => ({
    ...LENIENT,
    providers: { home: { zone: "local", approvedFor: ["personal"] }, away: { zone: "externalGlobal" } },
    configurations: { cloud: { provider: "away" }, desk: { provider: "home", fallbacks, ...fields } },
    ...settings,
  });
  const allowed = (fallbacks) => {
    const gate = createGate(compiledOf({ ...policy(fallbacks), enforcement: "enforce" }, { tools }));
    return Object.keys(tools).filter((tool) => gate.decide({ configuration: "desk", tool }).allowed).length;
  };
  expect(allowed([]) - allowed(["cloud"])).toBe(cost);
  const { diagnostics } = tryCompile(policy(["cloud"]), { tools });
  expect(diagnostics.find(({ code }) => code === "lowered-ceiling").message).toContain(`costs it ${cost} tool`);
});

it.each([
  [{ zone: "local" }, ["host-not-approved"]],
  [{ zone: "local", approvedFor: ["personal"] }, []],
  [undefined, []],
])("a provider's approval beside the host %j gives %j", (host, codes) => {
  const providers = { home: { zone: "local", approvedFor: ["personal"] } };
  expect(tryCompile({ host, providers }, { tools }).diagnostics.map(({ code }) => code)).toEqual(codes);
});

it.each([
  [undefined, []],
  [{ crm: { url: "https://crm.example/mcp" } }, ["unknown-name"]],
])("a tool's server that is not among the servers %j gives %j", (servers, codes) => {
  const catalog = { tools: { read: { group: "g", mcp: { server: "files" } } } };
  expect(tryCompile({ servers }, catalog).diagnostics.map(({ code }) => code)).toEqual(codes);
});
