import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { emptyFolder, toolgate, writeFiles } from "../../support/project.ts";

it("makes a repository that passes check and test, and overwrites nothing", async () => {
  const root = writeFiles(emptyFolder(), { "README.md": "ours" });
  const { created, kept, dependency } = (await toolgate(".", "init", root, "--format", "json")).json();
  const read = (path) => readFileSync(join(root, path), "utf8");
  expect([kept, read("README.md"), dependency]).toEqual([["README.md"], "ours", `file:${process.cwd()}`]);
  expect(created).toEqual(
    expect.arrayContaining([".gitignore", ".github/CODEOWNERS", "wrangler.toml", "functions/worker.ts"]),
  );
  expect((await toolgate(root, "check", "--strict")).code).toBe(0);
  expect((await toolgate(root, "test")).stdout).toContain("3 hold, 0 broken");
  // This repository reviews and deploys its own policy with the same workflows.
  for (const path of [".github/workflows/policy.yml", ".github/workflows/deploy.yml"])
    expect(read(path)).toBe(readFileSync(path, "utf8"));
});
