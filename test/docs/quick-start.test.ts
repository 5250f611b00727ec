import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder, toolgate, writeFiles } from "../support/project.ts";

test("the quick start's policy checks cleanly in a new repository, and passes its tests", async () => {
  const [, indented] = readFileSync("docs/quick-start.md", "utf8").match(/^ {3}```yaml\n(.*?)^ {3}```$/ms);
  const root = emptyFolder();
  await toolgate(".", "init", root);
  const { hash } = (await toolgate(root, "key", "--format", "json")).json();
  writeFiles(root, { "policy/policy.yaml": indented.replace(/^ {3}/gm, "").replace("sha256:…", hash) });

  expect((await toolgate(root, "check", "--format", "json")).json()).toEqual({ diagnostics: [] });
  expect(await toolgate(root, "test")).toMatchObject({ code: 0, stdout: expect.stringContaining("3 hold, 0 broken") });
});

test("its rule keeps a secret file from every tool of the real file server that takes a path", async () => {
  const [, rules] = readFileSync("docs/quick-start.md", "utf8").match(/^```yaml\n(.*?)^```$/ms);
  const root = emptyFolder();
  await toolgate(".", "init", root);
  const server = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  await toolgate(root, "import", "mcp", "files", "--", process.execPath, server, root);

  const [open, closed] = ["/srv/docs/prices.md", "/srv/docs/.env"];
  const call = (tool, given, expect) => ({ configuration: "desk", tool: `files__${tool}`, arguments: given, expect });
  const examples = [
    ...["read_file", "read_text_file", "read_media_file", "edit_file"].flatMap((tool) => [
      call(tool, { path: open }, "allowed"),
      call(tool, { path: closed }, "denied"),
    ]),
    call("read_multiple_files", { paths: [open] }, "allowed"),
    call("read_multiple_files", { paths: [open, closed] }, "denied"),
    call("move_file", { source: closed, destination: open }, "denied"),
    call("list_directory", { path: "/srv/docs" }, "allowed"),
    call("list_allowed_directories", {}, "allowed"),
  ];
  const tests = { version: 2, examples: Object.fromEntries(examples.map((example, at) => [`call ${at}`, example])) };
  writeFiles(root, { "policy/rules.yaml": rules, "policy/tests/promises.yaml": JSON.stringify(tests) });

  const { diagnostics } = (await toolgate(root, "check", "--format", "json")).json();
  expect(diagnostics).toMatchObject([{ severity: "note", code: "unstated-side-effects", file: "catalog/files.ts" }]);
  expect(await toolgate(root, "test")).toMatchObject({ code: 0, stdout: expect.stringContaining("13 hold, 0 broken") });
});
