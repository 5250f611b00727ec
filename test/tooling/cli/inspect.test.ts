import { expect, it } from "vitest";
import { loadProject } from "../../../tooling/compile/project.ts";
import { catalogFile, folderWith, hashOf, toolgate, writeFiles } from "../../support/project.ts";
import { onWorkerd } from "../../support/workerd.ts";

const POLICY = `version: 2
enforcement: enforce
providers:
  ollama: { zone: local }
  openai: { zone: externalGlobal }
groups:
  system: { enabled: false }
configurations:
  cloud: { provider: openai }
  desk: { provider: ollama, fallbacks: [cloud], allowedGroups: [content] }
callers:
  ops: { keys: { a: "${hashOf("ops")}" }, configurations: [], operator: true }
  bot: { keys: { a: "${hashOf("bot")}" }, configurations: "*" }
`;

it("explain shows every failing condition, the path, and edits for all of them", async () => {
  const root = folderWith({ "policy/p.yaml": POLICY });
  const { conditions, route, edits } = (
    await toolgate(root, "explain", "desk", "get_env", "--admin", "--format", "json")
  ).json();
  expect(conditions.filter(({ holds }) => !holds).map(({ name }) => name)).toEqual(["enabled", "groups", "ceiling"]);
  expect(conditions.at(-2).lines.slice(1)).toEqual(["policy/p.yaml:10", "policy/p.yaml:9", "policy/p.yaml:5"]);
  expect([route.path, edits.map(({ line }) => line)]).toEqual([
    ["desk", "cloud"],
    [7, 10, 10],
  ]);
  expect(await toolgate(root, "explain", "dsk", "get_env")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "desk"?'),
  });
});

it("matrix keeps names as text in CSV and Markdown", async () => {
  const tools = {
    '=cmd|"a",b': { group: "content", dataClass: "publicContent", requiresAdmin: true, sideEffects: false },
  };
  const root = folderWith({ "policy/p.yaml": POLICY, "catalog/index.ts": catalogFile({ tools }) });
  const row = async (format) => (await toolgate(root, "matrix", "--format", format)).stdout.trim().split("\n").at(-1);
  expect(await row("csv")).toBe(`"'=cmd|""a"",b",content,publicContent,allowed (admin),allowed (admin)`);
  expect(await row("markdown")).toBe('| =cmd\\|"a",b | content | publicContent | allowed (admin) | allowed (admin) |');
});

it("status compares revisions and shows the emergency stop, to an operator only", async () => {
  const root = folderWith({ "policy/p.yaml": POLICY });
  const { compiled } = (await loadProject(root)).project.indexed;
  const [calm, stopped] = await Promise.all([
    onWorkerd(compiled),
    onWorkerd(compiled, { bindings: { TOOLGATE_DISABLE: "tool:get_env,group:sytem" } }),
  ]);
  const status = ({ url }, key) => toolgate(root, "status", url, "--key", key);
  expect((await status(calm, "ops")).code).toBe(0);
  expect(await status(calm, "bot")).toMatchObject({ code: 1, stderr: expect.stringContaining("operator: true") });
  expect(await status(stopped, "ops")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("  tool:get_env\n  group:sytem  (matches nothing"),
  });
  writeFiles(root, { "policy/more.yaml": "version: 2\nlog: denied" });
  expect(await status(calm, "ops")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("but the working tree is"),
  });
});

it("check annotates the line at fault for GitHub", async () => {
  const { stdout } = await toolgate(
    folderWith({ "policy/a,b.yaml": "version: 2\nlog: 100%" }),
    "check",
    "--format",
    "github",
  );
  expect(stdout.split("\n")[0]).toBe(
    '::error file=policy/a%2Cb.yaml,line=2,col=6,endColumn=10,title=invalid-value::"log" cannot be "100%25".%0AWrite one of all, denied.',
  );
});
