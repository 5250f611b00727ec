import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { recordReader } from "../../../tooling/review/impact/records.ts";
import { inNode, logged } from "../../support/in-node.ts";
import { compiledOf, folderWith, toolgate } from "../../support/project.ts";
import { anyCaller } from "../../support/reference.ts";

const policy = {
  version: 1,
  providers: { away: { zone: "externalGlobal" } },
  configurations: { busy: { provider: "away" }, fine: { provider: "away" }, idle: { provider: "away" } },
  callers: anyCaller,
};

async function realLines() {
  const { post } = inNode(compiledOf(policy));
  for (const id of ["ann", "ann", "zoë"])
    await post("/v1/decide", { configuration: "busy", tool: "get_tca", user: { id } });
  await post("/v1/decide", { configuration: "fine", tool: "get_env" });
  await post("/v1/tools", { configuration: "fine", selection: ["resolve_url"] });
  return [...logged];
}

const tail = (line) =>
  JSON.stringify({ outcome: "ok", logs: [{ message: [line], level: "log" }], event: { request: {} } }, null, 4);
const logpush = (line) => JSON.stringify({ Outcome: "ok", Logs: [{ Level: "log", Message: [line] }] });
const noisy = (lines) => ["Connected, waiting for logs...", lines[0].slice(0, 60), ...lines, '{"other":1}'].join("\n");

it.each(
  Object.entries({
    "our lines": noisy,
    "wrangler tail": (lines) => noisy(lines.map(tail)),
    "gzipped Logpush": (lines) => gzipSync(noisy(lines.map(logpush))),
    "a PowerShell redirect": (lines) =>
      Buffer.from(`\ufeff${noisy(lines.map(tail)).replaceAll("\n", "\r\n")}`, "utf16le"),
  }),
)("replays %s", async (_, write) => {
  const root = folderWith({ "policy/p.yaml": JSON.stringify(policy), log: write(await realLines()) });
  const { lines, configurations } = (await toolgate(root, "impact", join(root, "log"), "--format", "json")).json();
  expect(lines).toEqual({ read: 5, foreign: 2, torn: 1, otherEnvironment: 0 });
  const who = [
    { caller: "any", userId: "ann", count: 2 },
    { userId: "zoë", count: 1 },
  ];
  expect(configurations).toMatchObject([
    { configuration: "busy", verdict: "breaks", broken: [{ tool: "get_tca", reason: "trustZone", count: 3, who }] },
    { configuration: "fine", verdict: "safe", broken: [], offeredOnly: [{ tool: "resolve_url" }] },
    { configuration: "idle", verdict: "noTraffic" },
  ]);
});

it("finds every whole record, whatever is torn around it", async () => {
  const lines = await realLines();
  const record = fc.tuple(
    fc.constantFrom(...lines),
    fc.constantFrom(String, tail, logpush),
    fc.option(fc.nat(), { freq: 2 }),
  );
  fc.assert(
    fc.property(fc.array(record), (records) => {
      const found = [];
      const reader = recordReader((entry) => found.push(entry));
      const texts = records.map(([line, wrap, cut]) =>
        wrap(line).slice(0, cut === null ? undefined : cut % (wrap(line).length - 1)),
      );
      for (const line of texts.join("\n").split("\n")) reader.push(line);
      reader.end();
      expect(found.filter((entry) => typeof entry !== "string")).toEqual(
        records.filter(([, , cut]) => cut === null).map(([line]) => JSON.parse(line)),
      );
    }),
  );
});

it("a log without a decision is a failure, not a clean bill", async () => {
  const root = folderWith({ "policy/p.yaml": JSON.stringify(policy), log: "hello" });
  expect((await toolgate(root, "impact", join(root, "log"))).code).toBe(1);
});
