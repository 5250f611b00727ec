import { fakeModel } from "@langchain/core/testing";
import { AIMessage, createAgent, createMiddleware, tool } from "langchain";
import * as z from "zod";
import { toolgateMiddleware } from "../../client/adapters/langchain.ts";
import { describeAdapter } from "../support/agents.ts";

await describeAdapter("createAgent", ({ steps, history, tools, seen, options }) => {
  const models = steps.map(([id, calls], step) => {
    let offered = [];
    const model = fakeModel().respond((messages) => {
      seen.push({ model: id, tools: offered, text: JSON.stringify(messages.map(({ content }) => content)) });
      return new AIMessage({
        content: "",
        tool_calls: calls.map((name) => ({ id: `${step}-${name}`, name, args: {} })),
      });
    });
    const bindTools = model.bindTools.bind(model);
    model.bindTools = (bound) => {
      offered = bound.map(({ name }) => name);
      return bindTools(bound);
    };
    return Object.assign(model, { model: id });
  });
  const chooser = createMiddleware({
    name: "chooser",
    wrapModelCall: (request, handler) => handler({ ...request, model: models[seen.length] }),
  });
  const seeded = history.flatMap(([name, content]) => [
    { role: "assistant", content: "", tool_calls: [{ id: name, name, args: {} }] },
    { role: "tool", tool_call_id: name, name: "read_records", content },
  ]);
  const agent = createAgent({
    model: models[0],
    tools: Object.entries(tools).map(([name, execute]) =>
      tool(execute, { name, description: name, schema: z.object({}) }),
    ),
    middleware: [chooser, toolgateMiddleware(options)],
  });
  return agent.invoke({ messages: [...seeded, { role: "user", content: "Go." }] });
});
