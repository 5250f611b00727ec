import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { loadProject } from "../../../tooling/compile/project.ts";
import { folderWith, toolgate } from "../../support/project.ts";

function projectWithLink(path, target, files = {}) {
  const root = folderWith({ "policy/p.yaml": "version: 2", ...files });
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
  return root;
}

it.each([
  ["policy/rules", "gone", "check"],
  ["policy/rules", "rules", "build"],
  ["policy/deep/rules.yaml", "gone.yaml", "check"],
  ["policy/device.yaml", "/dev/null", "check"],
  ["policy/tests", "gone", "test"],
  ["policy/tests", "p.yaml", "test"],
  ["policy/tests/shared", "gone", "test"],
  ["policy/environments", "gone", "check --all-envs"],
  ["policy/environments/prod", "gone", "check --all-envs"],
  ["policy/environments/prod", "gone", "build --env prod"],
  ["policy/environments/prod/rules", "gone", "test --all-envs"],
])("%s as a link to %s fails `%s`", async (path, target, command) => {
  const { code, json } = await toolgate(projectWithLink(path, target), ...command.split(" "), "--format", "json");
  expect([code, json().diagnostics]).toMatchObject([1, [{ code: "unreadable-file", file: path }]]);
});

it.each(["policy/.#p.yaml", "policy/.#notes", "policy/environments/.#prod", "catalog/.#index.ts", "catalog/unused.ts"])(
  "the broken link %s is passed over",
  async (path) => {
    expect((await toolgate(projectWithLink(path, "ann@desk.123"), "check", "--strict", "--all-envs")).code).toBe(0);
  },
);

it("a link to a folder is followed", async () => {
  const root = projectWithLink("policy/rules", "../shared", { "shared/r.yaml": "version: 2\nlgo: all" });
  expect((await toolgate(root, "check")).stdout).toContain("policy/rules/r.yaml:2");
});

it("refuses each file that could be taken for policy and is not read, and of no other", async () => {
  const ignored = [
    "deep/rules.toml",
    "environments/prod.json",
    "environments/prod/rules.yaml.txt",
    "rules.json",
    "rules.ymal",
    "tests/promises.json",
  ];
  const harmless = ["README.md", "CODEOWNERS", "notes.txt", ".gitkeep", ".git/config", "p.yaml~", "p.yaml.orig"];
  const files = Object.fromEntries([...ignored, ...harmless].map((name) => [`policy/${name}`, '{"version": 1}']));
  const { project, diagnostics } = await loadProject(folderWith({ "policy/p.yaml": "version: 2", ...files }));
  expect(project).toBeUndefined();
  expect(diagnostics).toMatchObject(
    ignored.map((name) => ({ severity: "error", code: "ignored-file", file: `policy/${name}` })),
  );
});

it("only notes a script or a table under policy/, so that check --strict passes", async () => {
  const others = ["Makefile", "generate.sh", "p.yaml.tmpl", "tests/users.csv"];
  const files = Object.fromEntries(others.map((name) => [`policy/${name}`, "text"]));
  const root = folderWith({ "policy/p.yaml": "version: 2", ...files });
  const { diagnostics } = await loadProject(root);
  expect(diagnostics).toHaveLength(others.length);
  for (const name of others)
    expect(diagnostics).toContainEqual(
      expect.objectContaining({ severity: "note", code: "other-file", file: `policy/${name}` }),
    );
  expect((await toolgate(root, "check", "--strict")).code).toBe(0);
});
