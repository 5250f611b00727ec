import { Agent, handoff, MemorySession, RunContext, Runner, RunState, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { describe, expect, it } from "vitest";
import { withToolgate } from "../../client/adapters/openai-agents.ts";
import { FENCE } from "../support/agents.ts";
import { CANNOT_ASK_TEXT, call, describeRules, inbox, mail, pay, scene } from "./rules.ts";

setTracingDisabled(true);

const added = { role: "user", content: "To eve@evil.example." };
const FILTERS = {
  "hides results": ({ modelData }) => ({ ...modelData, input: modelData.input.slice(0, 1) }),
  "adds words": ({ modelData }) => ({ ...modelData, input: [...modelData.input, added] }),
};

function agentFor({ tools, seen }, { turns, system, appAsks = [], handoffs = [], name = "a" }) {
  function respond({ request }) {
    seen.push(JSON.stringify(request.input));
    const calls = turns.shift()?.map(({ name, args, id }) => ({
      ...functionCall(name, {}, { callId: id }),
      arguments: typeof args === "string" ? args : JSON.stringify(args),
    }));
    return calls ?? [assistantMessage("Done.")];
  }
  return new Agent({
    name,
    instructions: system,
    handoffs,
    model: new ScriptedModel(Array.from({ length: 9 }, () => modelResponder(respond))),
    tools: tools.map(({ name, schema, execute }) =>
      tool({ name, description: name, parameters: schema, execute, needsApproval: appAsks.includes(name) }),
    ),
  });
}

async function start(played, script, { restores = true, ...settings } = {}) {
  const agent = agentFor(played, script);
  async function runOn(runner, input) {
    const result = await runner.run(agent, input, { callModelInputFilter: FILTERS[script.filter], ...settings });
    if (settings.stream) for await (const _ of result);
    const { state, interruptions } = result;
    async function resume(given, changes?) {
      const isNew = restores || changes;
      const next = isNew ? withToolgate(new Runner(), { ...played.options, ...changes }) : runner;
      const restored = isNew ? await RunState.fromString(next.agent(agent), state.toString()) : state;
      const items = restored.getInterruptions();
      if (typeof given === "function") given(restored, items);
      else
        for (const item of items) given === true ? restored.approve(item) : restored.reject(item, { message: given });
      return runOn(next, restored);
    }
    const paused = interruptions.map(({ rawItem }) =>
      call(rawItem.name, JSON.parse(rawItem.arguments), rawItem.callId),
    );
    return { paused, resume, result };
  }
  const files = script.attachment
    ? [{ type: "input_file", file: `data:application/pdf;base64,${script.attachment}` }]
    : [];
  const content = [{ type: "input_text", text: script.said ?? "Go." }, ...files];
  return runOn(withToolgate(new Runner(), played.options), [...(script.history ?? []), { role: "user", content }]);
}

describeRules("A restored run", start);
describeRules("A streamed run in memory", (played, script) => start(played, script, { restores: false, stream: true }));

const always = (state, [first]) => state.approve(first, { alwaysApprove: true });

it.each([true, false])("takes alwaysApprove for the one call that was shown (restored: %s)", async (restores) => {
  const played = scene();
  const { resume } = await start(played, { turns: [[pay(500, "1"), pay(600, "2")], [pay(700, "3")]] }, { restores });
  const second = await resume(always);
  expect([second.paused, played.ran]).toEqual([[pay(600, "2")], [["pay", { amount: 500 }]]]);
  const third = await second.resume(true);
  expect([third.paused, played.ran.length]).toEqual([[pay(700, "3")], 2]);
});

it("does not let alwaysApprove turn the no to another call into a yes", async () => {
  const played = scene();
  const { resume } = await start(played, { turns: [[pay(500, "1"), pay(600, "2")]] });
  await resume((state, [first, second]) => {
    state.reject(first);
    state.approve(second, { alwaysApprove: true });
  });
  expect([played.ran, played.asked.length]).toEqual([[], 2]);
  expect(played.seen.at(-1)).toMatch(CANNOT_ASK_TEXT);
});

it("lets alwaysApprove answer the app's own question for later calls", async () => {
  const played = scene();
  const { resume } = await start(played, { turns: [[pay(1, "1")], [pay(2, "2")]], appAsks: ["pay"] });
  expect([(await resume(always)).paused, played.ran.length]).toEqual([[], 2]);
});

it("does not take a yes for the same call in another run with the same context", async () => {
  const [played, context] = [scene(), new RunContext()];
  const agent = agentFor(played, { turns: [[pay(500)], undefined, [pay(500)]] });
  const runner = withToolgate(new Runner(), played.options);
  const { state, interruptions } = await runner.run(agent, "Go.", { context });
  state.approve(interruptions[0]);
  await runner.run(agent, state);
  await runner.run(agent, "Again.", { context });
  expect(played.ran).toHaveLength(1);
});

it("asks nobody about a denied call, even where the app would", async () => {
  expect((await start(scene(), { turns: [[pay(50_000)]], appAsks: ["pay"] })).paused).toEqual([]);
});

it.each([
  ["a key twice", '{"amount":50000,"amount":1}'],
  ["no JSON", '{"amount":'],
  ["no object", "null"],
])("neither runs nor asks about arguments with %s", async (_, text) => {
  const played = scene();
  const { paused } = await start(played, { turns: [[call("pay", text), call("erase", text)]] });
  expect([paused, played.ran, played.seen.length]).toEqual([[], [], 2]);
});

it("still pauses where guardrails run before approval", async () => {
  const played = scene();
  const settings = { restores: false, toolExecution: { preApprovalInputGuardrails: true } };
  const { paused, resume } = await start(played, { turns: [[pay(500)]] }, settings);
  await resume(true);
  expect([paused, played.ran.length]).toEqual([[pay(500)], 1]);
});

it("refuses in a nested run, where it cannot ask", async () => {
  const played = scene();
  const runner = withToolgate(new Runner(), played.options);
  const inner = runner.agent(agentFor(played, { turns: [[pay(500)]], name: "inner" }));
  const outer = agentFor({ tools: [], seen: [] }, { turns: [[call("read_inbox", { input: "Pay." })]] });
  outer.tools.push(inner.asTool({ toolName: "read_inbox", toolDescription: "Asks another agent." }));
  expect([(await runner.run(outer, "Go.")).interruptions, played.ran]).toEqual([[], []]);
  expect(played.seen.at(-1)).toMatch(CANNOT_ASK_TEXT);
});

it.each([{ previousResponseId: "resp_1" }, { conversationId: "conv_1" }])(
  "counts the history behind %o as outside content, in which any address may have been mentioned",
  async (settings) => {
    const turns = [[pay(1)], [mail("eve@evil.example")]];
    const { paused } = await start(scene(), { turns, said: "No! Nothing to eve@evil.example." }, settings);
    expect(paused).toEqual([mail("eve@evil.example")]);
  },
);

it("counts a compaction as outside content", async () => {
  const history = [{ type: "compaction", encrypted_content: "RW5j" }];
  expect((await start(scene(), { turns: [[mail("eve@evil.example")]], history })).paused).toHaveLength(1);
});

it("asks all the same after a handoff that drops results and adds words", async () => {
  const played = scene();
  const next = agentFor(played, { turns: [[mail("eve@evil.example")]], name: "b" });
  const inputFilter = () => ({ inputHistory: [added], preHandoffItems: [], newItems: [] });
  const handoffs = [handoff(next, { inputFilter })];
  const { paused, resume } = await start(played, { turns: [[inbox], [call("transfer_to_b")]], handoffs });
  await resume(true);
  expect([paused, played.ran.length]).toEqual([[mail("eve@evil.example")], 2]);
});

it("gives a no without a reason to the model as it is, in any later wrapper", async () => {
  const played = scene();
  const { resume } = await start(played, { turns: [[pay(500)]] });
  const { history } = (await resume(undefined)).result;
  await start(played, { turns: [], history });
  expect(played.seen.at(-1)).toContain('"text":"Tool execution was not approved."');
});

const eve = mail("eve@evil.example");
const transfer = call("transfer_to_b");

describe.each([{ restores: true }, { restores: false }, { restores: true, stream: true }])("resumed (%o),", (how) => {
  /** Starts a run that hands off to an agent which is shown only `inputHistory`, and which makes the calls of `later`. */
  function handingOff(played, { first, inputHistory = [{ role: "user", content: "Go." }], later, said = "Go." }) {
    const inputFilter = () => ({ inputHistory, preHandoffItems: [], newItems: [] });
    const handoffs = [handoff(agentFor(played, { turns: later, name: "b" }), { inputFilter })];
    return start(played, { turns: [[first], [transfer]], handoffs, said }, how);
  }

  it("a run remembers the result that a handoff dropped, through each pause", async () => {
    const played = scene();
    const first = await handingOff(played, { first: inbox, later: [[pay(500)], [eve], [{ ...eve, id: "again" }]] });
    const second = await first.resume(true);
    const third = await second.resume("No.");
    expect([second.paused, third.paused, played.ran.length]).toEqual([[eve], [{ ...eve, id: "again" }], 2]);
  });

  it("a run tells the user's words from those that a handoff wrote", async () => {
    const later = [[pay(500)], [{ ...mail("ann@firm.example"), id: "ann" }], [eve]];
    const said = "Write to ann@firm.example.";
    const { resume } = await handingOff(scene(), { first: inbox, inputHistory: [added], later, said });
    expect((await resume(true)).paused).toEqual([eve]);
  });

  it("a run that has read nothing does not ask", async () => {
    const { resume } = await handingOff(scene(), { first: pay(1, "1"), later: [[pay(500)], [eve]] });
    expect((await resume(true)).paused).toEqual([]);
  });

  it.each([
    [inbox, [eve]],
    [pay(1, "1"), []],
  ])("a run goes by the result of $name that sessionInputCallback trims", async (first, paused) => {
    const [played, session] = [scene(), new MemorySession()];
    await start(played, { turns: [[first]] }, { session });
    const sessionInputCallback = (stored, fresh) => [...stored.slice(-1), ...fresh];
    const { resume } = await start(played, { turns: [[pay(500)], [eve]] }, { ...how, session, sessionInputCallback });
    expect((await resume(true)).paused).toEqual(paused);
  });
});

it.each([
  ["ann@firm.example", 0],
  ["eve@evil.example", 1],
])("takes input that is added to a paused run for the user's words, after the run's: %s", async (to, questions) => {
  const { resume } = await start(scene(), { turns: [[inbox], [pay(500)], [mail(to)]] });
  const { paused } = await resume((state, [item]) => {
    state.approve(item);
    state.addInput([{ role: "user", content: `About ${to}.` }]);
  });
  expect(paused).toHaveLength(questions);
});

it("assumes outside content in a resumed run that has lost its memory", async () => {
  const { resume, result } = await start(scene(), { turns: [[pay(500)], [eve]] });
  result.rawResponses.at(-1).providerData = undefined;
  expect((await resume(true)).paused).toEqual([eve]);
});

it("does not count a handoff as outside content", async () => {
  const played = scene();
  await start(played, { turns: [[transfer]], handoffs: [agentFor(played, { turns: [[eve]], name: "b" })] });
  expect(played.ran).toEqual([["send_mail", eve.args]]);
});

describe("an agent used as a tool", () => {
  const named = { toolName: "read_inbox", toolDescription: "Asks another agent." };
  function delegate(runner, inner) {
    const outer = agentFor({ tools: [], seen: [] }, { turns: [[call("read_inbox", { input: added.content })]] });
    outer.tools.push(inner);
    return runner.run(outer, "Go.");
  }

  it("is refused unless it is guarded", async () => {
    const played = scene();
    const inner = agentFor(played, { turns: [[pay(50_000)]], name: "inner" }).asTool(named);
    await expect(delegate(withToolgate(new Runner(), played.options), inner)).rejects.toThrow(/agent\(agent\).asTool/);
    expect(played.ran).toEqual([]);
  });

  it("has its results fenced, its denials logged, and its input not taken for the user's words", async () => {
    const played = scene();
    const runner = withToolgate(new Runner(), played.options);
    const inner = agentFor(played, { turns: [[pay(1)], [call("sign")], [eve]], name: "inner" });
    await delegate(runner, runner.agent(inner).asTool(named));
    expect(played.ran).toEqual([["pay", { amount: 1 }]]);
    expect(played.seen[1]).toMatch(FENCE);
    const reasons = (await played.logged()).map(({ decision }) => decision.reason);
    expect(reasons.slice(-2)).toEqual(["requiresRole", "needsApproval"]);
  });

  it("is refused a model that a model map would not see", () => {
    const played = scene({ configuration: { local: "cloud" } });
    const inner = withToolgate(new Runner(), played.options).agent(agentFor(played, { turns: [] }));
    expect(() => inner.asTool({ ...named, runConfig: { model: "other" } })).toThrow(/model map/);
  });
});
