import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import { renderDiagnostics } from "../../../tooling/cli/render/diagnostics.ts";
import { tryCompile } from "../../support/project.ts";

const folder = "test/cases/diagnostics";

it.each(readdirSync(folder).filter((name) => name.endsWith(".yaml")))(
  "%s gives the diagnostics beside it",
  async (name) => {
    const { diagnostics } = tryCompile(readFileSync(`${folder}/${name}`, "utf8"));
    await expect(`${renderDiagnostics(diagnostics)}\n`).toMatchFileSnapshot(
      resolve(folder, name.replace(".yaml", ".txt")),
    );
  },
);

it("a file's text cannot steer the terminal", () => {
  const text = renderDiagnostics(tryCompile('version: 2\n"a\\n::error::x\\e[2J": 1 # \u009b ##[error]').diagnostics);
  expect(text).toContain("Unknown key");
  expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}|##\[/u);
  expect(text).not.toMatch(/^\s*::/m);
});
