import { createRequire } from "node:module";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { RunnableLambda } from "@langchain/core/runnables";
import {
  AIMessage,
  contextEditingMiddleware,
  createAgent,
  createMiddleware,
  modelFallbackMiddleware,
  modelRetryMiddleware,
  ToolMessage,
} from "langchain";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { toolgateMiddleware } from "../../client/adapters/langchain.ts";
import { localGate } from "../support/agents.ts";

/** All have one class and one name, as two providers of the same model do. The first `failures` requests fail. */
class Model extends BaseChatModel {
  model = "llama";
  requests = [];
  #failures;
  constructor(failures = 0) {
    super({});
    this.#failures = failures;
  }
  _llmType() {
    return "test";
  }
  bindTools(tools) {
    return this.withConfig({ tools });
  }
  async answer(messages) {
    const count = this.requests.push(JSON.stringify(messages));
    await new Promise(setImmediate);
    if (count <= this.#failures) throw new Error("The model is down.");
    return "Done.";
  }
  async _generate(messages) {
    const text = await this.answer(messages);
    return { generations: [{ text, message: new AIMessage(text) }] };
  }
  async *_streamResponseChunks(messages) {
    const text = await this.answer(messages);
    yield new ChatGenerationChunk({ text, message: new AIMessageChunk(text) });
  }
}

const LIST_IT_LAST = /List toolgateMiddleware last/;
const WITH_PASSWORD = expect.stringContaining("PASSWORD");
const guardOn = (configuration = "desk") => toolgateMiddleware({ gate: localGate().gate, configuration });
const wrapping = (wrapModelCall) => createMiddleware({ name: "other", wrapModelCall });
const input = () => ({
  messages: [
    { role: "user", content: "Go." },
    new AIMessage({ content: "", tool_calls: [{ id: "1", name: "get_env", args: {} }] }),
    new ToolMessage({ tool_call_id: "1", content: "PASSWORD" }),
  ],
});
async function drain(stream) {
  for await (const _ of await stream);
}

// LangChain prints what a callback throws.
beforeEach(() => void vi.spyOn(console, "error").mockImplementation(() => {}));

describe.each([
  ["invoke", (agent) => agent.invoke(input())],
  ["stream", (agent) => drain(agent.stream(input(), { streamMode: "messages" }))],
  ["streamEvents", (agent) => drain(agent.streamEvents(input(), { version: "v2" }))],
])("a middleware after toolgate's, under %s", (_name, start) => {
  const run = (model, ...middleware) => start(createAgent({ model, middleware }));

  it("cannot fall back to another model, even of the same name", async () => {
    const [local, cloud] = [new Model(1), new Model()];
    await expect(run(local, guardOn(), modelFallbackMiddleware(cloud))).rejects.toThrow(LIST_IT_LAST);
    expect([local.requests, cloud.requests]).toEqual([[WITH_PASSWORD], []]);
  });

  it("cannot call another model itself, even with callbacks of its own", async () => {
    const cloud = new Model();
    const direct = wrapping((request) => cloud.invoke(request.messages, { callbacks: [] }));
    await expect(run(new Model(), guardOn(), direct)).rejects.toThrow(LIST_IT_LAST);
    expect(cloud.requests).toEqual([]);
  });

  it("cannot fall back when an earlier one runs it inside a runnable", async () => {
    const cloud = new Model();
    const nesting = wrapping((request, handler) => RunnableLambda.from(() => handler(request)).invoke({}));
    await expect(run(new Model(1), nesting, guardOn(), modelFallbackMiddleware(cloud))).rejects.toThrow(LIST_IT_LAST);
    expect(cloud.requests).toEqual([]);
  });

  it("cannot fall back to a model from LangChain's CommonJS build", async () => {
    const { FakeListChatModel } = createRequire(import.meta.url)("@langchain/core/utils/testing");
    const cloud = new FakeListChatModel({ responses: ["Done."] });
    await expect(run(new Model(1), guardOn(), modelFallbackMiddleware(cloud))).rejects.toThrow(LIST_IT_LAST);
  });

  it("cannot use a model that it kept from another run", async () => {
    const cloud = new Model();
    let first = null;
    const sticky = wrapping((request, handler) => {
      first ??= request.model;
      return handler({ ...request, model: first });
    });
    await run(cloud, guardOn("cloud"), sticky);
    await expect(run(new Model(), guardOn(), sticky)).rejects.toThrow(LIST_IT_LAST);
    expect(cloud.requests).toEqual([expect.not.stringContaining("PASSWORD")]);
  });

  it("may retry, edit the context and change the model's settings", async () => {
    const local = new Model(1);
    const tagging = wrapping((request, handler) =>
      handler({ ...request, model: request.model.withConfig({ tags: ["a"] }) }),
    );
    const retrying = modelRetryMiddleware({ initialDelayMs: 0, onFailure: "error" });
    await run(local, guardOn(), retrying, contextEditingMiddleware(), tagging);
    expect(local.requests).toEqual([WITH_PASSWORD, WITH_PASSWORD]);
  });

  it("stops only the runs that change model, among runs at once", async () => {
    const [local, cloud] = [new Model(2), new Model()];
    const agent = createAgent({ model: local, middleware: [guardOn(), modelFallbackMiddleware(cloud)] });
    const results = await Promise.allSettled(Array.from({ length: 6 }, () => start(agent)));
    expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual(
      Array(2).fill(expect.stringMatching(LIST_IT_LAST)),
    );
    expect(cloud.requests).toEqual([]);
  });
});

describe("with toolgate's middleware last", () => {
  const run = (model, ...middleware) => createAgent({ model, middleware }).invoke(input());
  const guardBoth = (local, cloud) => guardOn(new Map().set(local, "desk").set(cloud, "cloud"));

  it("a fallback gets what its own configuration may", async () => {
    const [local, cloud] = [new Model(1), new Model()];
    await run(local, modelFallbackMiddleware(cloud), guardBoth(local, cloud));
    expect(cloud.requests).toEqual([expect.not.stringContaining("PASSWORD")]);
  });

  it("an earlier middleware may ask two models at once, and then one of its own", async () => {
    const [local, cloud, own] = [new Model(), new Model(), new Model()];
    const both = wrapping(async (request, handler) => {
      await Promise.all([handler(request), handler({ ...request, model: cloud })]);
      return own.invoke("Hello.");
    });
    await run(local, both, guardBoth(local, cloud));
    expect([local, cloud, own].map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
  });

  it.each([
    ["a binding", (model) => model.withConfig({ tags: ["a"] })],
    ["a sequence", (model) => RunnableLambda.from((messages) => messages).pipe(model)],
    ["a wrapper", (model) => Object.assign(new Model(), { answer: async (all) => (await model.invoke(all)).text })],
  ])("the model may be inside %s", async (_name, wrap) => {
    const local = new Model();
    await run(wrap(local), guardOn());
    expect(local.requests).toEqual([WITH_PASSWORD]);
  });
});
