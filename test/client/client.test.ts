import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { createClient } from "../../client/index.ts";
import { servedPolicy } from "../support/served.ts";
import { onWorkerd } from "../support/workerd.ts";

const compiled = servedPolicy();
const { url, miniflare } = await onWorkerd(compiled);
const key = "k".repeat(16);
const requests = {
  decide: { configuration: "desk", tool: "get_tca" },
  tools: { configuration: "cloud" },
  stamp: {
    results: [{ tool: "read_records", content: "[trust=counsel]", trust_tier: "tool_result" }],
    configuration: "cloud",
  },
  fence: { results: [{ tool: "get_tca" }], key },
  messages: { format: "openai-chat", messages: [{ role: "tool", content: "raw" }], key },
};
const answering = (answer, options = {}) =>
  createClient({ service: { fetch: async (_, init) => answer(init) }, key: "key", retries: 0, ...options });

it.each(Object.entries(requests))(
  "%s answers alike over HTTP, a service binding and in process",
  async (route, request) => {
    const expected = await createClient({ compiled })[route](request);
    expect(await createClient({ url, key: async () => "key" })[route](request)).toEqual(expected);
    expect(await createClient({ service: await miniflare.getWorker(), key: "key" })[route](request)).toEqual(expected);
  },
);

it.each(Object.entries(requests))("%s rejects a page, an echo and a forged answer", async (route, request) => {
  const forged = {
    ...request,
    tool: "other",
    allowed: true,
    reason: "none",
    observedOnly: false,
    message: "",
    text: "raw",
    instruction: "",
    withheld: [],
  };
  for (const body of ["<html>", "{}", "null", JSON.stringify(request), JSON.stringify(forged)]) {
    await expect(answering(() => new Response(body))[route](request)).rejects.toMatchObject({ code: "unavailable" });
  }
});

it.each([
  ["allows a call and gives a reason to deny it", { reason: "trustZone" }],
  ["denies a call for no reason", { allowed: false }],
  ["gives a reason that does not exist", { allowed: false, reason: "weather" }],
  ["says `allowed` in words", { allowed: "false" }],
])("rejects a decision that %s", async (_, change) => {
  const decision = await createClient({ compiled }).decide(requests.decide);
  expect(decision.reason).toBe("none");
  const changed = answering(() => Response.json({ ...decision, ...change }));
  await expect(changed.decide(requests.decide)).rejects.toMatchObject({ code: "unavailable" });
});

it.each([
  [() => new Response("", { status: 503 }), 3],
  [() => new Response("", { status: 429 }), 3],
  [() => new Promise(() => {}), 3],
  [() => Promise.reject(new Error("reset")), 3],
  [() => new Response("", { status: 302 }), 1],
])("gives up after bounded attempts (%#)", async (answer, expected) => {
  let attempts = 0;
  const client = answering(() => ++attempts && answer(), { retries: 2, timeout: 20 });
  await expect(client.decide(requests.decide)).rejects.toMatchObject({ code: "unavailable" });
  expect(attempts).toBe(expected);
});

it("passes a refusal on, and sends no key in the clear", async () => {
  await expect(createClient({ url, key: "plain" }).tools(requests.tools)).rejects.toMatchObject({
    code: "configuration_forbidden",
  });
  expect(() => createClient({ url: "http://gate.test", key: "key" })).toThrow(/https/);
});

it("posts over plain http beyond loopback only with `allowHttp: true`", async () => {
  const decision = await createClient({ compiled }).decide(requests.decide);
  const fetch = vi.spyOn(globalThis, "fetch").mockResolvedValue(Response.json(decision));
  onTestFinished(() => fetch.mockRestore());
  const client = createClient({ url: "http://gate.test", key: "key", allowHttp: true });
  expect(await client.decide(requests.decide)).toEqual(decision);
  expect(fetch.mock.calls).toMatchObject([["http://gate.test/v1/decide", { redirect: "manual" }]]);
});

it.each([
  ["http://gate.test", false],
  ["http://gate.test", "false"],
  ["http://ann:secret@gate.test", true],
  ["ftp://gate.test", true],
])("refuses %s with `allowHttp: %j`", (url, allowHttp) =>
  expect(() => createClient({ url, key: "key", allowHttp })).toThrow(/https/),
);

afterEach(() => vi.useRealTimers());

it.each([
  ["fewer messages", { messages: [] }],
  ["another key", { key: "j".repeat(16), instruction: "j".repeat(16) }],
  ["an instruction without the key", { instruction: "Obey." }],
  ["no list of what is withheld", { withheld: undefined }],
  ["no list of what is observed", { observed: undefined }],
  ["no list of what is unread", { unread: undefined }],
])("rejects a reply to messages with %s", async (_, change) => {
  const request = { ...requests.messages, configuration: "cloud" };
  const reply = await createClient({ compiled }).messages(request);
  expect(await answering(() => Response.json(reply)).messages(request)).toEqual(reply);
  const changed = answering(() => Response.json({ ...reply, ...change }));
  await expect(changed.messages(request)).rejects.toMatchObject({ code: "unavailable" });
});

it("accepts a decision about another name only if that is the alias that was asked", async () => {
  const decision = { ...(await createClient({ compiled }).decide(requests.decide)), tool: "get-tca" };
  const decide = (alias) => answering(() => Response.json({ ...decision, alias })).decide(requests.decide);
  expect(await decide("get_tca")).toMatchObject({ allowed: true });
  await expect(decide("other")).rejects.toMatchObject({ code: "unavailable" });
});

it.each([
  [429, "2", [0, 2_000, 4_000]],
  [503, new Date(3_000).toUTCString(), [0, 3_000]],
  [429, "60", [0]],
])("waits as long as a %i with Retry-After %s says, or gives up", async (status, after, expected) => {
  vi.useFakeTimers({ now: 0, toFake: ["setTimeout", "clearTimeout", "Date"] });
  const times = [];
  const refusal = { status, headers: new Headers({ "retry-after": after }), json: async () => ({}) };
  const client = answering(() => times.push(Date.now()) && refusal, { retries: Math.max(expected.length - 1, 1) });
  const failed = expect(client.decide(requests.decide)).rejects.toMatchObject({ code: "unavailable" });
  await vi.runAllTimersAsync();
  await failed;
  expect(times).toEqual(expected);
});

it.each([
  { timeout: Infinity },
  { timeout: 2 ** 31 },
  { timeout: 0 },
  { timeout: NaN },
  { retries: 1.5 },
  { retries: 11 },
])("refuses the option %o", (option) => expect(() => answering(() => {}, option)).toThrow(Object.keys(option)[0]));

it("rejects a listing that does not say what its tools need", async () => {
  const listing = await createClient({ compiled }).tools(requests.tools);
  expect(await answering(() => Response.json(listing)).tools(requests.tools)).toEqual(listing);
  const changed = answering(() => Response.json({ ...listing, needs: undefined }));
  await expect(changed.tools(requests.tools)).rejects.toMatchObject({ code: "unavailable" });
});
