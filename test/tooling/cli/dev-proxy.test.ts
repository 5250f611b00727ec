import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { startDev } from "../../support/dev.ts";
import { BIN, catalogFile, folderWith, toolgate, writeFiles } from "../../support/project.ts";
import { scriptedProvider } from "../../support/proxy.ts";
import { poster } from "../../support/workerd.ts";
import { proxiedWith } from "../proxied.ts";

const provider = await scriptedProvider();

function folderOf(edits) {
  const providers = { office: { zone: "local", url: `${provider.url}/v1` } };
  const configurations = { desk: { provider: "office", model: "m" } };
  const [policy, catalog] = proxiedWith({ providers, configurations, ...edits });
  return folderWith({
    "catalog/index.ts": catalogFile(catalog),
    "policy/p.yaml": JSON.stringify({ version: 2, ...policy }),
  });
}

const PATH = "/llm/v1/chat/completions";
const declaring = (names, stream = false) => ({
  model: "desk",
  stream,
  messages: [{ role: "user", content: "Hello" }],
  tools: names.map((name) => ({ type: "function", function: { name } })),
});
const entriesIn = (text) => text.match(/^ +.*"unsorted".*$/gm) ?? [];

it("prints catalog lines that, once pasted, get the tools offered, and a log that impact reads", async () => {
  const root = folderOf({});
  const dev = await startDev(root);
  expect(dev.printed).toContain(`\nAn agent's base URL: ${dev.url}/llm/v1, with the models desk\n`);
  await dev.post(PATH, declaring(["news", "grep", "__proto__"]));
  await dev.until('["__proto__"]: {');
  writeFiles(root, { "catalog/index.ts": `export default { tools: {\n${entriesIn(dev.output()).join("\n")}\n} };` });
  await dev.until("Reloaded");
  provider.script.push({ calls: [{ name: "grep" }] });
  await dev.post(PATH, declaring(["grep", "__proto__"], true));
  expect(provider.requests[1].body.tools.map((tool) => tool.function.name)).toEqual(["grep", "__proto__"]);

  await dev.until('"released":true');
  // The catalog's lines go to standard error, and are no part of the log.
  writeFiles(root, {
    log: dev
      .output()
      .split("Ready.")[1]
      .replace(/^.*"unsorted".*$/gm, ""),
  });
  const { configurations } = (await toolgate(root, "impact", join(root, "log"), "--format", "json")).json();
  expect(configurations).toMatchObject([{ configuration: "desk", verdict: "safe", calls: 1, listings: 2 }]);
});

it("under --format json, prints each once to standard error, and leaves standard output to the JSON", async () => {
  const root = folderOf({ log: "denied" });
  const child = spawn(process.execPath, [BIN, "-C", root, "dev", "--port", "0", "--format", "json"]);
  onTestFinished(async () => void (child.kill() && (await once(child, "exit"))));
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output))
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  const { url, key } = await vi.waitFor(() => JSON.parse(output.stdout), 60_000);
  const post = poster((path, init) => fetch(url + path, init));
  await post(PATH, declaring(["a"]), key);
  await post(PATH, declaring(["a", "b\u001b[2J"], true), key);
  await vi.waitFor(() => expect(output.stderr).toContain('"b'), 10_000);
  expect(entriesIn(output.stderr)).toEqual([
    '    "a": { group: "unsorted" },',
    '    "b\\u001b[2J": { group: "unsorted" },',
  ]);
  expect(JSON.parse(output.stdout).url).toBe(url);
});
