import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, expect } from "vitest";
import { EMPTY_CATALOG } from "../../tooling/compile/catalog.ts";
import { collector, hasErrors } from "../../tooling/compile/diagnostic.ts";
import { readPolicy } from "../../tooling/compile/policy.ts";
import { assemble } from "../../tooling/compile/project.ts";
import { settingAdditions } from "../../tooling/compile/version-1.ts";
import { rewriteFile } from "../../tooling/migrate/rewrite.ts";

export const BIN = resolve("dist/tooling/cli/main.js");
export const readCase = (name) => JSON.parse(readFileSync(`test/cases/${name}`, "utf8"));
const { groups, tools } = readCase("reference-catalog.json");
/** The reference tools, as tools that only read. */
export const referenceCatalog = {
  groups: Object.fromEntries(Object.entries(groups).map(([name, group]) => [name, { ...group, sideEffects: false }])),
  tools,
};
export const hashOf = (key) => `sha256:${createHash("sha256").update(key).digest("hex")}`;

/** For tests of what a ceiling alone does: a withheld result is only taken out, and outside content holds no call. */
export const LENIENT = { onWithheld: "remove", afterOutsideContent: "allow" };

/** A policy at version 1, as `toolgate migrate` rewrites it. */
export function migrated(text) {
  const [source, ignore] = [{ path: "policy/p.yaml", text }, () => {}];
  const policy = readPolicy([source], ignore);
  return rewriteFile(source, policy.documents, settingAdditions(policy, []), (...fault) => expect.fail(fault[2])).after
    .text;
}

/** Runs the real compiler on YAML text, or on an object, without touching the disk. */
export function tryCompile(policy, catalog = referenceCatalog) {
  const { report, diagnostics } = collector();
  const text = typeof policy === "string" ? policy : JSON.stringify({ version: 2, ...policy }, null, 1);
  const loaded = {
    ...EMPTY_CATALOG,
    whole: true,
    groups: new Map(Object.entries(catalog.groups ?? {})),
    tools: new Map(Object.entries(catalog.tools)),
  };
  const project = assemble(readPolicy([{ path: "policy/p.yaml", text }], report), loaded, null, report);
  return { project, diagnostics: diagnostics() };
}

export function projectOf(policy, catalog?) {
  const { project, diagnostics } = tryCompile(policy, catalog);
  if (hasErrors(diagnostics)) throw new Error(JSON.stringify(diagnostics, null, 1));
  return project;
}

export const compiledOf = (policy, catalog?) => JSON.parse(JSON.stringify(projectOf(policy, catalog).indexed.compiled));

const scratch = mkdtempSync(join(tmpdir(), "toolgate-test-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export const catalogFile = (catalog) => `export default ${JSON.stringify(catalog, null, 1)};\n`;
export const emptyFolder = () => mkdtempSync(join(scratch, "p-"));

/** A project on disk. It has the reference catalog unless `files` has another. */
export const folderWith = (files) =>
  writeFiles(emptyFolder(), { "catalog/index.ts": catalogFile(referenceCatalog), ...files });

export function exec(file, args, options = {}) {
  return new Promise((done) => {
    execFile(file, args, { maxBuffer: 1 << 26, ...options }, (error, stdout, stderr) =>
      done({ code: error ? error.code : 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}

/** Runs the built command line. */
export const toolgate = (root, ...args) => exec(process.execPath, [BIN, "-C", root, ...args]);
