import { createClient } from "../../../client/index.ts";

const format = "openai-chat";

/** An agent with a loop of its own, which asks the gate over HTTP. Its model makes one call at a time. */
export function withApi({ url, tools, model }) {
  const gate = createClient({ url, key: "key" });
  let last = { messages: [] };

  const decide = (configuration, messages, { name, arguments: input }, answer = {}) =>
    gate.decide({ configuration, tool: name, arguments: input, format, messages, ...answer });

  function resultOf({ id, name, arguments: input }, { allowed, message }) {
    return { role: "tool", tool_call_id: id, content: allowed ? tools[name](input) : message };
  }

  async function run(configuration, messages) {
    const secured = await gate.messages({ format, messages, configuration });
    const { text, calls } = model(configuration, [
      { role: "system", content: secured.instruction },
      ...secured.messages,
    ]);
    const tool_calls = calls.map(({ id, name, arguments: input }) => ({
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const [call] = calls;
    const grown = [...messages, { role: "assistant", content: text, ...(call && { tool_calls }) }];
    last = { configuration, messages: grown, call };
    if (!call) return undefined;

    const decision = await decide(configuration, messages, call);
    if (decision.reason === "needsApproval") return `${call.name} ${JSON.stringify(call.arguments)}`;
    return run(configuration, [...grown, resultOf(call, decision)]);
  }

  async function answer(given, ...said) {
    const { configuration, messages, call } = last;
    const decision = await decide(configuration, messages.slice(0, -1), call, given);
    return run(configuration, [...messages, resultOf(call, decision), ...said]);
  }

  return {
    say: (configuration, content) => run(configuration, [...last.messages, { role: "user", content }]),
    approve: () => answer({ approvedBy: "ann" }),
    decline: (content) => answer({ declinedBy: "ann" }, { role: "user", content }),
  };
}
