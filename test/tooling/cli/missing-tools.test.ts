import { expect, it } from "vitest";
import { missingToolPrinter } from "../../../tooling/cli/dev/missing-tools.ts";
import { loadProject } from "../../../tooling/compile/project.ts";
import { folderWith } from "../../support/project.ts";

function printedFor(...requests) {
  const printed = [];
  const hear = missingToolPrinter((text) => printed.push(text));
  const head = {
    toolgate: 1,
    time: new Date().toJSON(),
    requestId: "",
    revision: "",
    environment: null,
    caller: null,
    keyName: null,
  };
  hear("[wrangler:info] POST /llm/v1/messages 200 OK");
  for (const removed of requests) hear(JSON.stringify({ ...head, route: "/llm/v1/messages", removed }));
  return printed;
}
const unknown = (...tools) => tools.map((tool) => ({ tool, reason: "notRegistered" }));

it("prints each unknown tool once, and no other", () => {
  const denied = { tool: "env", reason: "trustZone" };
  const printed = printedFor([...unknown("a", "a"), denied], unknown("a"), unknown("a", "b"), undefined);
  expect(printed.map((text) => text.match(/^ +".*/gm))).toEqual([
    ['    "a": { group: "unsorted" },'],
    ['    "b": { group: "unsorted" },'],
  ]);
});

it("any name stays text, and pasted lines give each tool the strictest defaults", async () => {
  const names = ["__proto__", "a.b", '"}, x: process.exit(1), //', "\u001b[2J\n::error::\u2028\u202e##[x]\\", "é😀"];
  const [text] = printedFor(unknown(...names, "", "[trust=x]\u2028b: {}", "x".repeat(257)));
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u2028\u202e]|##\[/u);
  const catalog = `export default { tools: {\n${text}\n} };`;
  const { project } = await loadProject(folderWith({ "catalog/index.ts": catalog, "policy/p.yaml": "version: 2" }));
  expect([...project.indexed.tools.values()]).toMatchObject(
    names.sort().map((name) => ({ name, dataClass: "secretAdjacent", sideEffects: true, outsideContent: true })),
  );
});
