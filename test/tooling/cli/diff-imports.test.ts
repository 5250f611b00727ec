import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { BIN, emptyFolder, exec, toolgate, writeFiles } from "../../support/project.ts";

const POLICY = `version: 2
enforcement: enforce
providers: { openai: { zone: externalGlobal } }
configurations: { cloud: { provider: openai } }
`;
const classIs = (dataClass) => `export const dataClass = "${dataClass}";\n`;
const [SECRET, PUBLIC] = [classIs("secretAdjacent"), classIs("publicContent")];
const manifest = (name, more = {}) => JSON.stringify({ name, type: "module", main: "index.js", ...more });
const packageAt = (folder, name, code, more?) => ({
  [`${folder}/package.json`]: manifest(name, more),
  [`${folder}/index.js`]: code,
});
const needs = (dependencies) => ({ "apps/gate/package.json": manifest("gate", { dependencies }) });

function link(top, links) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    rmSync(join(top, path), { force: true });
    symlinkSync(join(top, target), join(top, path), "junction");
  }
}

/** A committed repository whose catalog, in apps/gate, takes a class from `specifier`. */
async function repository(specifier, files, links = {}) {
  const top = writeFiles(emptyFolder(), {
    ".gitignore": "node_modules\nbuilt\n",
    "apps/gate/policy/p.yaml": POLICY,
    "apps/gate/catalog/index.ts": `import { dataClass } from "${specifier}";
export default { tools: { hr: { group: "people", dataClass } } };`,
    ...files,
  });
  link(top, links);
  const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"];
  for (const args of ["init -b main", "add .", "commit -m base"])
    await exec("git", [...identity, ...args.split(" ")], { cwd: top });
  return top;
}

async function diff(top, ...args) {
  const { code, json } = await toolgate(join(top, "apps/gate"), "diff", "--fail-on=widen", "--format=json", ...args);
  const { changes, other } = json();
  return { code, gained: changes.length > 0, other: other.map(({ kind, message }) => `${kind}: ${message}`) };
}
const SAME = { code: 0, gained: false, other: [] };
const LOWERED = { code: 1, gained: true, other: ["dataClass: hr is now publicContent, not secretAdjacent"] };
const unseen = (pattern) => ({ code: 1, other: expect.arrayContaining([expect.stringMatching(pattern)]) });

const CLASSES = packageAt("packages/classes", "@firm/classes", SECRET);
const HOISTED = { "node_modules/@firm/classes": "packages/classes" };
const RELAY = 'export * from "@firm/classes";';

it.each([
  ["installed at the top", "@firm/classes", {}, HOISTED],
  ["installed beside the catalog", "@firm/classes", {}, { "apps/gate/node_modules/@firm/classes": "packages/classes" }],
  [
    "behind another",
    "relay",
    packageAt("packages/relay", "relay", RELAY),
    { "node_modules/relay": "packages/relay", "packages/relay/node_modules/@firm/classes": "packages/classes" },
  ],
])("each side loads its own copy of a workspace package %s", async (_, specifier, files, links) => {
  const top = await repository(specifier, { ...CLASSES, ...files }, links);
  expect(await diff(top)).toEqual(SAME);
  writeFiles(top, { "packages/classes/index.js": PUBLIC });
  expect(await diff(top)).toEqual(LOWERED);
});

it.each([
  ["package.json", needs({ classes: "2.0.0" })],
  ["package-lock.json", { "package-lock.json": '{"changed":true}' }],
  ["pnpm-lock.yaml", { "pnpm-lock.yaml": "changed: true" }],
])("an installed package may have had another version if %s changed, and that widens", async (file, edits) => {
  const installed = packageAt("node_modules/classes", "classes", SECRET);
  const top = await repository("classes", { ...installed, ...needs({ classes: "1.0.0" }), "package-lock.json": "{}" });
  expect(await diff(top)).toEqual(SAME);
  writeFiles(top, { ...edits, "node_modules/classes/index.js": PUBLIC });
  expect(await diff(top)).toMatchObject(unseen(new RegExp(`^import: .* classes.*${file} has changed`)));
});

it("a dependency that the catalog does not import is no change", async () => {
  const top = await repository("@firm/classes", { ...CLASSES, ...needs({ other: "1.0.0" }) }, HOISTED);
  writeFiles(top, { ...needs({ other: "2.0.0" }), "package-lock.json": "{}" });
  expect(await diff(top)).toEqual(SAME);
});

it.each([
  [
    "a workspace package that is installed as a copy",
    "@firm/classes",
    {
      ...packageAt("node_modules/@firm/classes", "@firm/classes", SECRET),
      ...needs({ "@firm/classes": "file:../../packages/classes" }),
    },
    {},
    /^import: .*a copy/,
  ],
  [
    "a workspace package behind an installed one",
    "relay",
    packageAt("node_modules/relay", "relay", RELAY, { peerDependencies: { "@firm/classes": "*" } }),
    HOISTED,
    /^import: .*depends on @firm\/classes/,
  ],
  ["a link with an absolute target", "../shared/index.js", {}, { "apps/gate/shared": "packages/classes" }, /^import: /],
  [
    "a workspace package whose build is not committed",
    "@firm/classes",
    { "packages/classes/index.js": 'export * from "./built/index.js";', "packages/classes/built/index.js": SECRET },
    HOISTED,
    /^base: /,
  ],
])("says that it cannot load the base's copy of %s, and widens", async (_, specifier, files, links, pattern) => {
  expect(await diff(await repository(specifier, { ...CLASSES, ...files }, links))).toMatchObject(unseen(pattern));
});

it("does not take one folder of the base for another when a dependency is pointed elsewhere", async () => {
  const lax = packageAt("packages/lax", "@firm/classes", PUBLIC);
  const from = (folder) => needs({ "@firm/classes": `file:../../packages/${folder}` });
  const top = await repository("@firm/classes", { ...CLASSES, ...lax, ...from("classes") }, HOISTED);
  link(writeFiles(top, from("lax")), { "node_modules/@firm/classes": "packages/lax" });
  expect(await diff(top)).toMatchObject(unseen(/^import: /));
});

it("--base-dir says when that folder's packages lead to the working tree", async () => {
  const top = await repository("@firm/classes", CLASSES, HOISTED);
  const old = emptyFolder();
  cpSync(top, old, { recursive: true });
  writeFiles(top, { "packages/classes/index.js": PUBLIC });
  const against = ["--base-dir", join(old, "apps/gate")];
  expect(await diff(top, ...against)).toMatchObject(unseen(/^import: .*@firm\/classes/));
  link(old, HOISTED);
  expect(await diff(top, ...against)).toEqual(LOWERED);
});

it.each([
  ["apps/gate", "catalog/class.txt"],
  [".", "apps/gate/catalog/class.txt"],
])("run in %s, each side reads its own %s", async (folder, path) => {
  const reader = `import { readFileSync } from "node:fs"; export const dataClass = readFileSync("${path}", "utf8");`;
  const top = await repository("./read.ts", {
    "apps/gate/catalog/read.ts": reader,
    "apps/gate/catalog/class.txt": "secretAdjacent",
  });
  const copy = join(emptyFolder(), "copy");
  cpSync(top, copy, { recursive: true });
  const run = (...args) =>
    exec(process.execPath, [BIN, "-C", join(top, "apps/gate"), "diff", "--fail-on=widen", ...args], {
      cwd: join(top, folder),
    });
  expect(await run("--base=main")).toMatchObject({ code: 0, stdout: expect.stringContaining("No change") });
  writeFiles(top, { "apps/gate/catalog/class.txt": "publicContent" });
  for (const base of ["--base=main", `--base-dir=${join(copy, "apps/gate")}`])
    expect(await run(base)).toMatchObject({ code: 1, stdout: expect.stringContaining("hr") });
});
