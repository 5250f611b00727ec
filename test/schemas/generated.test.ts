import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { isYaml, listFiles } from "../../tooling/compile/files.ts";
import { generatedFiles } from "../../tooling/repo/generated.ts";

it.each([...generatedFiles()].map(([path]) => path))("%s is up to date (npm run generate)", (path) => {
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(JSON.parse(generatedFiles().get(path)));
});

it.each(listFiles(".", "policy", isYaml))("%s points editors at its schema", (path) => {
  expect(readFileSync(path, "utf8")).toMatch(
    /^# yaml-language-server: \$schema=\.\.\/schemas\/json\/policy\.schema\.json\r?\n/,
  );
});
