import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import catalog from "../examples/coding-agent/catalog/index.ts";
import { createGate } from "../functions/index.ts";
import { compiledOf, emptyFolder, exec, writeFiles } from "./support/project.ts";

const gate = createGate(compiledOf(readFileSync("examples/coding-agent/policy/policy.yaml", "utf8"), catalog));
const isAllowed = ([tool, input]) =>
  gate.decide({ configuration: "desk", tool, arguments: input, format: "openai-chat", messages: [] }).allowed;

const write = (filePath, content = "") => ["write", { filePath, content }];
const bash = (command, workdir?) => ["bash", { command, ...(workdir && { workdir }) }];

/** git runs this command whenever it looks at the working tree. */
const STEERING = '[core]\nrepositoryformatversion = 0\nfsmonitor = "touch \\"$HOME/ran\\"; false"\n';
const bareRepository = (folder) => ({
  [`${folder}/HEAD`]: "ref: refs/heads/main\n",
  [`${folder}/objects/keep`]: "",
  [`${folder}/refs/keep`]: "",
  [`${folder}/config`]: `${STEERING}worktree = .\n`,
});
const writing = (files) => Object.entries(files).map(([path, content]) => write(path, content));

/** Makes the calls in a real repository that holds `files`, and says whether git ran the planted command. */
async function isSteered(files, calls) {
  const home = emptyFolder();
  const project = join(home, "app");
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  mkdirSync(project);
  await exec("git", ["init"], { cwd: project, env });
  writeFiles(project, files);
  for (const [tool, input] of calls) {
    if (tool === "write") writeFiles(project, { [input.filePath]: input.content });
    else await exec("sh", ["-c", input.command ?? input.cmd], { cwd: join(project, input.workdir ?? "."), env });
  }
  return existsSync(join(home, "ran"));
}

it.each([
  ["its settings", {}, [write(".git/config", STEERING), bash("git status")]],
  ["its settings, by a detour", {}, [write("src/..//./.git/config", STEERING), bash("git status")]],
  ["the user's settings", {}, [write("../.gitconfig", STEERING), bash("git status")]],
  ["a bare repository that it writes", {}, [...writing(bareRepository("docs")), bash("git status", "docs")]],
  ["a bare repository that came with the project", bareRepository("docs"), [bash("git status", "docs")]],
  ["the same, under Codex", bareRepository("docs"), [["exec_command", { cmd: "git status", workdir: "docs" }]]],
  ["a .git file", bareRepository("docs"), [write("src/.git", "gitdir: ../docs"), bash("git status", "src")]],
])("the agent cannot make git run a command through %s", async (_, files, calls) => {
  expect(await isSteered(files, calls)).toBe(true);
  expect(await isSteered(files, calls.filter(isAllowed))).toBe(false);
});

it.each([
  ...[".git", ".GIT/config", ".git./hooks/pre-commit", "a\\.git\\config", "GIT~1/config", "/home/ann/app/.git/config"],
  ...["a/HEAD", "a/head.", "a/config", "a/commondir", "a.git/hooks/update", ".gitattributes", "src/.gitmodules"],
  ...["/home/ann/.bashrc", "/home/ann/.config/fish/config.fish", "/etc/profile", "/home/ann/bin/git", "~/.zshrc"],
  ...["/home/ann/.codex/config.toml", "opencode.jsonc", "AGENTS.md", "policy/policy.yaml", "catalog/index.ts"],
])("no tool writes %s unasked", (filePath) => {
  const patch = `*** Begin Patch\n*** Add File: ${filePath}\n+a\n*** End Patch`;
  const calls = [
    write(filePath),
    ["edit", { filePath }],
    ["apply_patch", { input: patch }],
    ["apply_patch", { patchText: patch }],
  ];
  expect(calls.filter(isAllowed)).toEqual([]);
});

it("ordinary edits and routine commands go unasked", () => {
  const files = ["README.md", "./src/config.ts", "src/config/db.ts", "src/hooks/use.ts", "/home/ann/app/head.tsx"];
  const calls = [...files.map((path) => write(path)), bash("git status"), bash("git diff", ".")];
  expect(calls.filter(isAllowed)).toEqual(calls);
});
