import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startDev } from "../../support/dev.ts";
import { compiledOf, exec, folderWith, hashOf, writeFiles } from "../../support/project.ts";

const policy = (zone) =>
  `version: 2\nenforcement: enforce\nproviders:\n  p: { zone: ${zone} }\nconfigurations:\n  it's: { provider: p }\n`;
const root = folderWith({ "policy/p.yaml": policy("externalGlobal") });
const dev = await startDev(root);

it("prints curl lines that give the answers shown", async () => {
  const shown = [...dev.printed.matchAll(/^(curl .*)\n(.*)$/gm)];
  expect(shown.map(([, , reply]) => JSON.parse(reply))).toMatchObject([
    { allowed: true },
    { allowed: false },
    { results: [{ trust_tier: "tool_result" }] },
  ]);
  for (const [, command, reply] of shown) expect((await exec("sh", ["-c", command])).stdout).toBe(reply);
});

it("keeps the throwaway key out of what gets deployed", () => {
  expect(readFileSync(join(root, ".toolgate/policy.json"), "utf8")).not.toContain(hashOf(dev.key));
});

it("follows an edit, and outlives a broken one", async () => {
  const zone = async () => (await dev.post("/v1/decide", { configuration: "it's", tool: "get_tca" })).json.zone;
  writeFiles(root, { "policy/p.yaml": policy("local") });
  await dev.until("Reloaded");
  expect(await zone()).toBe("local");
  writeFiles(root, { "policy/p.yaml": policy("moon") });
  await dev.until("The last good policy keeps serving");
  expect(dev.output()).toContain("policy/p.yaml:4:14");
  expect(await zone()).toBe("local");
});

it("prints the decision log", async () => {
  await dev.post("/v1/decide", { configuration: "it's", tool: "seen_in_the_log" });
  await dev.until('"decision":{"tool":"seen_in_the_log"');
});

it("never mixes two revisions in one answer while the policy is swapped under load", async () => {
  const zones = new Map();
  let swapping = true;
  async function load() {
    while (swapping) {
      // wrangler may drop a request while it swaps, which denies.
      const reply = await dev.post("/v1/decide", { configuration: "it's", tool: "get_tca" }).catch(() => undefined);
      if (reply?.status === 200)
        zones.set(
          `${reply.headers.get("toolgate-revision")} ${reply.json.zone} ${reply.json.allowed}`,
          reply.json.zone,
        );
    }
  }
  const loads = [load(), load()];
  const expected = [];
  try {
    for (const [zone, allowed] of [
      ["local", true],
      ["externalGlobal", false],
      ["externalEu", true],
    ]) {
      writeFiles(root, { "policy/p.yaml": policy(zone) });
      expected.push(`${compiledOf(policy(zone)).revision} ${zone} ${allowed}`);
      await expect.poll(() => [...zones.values()], { timeout: 60_000 }).toContain(zone);
    }
  } finally {
    swapping = false;
    await Promise.all(loads);
  }
  expect([...zones.keys()].sort()).toEqual(expected.sort());
});

it("reloads when a file outside catalog/ that the catalog imports is edited", async () => {
  const classIs = (name) => ({ "classes.ts": `export const dataClass = "${name}";` });
  const catalog =
    'import { dataClass } from "../classes.ts"; export default { tools: { hr: { group: "g", dataClass } } };';
  const folder = folderWith({
    "policy/p.yaml": policy("externalGlobal"),
    "catalog/index.ts": catalog,
    ...classIs("publicContent"),
  });
  const { post, until } = await startDev(folder);
  writeFiles(folder, classIs("secretAdjacent"));
  await until("Reloaded");
  expect((await post("/v1/decide", { configuration: "it's", tool: "hr" })).json.reason).toBe("trustZone");
});
