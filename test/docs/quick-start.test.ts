import { readFileSync } from "node:fs";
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
