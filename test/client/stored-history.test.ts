import { fakeModel } from "@langchain/core/testing";
import { Agent, MemorySession, Runner, setTracingDisabled } from "@openai/agents";
import { assistantMessage, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { AIMessage, createAgent, createMiddleware } from "langchain";
import { describe, expect, it, vi } from "vitest";
import { withToolgate as guardSettings } from "../../client/adapters/ai-sdk.ts";
import { toolgateMiddleware } from "../../client/adapters/langchain.ts";
import { withToolgate as guardRunner } from "../../client/adapters/openai-agents.ts";
import { createClient } from "../../client/index.ts";
import { failureOf } from "../support/agents.ts";
import { compiledOf } from "../support/project.ts";

setTracingDisabled(true);

const compiled = compiledOf({
  enforcement: "enforce",
  providers: { away: { zone: "externalGlobal" } },
  configurations: {
    cloud: { provider: "away" },
    lenient: { provider: "away", passTypes: ["stored_history", "compaction"] },
    trial: { provider: "away", enforcement: "observe" },
  },
});
const go = { role: "user", content: "Go." };
const compaction = { type: "compaction", encrypted_content: "RW5j" };

// Each of these returns a function that makes one run, and calls `asked` when the model gets a request.
const aiSdk = (providerOptions) => (options, asked) => {
  const reply = { content: [], finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };
  const model = new MockLanguageModelV3({ doGenerate: async () => asked() ?? { ...reply, warnings: [] } });
  return generateText(guardSettings({ model, prompt: "Go.", providerOptions }, options));
};

const openAiAgents =
  ({ runner = {}, agent = {}, run = {}, input = [go] }) =>
  (options, asked) => {
    const model = new ScriptedModel([modelResponder(() => asked() ?? [assistantMessage("Done.")])]);
    return guardRunner(new Runner(runner), options).run(new Agent({ name: "a", model, ...agent }), input, run);
  };

const langChain =
  ({ modelKwargs = {}, modelSettings = {}, messages = [go] }) =>
  (options, asked) => {
    const model = Object.assign(fakeModel(), { modelKwargs }).respond(() => asked() ?? new AIMessage("Done."));
    const wrapModelCall = (request, handler) => handler({ ...request, modelSettings });
    const middleware = [createMiddleware({ name: "settings", wrapModelCall }), toolgateMiddleware(options)];
    return createAgent({ model, middleware }).invoke({ messages });
  };

const modelSettings = { providerData: { previous_response_id: "resp_1" } };
const session = Object.assign(new MemorySession(), { runCompaction: () => null });
const compacted = new AIMessage({ content: "", response_metadata: { output: [compaction] } });

describe.each([
  ["the AI SDK's previousResponseId", "stored_history", aiSdk({ openai: { previousResponseId: "resp_1" } })],
  ["the AI SDK's conversation", "stored_history", aiSdk({ openai: { conversation: "conv_1" } })],
  ["OpenAI Agents' previousResponseId", "stored_history", openAiAgents({ run: { previousResponseId: "resp_1" } })],
  ["OpenAI Agents' conversationId", "stored_history", openAiAgents({ run: { conversationId: "conv_1" } })],
  ["an agent's stored prompt", "stored_history", openAiAgents({ agent: { prompt: { promptId: "pmpt_1" } } })],
  ["an agent's providerData", "stored_history", openAiAgents({ agent: { modelSettings } })],
  ["a runner's providerData", "stored_history", openAiAgents({ runner: { modelSettings } })],
  ["OpenAI Agents' compaction item", "compaction", openAiAgents({ input: [compaction, go] })],
  ["a session that compacts", "compaction", openAiAgents({ run: { session } })],
  ["LangChain's modelKwargs", "stored_history", langChain({ modelKwargs: { conversation: "conv_1" } })],
  ["LangChain's modelSettings", "stored_history", langChain({ modelSettings: { previous_response_id: "resp_1" } })],
  ["LangChain's compaction item", "compaction", langChain({ messages: [go, compacted, go] })],
])("%s", (_, type, run) => {
  it("is refused before the model is asked, with the remedy", async () => {
    const asked = vi.fn();
    const { code, message } = await failureOf(run({ gate: createClient({ compiled }), configuration: "cloud" }, asked));
    expect([code, message]).toEqual(["invalid_request", expect.stringContaining(`list "${type}" under`)]);
    expect(asked).not.toHaveBeenCalled();
  });

  it.each(["lenient", "trial"])("passes with a warning for the configuration %s", async (configuration) => {
    const [asked, warn] = [vi.fn(), vi.spyOn(console, "warn").mockImplementation(() => {})];
    await run({ gate: createClient({ compiled }), configuration }, asked);
    expect(asked).toHaveBeenCalledOnce();
    expect(warn.mock.calls).toEqual([[expect.stringContaining(type)]]);
  });
});

it("lets other settings pass, and one that is empty", async () => {
  const asked = vi.fn();
  const run = aiSdk({ openai: { store: false, previousResponseId: undefined, promptCacheKey: "conversation" } });
  await run({ gate: createClient({ compiled }), configuration: "cloud" }, asked);
  expect(asked).toHaveBeenCalledOnce();
});

describe.each([{ type: "item_reference", id: "fco_1" }, { id: "fco_1" }, compaction])("the API, given %j,", (item) => {
  const secure = (configuration) =>
    createClient({ compiled }).messages({ format: "openai-responses", configuration, messages: [go, item] });

  it("refuses it under enforce", () =>
    expect(secure("cloud")).rejects.toMatchObject({ code: "invalid_request", field: "messages.1" }));

  it("lets it pass under observe", async () => expect((await secure("trial")).messages).toEqual([go, item]));
});
