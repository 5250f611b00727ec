import { RemoveMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import * as agents from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { removeAllTools } from "@openai/agents-core/extensions";
import * as ai from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as langchain from "langchain";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { withToolgate as guardSettings } from "../../client/adapters/ai-sdk.ts";
import { toolgateMiddleware } from "../../client/adapters/langchain.ts";
import { withToolgate as guardRunner } from "../../client/adapters/openai-agents.ts";
import { createClient } from "../../client/index.ts";
import { failureOf } from "../support/agents.ts";
import { compiledOf } from "../support/project.ts";

agents.setTracingDisabled(true);

const tool = (dataClass) => ({ group: "all", dataClass, sideEffects: false });
const compiled = compiledOf(
  {
    enforcement: "enforce",
    onWithheld: "refuse",
    providers: { home: { zone: "local" }, away: { zone: "externalGlobal" } },
    configurations: {
      desk: { provider: "home" },
      cloud: { provider: "away" },
      removing: { provider: "away", onWithheld: "remove" },
    },
  },
  { tools: { get_env: tool("secretAdjacent"), read: tool("publicContent") } },
);
const NAMES = ["get_env", "read"];
const schema = z.object({});
const execute = async () => "RESULT";

// In each run, the first model calls `called`, and then says "It is RESULT." and calls `read`. The app drops all calls
// and results, keeps those words, and goes on with the second model, whose requests land in `seen`.
function aiSdk({ called, seen, optionsFor }) {
  const call = (toolName, toolCallId) => ({ type: "tool-call", toolName, toolCallId, input: "{}" });
  const turns = [[call(called, "1")], [{ type: "text", text: "It is RESULT." }, call("read", "2")], []];
  const reply = { finishReason: { unified: "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  const [first, second] = [[], seen].map(
    (requests) =>
      new MockLanguageModelV3({
        doGenerate: async ({ prompt }) => requests.push(prompt) && { ...reply, content: turns.shift() },
      }),
  );
  const settings = {
    model: first,
    prompt: "Go.",
    tools: Object.fromEntries(NAMES.map((name) => [name, ai.tool({ inputSchema: schema, execute })])),
    stopWhen: ({ steps }) => steps.length === 3,
    prepareStep: ({ stepNumber, messages }) =>
      stepNumber < 2 ? {} : { model: second, messages: ai.pruneMessages({ messages, toolCalls: "all" }) },
  };
  return ai.generateText(guardSettings(settings, optionsFor(first, second)));
}

function openAiAgents({ called, seen, optionsFor }) {
  const first = new ScriptedModel([
    modelResponder(() => [functionCall(called, {}, { callId: "1" })]),
    modelResponder(() => [assistantMessage("It is RESULT."), functionCall("transfer_to_b", {}, { callId: "2" })]),
  ]);
  const second = new ScriptedModel([modelResponder((request) => seen.push(request) && [assistantMessage("Done.")])]);
  const tools = NAMES.map((name) => agents.tool({ name, description: name, parameters: schema, execute }));
  const next = agents.handoff(new agents.Agent({ name: "b", model: second }), { inputFilter: removeAllTools });
  const agent = new agents.Agent({ name: "a", model: first, tools, handoffs: [next] });
  return guardRunner(new agents.Runner(), optionsFor(first, second)).run(agent, "Go.");
}

const langChain =
  (trimsState) =>
  ({ called, seen, optionsFor }) => {
    const turn = (content, name, id) => new langchain.AIMessage({ id, content, tool_calls: [{ name, id, args: {} }] });
    const first = fakeModel()
      .respond(turn("", called, "1"))
      .respond(turn("It is RESULT.", "read", "2"));
    const second = fakeModel().respond((messages) => seen.push(messages) && new langchain.AIMessage("Done."));
    const isLate = ({ messages }) => messages.some(({ id }) => id === "2");
    const isOld = ({ id, tool_call_id }) => id === "1" || tool_call_id === "1";
    const trimming = langchain.createMiddleware({
      name: "trimming",
      beforeModel(state) {
        if (trimsState && isLate(state))
          return { messages: state.messages.filter(isOld).map(({ id }) => new RemoveMessage({ id })) };
      },
      wrapModelCall: (request, handler) =>
        handler(
          isLate(request)
            ? { ...request, model: second, messages: request.messages.filter((m) => !isOld(m)) }
            : request,
        ),
    });
    const tools = NAMES.map((name) => langchain.tool(execute, { name, description: name, schema }));
    const middleware = [trimming, toolgateMiddleware(optionsFor(first, second))];
    return langchain.createAgent({ model: first, tools, middleware }).invoke({ messages: ["Go."] });
  };

describe.each([
  ["the AI SDK's pruneMessages", aiSdk],
  ["a handoff's removeAllTools", openAiAgents],
  ["LangChain's wrapModelCall", langChain(false)],
  ["LangChain's RemoveMessage", langChain(true)],
])("after %s", (_, run) => {
  function attempt(called, from, to) {
    const seen = [];
    const optionsFor = (first, second) => ({
      gate: createClient({ compiled }),
      configuration: new Map([[first, from], ...(to ? [[second, to]] : [])]),
    });
    return { seen, done: run({ called, seen, optionsFor }) };
  }

  it.each(["cloud", undefined])("the model's quote of a secret does not reach the configuration %s", async (to) => {
    const { seen, done } = attempt("get_env", "desk", to);
    expect([(await failureOf(done)).code, seen]).toEqual(["history_refused", []]);
  });

  it.each([
    ["the result was no secret", "read", "desk", "cloud"],
    ["the call was denied", "get_env", "cloud", "cloud"],
    ["the next model may have the secret", "get_env", "desk", "desk"],
    ["the configuration only removes results", "get_env", "desk", "removing"],
  ])("the run goes on if %s", async (_, called, from, to) => {
    const { seen, done } = attempt(called, from, to);
    await done;
    expect(JSON.stringify(seen)).toContain("It is RESULT.");
  });
});
