import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadProject } from "../../../tooling/compile/project.ts";
import { BIN, exec, folderWith, toolgate } from "../../support/project.ts";
import { serveFolder } from "../../support/serve.ts";

const GOOD = 'export default { tools: { a: { group: "g" } } };';
const projectWith = (catalog, files = {}) =>
  folderWith({
    "catalog/index.ts": catalog,
    "policy/p.yaml": "version: 2\nproviders: { p: { zone: local } }\nconfigurations: { c: { provider: p } }",
    "policy/tests/t.yaml": "version: 2\nexamples: { broken: { configuration: c, tool: a, expect: denied } }",
    ...files,
  });

describe.each([
  ["process.exit(0);", "exited with code 0"],
  ["await new Promise(() => {});", "awaits something that never happens"],
])("a catalog with `%s`", (code, message) => {
  it.each(["check", "build", "test", "matrix", "dev --port 0", "serve --port 0", "mcp c s -- node"])(
    "fails `%s` with a diagnostic",
    async (command) => {
      const { code: exitCode, stdout, stderr } = await toolgate(projectWith(code + GOOD), ...command.split(" "));
      expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining(message)]);
    },
  );
});

it.each([
  "setInterval(() => {}, 100);",
  "setTimeout(() => process.exit(0), 60_000);",
  'process.on("exit", () => { process.exitCode = 0; });',
  'console.log("said"); process.stdout.write("said");',
])("a catalog with `%s` changes neither a command's result nor its exit code", async (code) => {
  const { code: exitCode, json } = await toolgate(projectWith(code + GOOD), "test", "--format", "json");
  expect([exitCode, json().passed]).toEqual([1, false]);
});

it("all that a catalog prints reaches standard error", async () => {
  const root = projectWith(`for (const word of ["one", "two", "three"]) console.log(word);${GOOD}`);
  expect((await exec(process.execPath, [BIN, "-C", root, "check"])).stderr).toBe("one\ntwo\nthree\n");
});

it("a catalog that leaves a timer open is served", async () => {
  const { send } = await serveFolder(projectWith(`setInterval(() => {}, 100);${GOOD}`));
  expect((await send("/healthz")).status).toBe(200);
});

it.each(["for (;;);", "await new Promise(() => setInterval(() => {}, 100));"])(
  "a catalog with `%s` is given up",
  async (code) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const loading = loadProject(projectWith(code + GOOD));
    vi.runAllTimers();
    expect((await loading).diagnostics).toMatchObject([{ message: expect.stringContaining("did not finish") }]);
  },
);

it.each([
  'export default { tools: new Map([["a", { group: "g" }]]) };',
  'export default { tools: [{ group: "g" }] };',
  "export default { tools: Promise.resolve({}) };",
  'export default { tools: Object.create({ a: { group: "g" } }) };',
  'export default { tools: {}, groups: new Map([["g", { labels: ["l"] }]]) };',
  'export default { tools: {}, groups: { g: Promise.resolve({ labels: ["l"] }) } };',
  'export default { tools: { a: { group: "g", destinations: new Map() } } };',
  'export default { tools: { a: { group: "g", description() {} } } };',
  'export default { get tools() { throw new Error("no"); } };',
  `Promise.reject(new Error("no"));${GOOD}`,
  "throw null;",
])("`%s` is an invalid catalog", async (catalog) => {
  const { code, json } = await toolgate(projectWith(catalog), "check", "--format", "json");
  expect([code, json().diagnostics]).toMatchObject([1, [{ code: "invalid-catalog" }]]);
});

it.each([
  'import * as tools from "./tools.ts"; export default { tools };',
  'import * as tools from "./tools.mjs"; export default { tools };',
  'export default Promise.resolve({ tools: { a: { group: "g" } } });',
])("`%s` has its tool", async (catalog) => {
  const tools = 'export const a = { group: "g" };';
  const { project } = await loadProject(
    projectWith(catalog, { "catalog/tools.ts": tools, "catalog/tools.mjs": tools }),
  );
  expect([...project.catalog.tools.keys()]).toEqual(["a"]);
});
