import { expect, it } from "vitest";
import { accepting, notAccepted } from "../../../tooling/review/diff/accept.ts";
import { compareProjects } from "../../../tooling/review/diff/diff.ts";
import { folderWith, hashOf, projectOf, toolgate } from "../../support/project.ts";

const caller = (keys, more = {}) => ({
  keys: Object.fromEntries(keys.map((key) => [key, hashOf(key)])),
  configurations: ["desk"],
  ...more,
});
const policyWith = (callers) => ({
  providers: { ollama: { zone: "local" } },
  configurations: { desk: { provider: "ollama" }, lab: { provider: "ollama" } },
  callers: { bot: caller(["old"]), root: caller(["master"], { admin: "always" }), ...callers },
});
const folderOf = (callers, files = {}) =>
  folderWith({ "policy/p.yaml": JSON.stringify({ version: 2, ...policyWith(callers) }), ...files });
const ROTATED = { bot: caller(["new"]) };

it.each([
  ["a replaced key", ROTATED, true],
  ["a new key beside the old one", { bot: caller(["old", "new"]) }, true],
  ["a new caller's key", { fresh: caller(["new"], { configurations: [] }) }, false],
  ["a new key whose caller gains a right", { bot: caller(["new"], { admin: "asserted" }) }, false],
  ["a key that moves to another caller", { ...ROTATED, root: caller(["master", "old"], { admin: "always" }) }, false],
])("whether key-rotation covers %s", (_, callers, isCovered) => {
  const diff = compareProjects({ before: projectOf(policyWith({})), after: projectOf(policyWith(callers)) });
  const open = notAccepted(accepting(diff, ["key-rotation", "caller.admin", "caller.configurations"]));
  expect(open.some(({ widens }) => widens)).toBe(!isCovered);
});

it("an accepted change is shown, and fails nothing", async () => {
  const [base, root] = [folderOf({}), folderOf(ROTATED)];
  const diff = (...args) => toolgate(root, "diff", "--base-dir", base, ...args);
  const [blocked, other, text, json] = await Promise.all([
    diff("--fail-on=widen"),
    diff("--fail-on=widen", "--accept=pin"),
    diff("--fail-on=widen", "--accept=pin,key-rotation"),
    diff("--fail-on=any", "--accept=key-rotation", "--accept=pin", "--format=json"),
  ]);
  expect([blocked.code, other.code, text.code, json.code]).toEqual([1, 1, 0, 0]);
  expect(text.stdout).toMatch(/^widens +\(accepted\) caller bot gains key new.*widens only in accepted ways/s);
  expect(json.json()).toMatchObject({
    widens: true,
    other: [true, false].map((widens) => ({ kind: "caller.keys", widens, rotation: true, accepted: true })),
  });
});

it("a key that comes from another environment is not a rotation", async () => {
  const dev = {
    "policy/environments/dev/p.yaml": JSON.stringify({ version: 2, callers: { tester: caller(["new"]) } }),
  };
  const args = ["--base-dir", folderOf({}, dev), "--fail-on=widen", "--accept=key-rotation"];
  expect(await toolgate(folderOf(ROTATED), "diff", ...args)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^widens +caller bot gains key new/),
  });
});

it.each(["rotation", "base", "", "pin,"])("--accept %j is a usage error that lists the kinds", async (kind) => {
  expect(await toolgate(folderOf({}), "diff", "--accept", kind)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("The kinds are key-rotation, "),
  });
});
