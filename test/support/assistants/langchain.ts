import { fakeModel } from "@langchain/core/testing";
import { Command, MemorySaver } from "@langchain/langgraph";
import { AIMessage, createAgent, tool } from "langchain";
import { toolgateMiddleware } from "../../../client/adapters/langchain.ts";
import { createClient } from "../../../client/index.ts";

/** A LangChain agent for each model, on one thread, with the gate in their process. */
export function withLangChain({ compiled, tools, model }) {
  const [gate, checkpointer] = [createClient({ compiled }), new MemorySaver()];
  const schema = { type: "object", properties: {} };
  const chatTools = Object.entries(tools).map(([name, execute]) => tool(execute, { name, description: name, schema }));
  let lastConfiguration = "";

  function modelOf(configuration) {
    const chatModel = fakeModel();
    for (let count = 0; count < 9; count++)
      chatModel.respond((messages) => {
        const { text, calls } = model(configuration, messages);
        const tool_calls = calls.map(({ id, name, arguments: args }) => ({ id, name, args }));
        return new AIMessage({ id: crypto.randomUUID(), content: text, tool_calls });
      });
    return chatModel;
  }

  async function run(configuration, input) {
    lastConfiguration = configuration;
    const middleware = [toolgateMiddleware({ gate, configuration, onAsk() {} })];
    const agent = createAgent({ model: modelOf(configuration), tools: chatTools, middleware, checkpointer });
    const result = await agent.invoke(input, { configurable: { thread_id: "1" } });
    return result.__interrupt__?.[0].value.actionRequests[0].description;
  }

  const answer = (decision) => run(lastConfiguration, new Command({ resume: { decisions: [decision] } }));

  return {
    say: (configuration, content) => run(configuration, { messages: [{ role: "user", content }] }),
    approve: () => answer({ type: "approve" }),
    decline: (message) => answer({ type: "reject", message }),
  };
}
