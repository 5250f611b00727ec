/** A real server is killed under `toolgate serve`. Run `.ci/servers`. */
import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { eventually } from "../support/serve.ts";
import { FORMAT_NAMES, MODES } from "./agent.ts";
import { startGate } from "./gate.ts";
import { SCRIPTS } from "./scripts.ts";
import { SERVERS } from "./servers.ts";
import { startTap, type Tap } from "./tap.ts";

describe.each([
  ["Ollama", "llama-server"],
  ["llama-server", "Ollama"],
])("%s is killed between two turns, and %s is its guarded fallback", (localName, cloudName) => {
  /** For each mode, two agents that are about to send a result. */
  const waiting = new Map();
  let cloud: Tap;

  beforeAll(async () => {
    const local = await SERVERS[localName]();
    cloud = await startTap((await SERVERS[cloudName]()).origin);
    const gate = await startGate(local, cloud);
    for (const mode of MODES) {
      const agents = { weather: gate.startAgent(mode), password: gate.startAgent(mode) };
      await agents.weather.say(SCRIPTS.weather.cue);
      await agents.password.say(SCRIPTS.password.cue);
      waiting.set(mode, agents);
    }
    expect(cloud.sent).toBe("");
    await local.kill();
  });

  describe.each(MODES)("$format, streams: $streams", (mode) => {
    test("the fallback finishes a conversation with a public result", async () => {
      const forecast = randomUUID();
      const turn = await waiting.get(mode).weather.sendResult(`${forecast} ${SCRIPTS.done.cue}`);
      expect(turn).toMatchObject({ text: "All done.", calls: [] });
      expect(cloud.sent).toContain(forecast);
      expect(cloud.sent).not.toContain("get_password");
    });

    test("the fallback gets no byte of a conversation with a password", async () => {
      const before = cloud.sent;
      await expect(waiting.get(mode).password.sendResult(randomUUID())).rejects.toMatchObject({
        status: 502,
        message: expect.stringMatching(/Fallback .*cloud.* did not serve it.*get_password/),
      });
      expect(cloud.sent).toBe(before);
    });
  });
});

describe.each(Object.keys(SERVERS))("%s is killed in mid-stream", (name) => {
  test.each(FORMAT_NAMES)("%s: an allowed call that it has sent is not released", async (format) => {
    const server = await SERVERS[name]();
    const tap = await startTap(server.origin);
    const gate = await startGate(tap);
    const agent = gate.startAgent({ format, streams: true });

    const outcome = agent.say(SCRIPTS.weatherWithoutEnd.cue).catch((error) => error);
    await eventually(() => expect(tap.received).toContain("Zürich"));
    await server.kill();

    expect(await outcome).toMatchObject({ message: expect.stringContaining('Provider "local" broke off its reply.') });
    expect(JSON.stringify(agent.events)).not.toContain("Zürich");
    await eventually(() => expect(gate.lines()).toMatchObject([{ error: "provider_error" }]));
    expect(gate.lines()[0].calls).toBeUndefined();
  });
});
