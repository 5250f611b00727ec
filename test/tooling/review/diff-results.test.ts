import { expect, it } from "vitest";
import { compareProjects } from "../../../tooling/review/diff/diff.ts";
import { catalogFile, folderWith, projectOf, toolgate } from "../../support/project.ts";

const providers = {
  ollama: { zone: "local" },
  paris: { zone: "externalEu" },
  openai: { zone: "externalGlobal" },
};
const hr = { group: "people", dataClass: "editorContent", labels: ["personalData"] };
const news = { group: "web", dataClass: "publicContent" };

const project = (enforcement, desk, tools) =>
  projectOf({ enforcement, providers, configurations: { desk, cloud: { provider: "openai" } } }, { tools });
const widenings = (before, after) =>
  compareProjects({ before, after }).other.flatMap(({ widens, message }) => (widens ? [message] : []));
const [alone, withFallback] = [{ provider: "ollama" }, { provider: "ollama", fallbacks: ["cloud"] }];

it("deleting a labelled tool widens, since its results lose the label", () => {
  expect(widenings(project("enforce", alone, { hr, news }), project("enforce", alone, { news }))).toEqual([
    "desk now gets earlier results of 1 tool (hr): hr left the catalog",
  ]);
});

it("under observe, a new fallback widens for a tool that was only observed before", () => {
  expect(widenings(project("observe", alone, { hr }), project("observe", withFallback, { hr }))).toEqual([
    expect.stringMatching(/^desk sends 1 observed tool \(hr\) further than before: its new fallback cloud/),
  ]);
});

it("under observe, a new fallback widens for the results of tools that the catalog lacks", () => {
  expect(widenings(project("observe", alone, { news }), project("observe", withFallback, { news }))).toEqual([
    expect.stringMatching(/^desk sends results of tools that the catalog lacks .*: its new fallback cloud/),
  ]);
  expect(widenings(project("enforce", alone, { news }), project("enforce", withFallback, { news }))).toEqual([]);
});

it("a new configuration that only observes widens, even with an empty catalog", () => {
  const [before, after] = [{}, { cloud: { provider: "openai" } }].map((configurations) =>
    projectOf({ enforcement: "observe", providers, configurations }, { tools: {} }),
  );
  expect(widenings(before, after)).toEqual([expect.stringMatching(/^cloud sends results .*it is new/)]);
});

it("under observe, a tool that leaves the catalog takes its label to a new fallback", () => {
  const side = (fallbacks, tools) =>
    projectOf(
      {
        enforcement: "observe",
        providers: { approved: { zone: "local", approvedFor: ["personalData"] }, ...providers },
        configurations: { desk: { provider: "approved", fallbacks }, spare: alone },
      },
      { tools },
    );
  expect(widenings(side([], { hr }), side(["spare"], {}))).toEqual([expect.stringMatching(/^desk sends .*\(hr\)/)]);
});

it("deleting a labelled tool widens when that opens a guarded fallback which only observes", () => {
  const approved = { zone: "local", approvedFor: ["personalData"] };
  const policy = {
    enforcement: "observe",
    host: approved,
    providers: { office: { ...approved, url: "https://a.test" }, lab: { zone: "local", url: "https://b.test" } },
    configurations: {
      desk: { provider: "office", model: "m", guardedFallbacks: ["spare"] },
      spare: { provider: "lab", model: "m" },
    },
  };
  expect(widenings(projectOf(policy, { tools: { hr } }), projectOf(policy, { tools: {} }))).toEqual([
    "desk can now send results of 1 tool (hr) to its guarded fallback spare",
  ]);
});

it("staysWithin sees results in an observing configuration that denies the tool only by group", async () => {
  const invariant = { for: { dataClasses: ["sourceCode"] }, staysWithin: "privateHosted" };
  const configurations = { desk: alone, eu: { provider: "paris", allowedGroups: ["web"] } };
  const root = folderWith({
    "catalog/index.ts": catalogFile({ tools: { news, read_source: { group: "code", dataClass: "sourceCode" } } }),
    "policy/p.yaml": JSON.stringify({ version: 2, enforcement: "observe", providers, configurations }),
    "policy/tests/t.yaml": JSON.stringify({
      version: 2,
      invariants: { calls: { ...invariant, replayed: false }, results: invariant },
    }),
  });
  const { code, stdout } = await toolgate(root, "test");
  expect(code).toBe(1);
  expect(stdout).toMatch(/ok +calls.*\n +note: replayed results would break this: in eu, read_source is denied/);
  expect(stdout).toMatch(/FAIL results.*\n +counterexample: in eu, read_source is denied, but a result/);
});
