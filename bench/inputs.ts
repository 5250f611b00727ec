/** The policies and payloads that the benchmarks share. All are generated, and the same on every run. */
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import type { CompiledPolicy } from "../schemas/compiled.ts";
import { DATA_CLASSES, ZONES } from "../schemas/vocabulary.ts";
import { replaceFile } from "../tooling/compile/output.ts";
import { loadProject } from "../tooling/compile/project.ts";

export const KEY = "bench";

const scratch = mkdtempSync(join(tmpdir(), "toolgate-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function folderWith(files: Record<string, string>): string {
  const root = mkdtempSync(join(scratch, "p-"));
  for (const [path, content] of Object.entries(files)) replaceFile(join(root, path), content);
  return root;
}

function numbered<T>(prefix: string, amount: number, make: (index: number) => T): Record<string, T> {
  return Object.fromEntries(Array.from({ length: amount }, (_, index) => [`${prefix}${index}`, make(index)]));
}

/** A project that uses every condition: ten tools to a group, a fallback on every third configuration, and so on. */
export function projectFiles(
  tools: number,
  configurations: number,
  extra: object = {},
  toolExtra: object = {},
): Record<string, string> {
  const [groups, skills] = [Math.ceil(tools / 10), Math.ceil(configurations / 10)];
  const catalog = {
    groups: numbered("group_", groups, (index) => ({ dataClass: DATA_CLASSES[index % 6], sideEffects: false })),
    tools: numbered("tool_", tools, (index) => ({
      group: `group_${index % groups}`,
      requiresAdmin: index % 7 === 3,
      description: `Returns the records of kind ${index}.`,
      ...toolExtra,
    })),
  };
  const policy = {
    version: 2,
    onWithheld: "remove",
    fallbackReach: "direct",
    providers: numbered("provider_", 4, (index) => ({ zone: ZONES[index] })),
    groups: { group_4: { enabled: false } },
    tools: { tool_8: { enabled: false } },
    skills: numbered("skill_", skills, (index) => ({
      allowedTools: Array.from({ length: 10 }, (_, n) => `tool_${(index * 13 + n * 3) % tools}`),
    })),
    configurations: numbered("configuration_", configurations, (index) => ({
      provider: `provider_${index % 4}`,
      fallbacks: index % 3 === 1 ? [`configuration_${(index + 1) % configurations}`] : undefined,
      allowedGroups: index % 4 === 2 ? [0, 1, 2].map((n) => `group_${(index + n) % groups}`) : undefined,
      skills: index % 5 === 4 ? [`skill_${index % skills}`] : undefined,
    })),
    callers: {
      bench: {
        keys: { main: `sha256:${createHash("sha256").update(KEY).digest("hex")}` },
        configurations: "*",
        admin: "asserted",
      },
    },
    ...extra,
  };
  return {
    "catalog/index.ts": `export default ${JSON.stringify(catalog, null, 1)};\n`,
    "policy/policy.yaml": stringify(policy),
  };
}

export async function compiledFrom(files: Record<string, string>): Promise<CompiledPolicy> {
  const { project, diagnostics } = await loadProject(folderWith(files));
  if (!project) throw new Error(JSON.stringify(diagnostics[0]));
  return project.indexed.compiled;
}

/** A stamp request of about this many bytes: one result that holds rows of a table. */
export function ordinaryRows(bytes: number): string {
  const row = (id: number): object => ({
    id,
    title: `Quarterly report ${id} for the northern region`,
    author: id % 20 === 0 ? "Zoë Müller" : "Ann Smith",
    price: (id * 37) / 100,
    published: id % 2 === 0,
    tags: ["finance", "draft"],
    note: id % 10 === 0 ? 'See [appendix B].\nMarked "final".' : null,
  });
  const rows = Array.from({ length: Math.round(bytes / 162) }, (_, id) => row(id));
  return JSON.stringify({ results: [{ tool: "tool_0", call_id: "1", content: rows }] });
}
