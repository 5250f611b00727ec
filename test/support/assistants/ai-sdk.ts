import { generateText, jsonSchema, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { withToolgate } from "../../../client/adapters/ai-sdk.ts";
import { createClient } from "../../../client/index.ts";

/** An agent of the AI SDK, with the gate in its process. */
export function withAiSdk({ compiled, tools, model }) {
  const gate = createClient({ compiled });
  const inputSchema = jsonSchema({ type: "object" });
  const toolSet = Object.fromEntries(
    Object.entries(tools).map(([name, execute]) => [name, tool({ inputSchema, execute })]),
  );
  let last = { messages: [] };

  function modelOf(configuration) {
    async function doGenerate({ prompt }) {
      const { text, calls } = model(configuration, prompt);
      const parts = calls.map(({ id, name, arguments: input }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input: JSON.stringify(input),
      }));
      return {
        content: [{ type: "text", text }, ...parts],
        finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    }
    return new MockLanguageModelV3({ doGenerate });
  }

  async function run(configuration, message) {
    const [messages, asked] = [[...last.messages, message], []];
    const settings = { model: modelOf(configuration), tools: toolSet, messages, stopWhen: () => false };
    const result = await generateText(withToolgate(settings, { gate, configuration, onAsk: (one) => asked.push(one) }));
    const request = result.content.find(({ type }) => type === "tool-approval-request");
    // Version 7 keeps only the last step's messages in `response`.
    const added = result.responseMessages ?? result.response.messages;
    last = { configuration, messages: [...messages, ...added], approvalId: request?.approvalId };
    return request && asked.at(-1).question;
  }

  function answer(given) {
    const { configuration, approvalId } = last;
    return run(configuration, { role: "tool", content: [{ type: "tool-approval-response", approvalId, ...given }] });
  }

  return {
    say: (configuration, content) => run(configuration, { role: "user", content }),
    approve: () => answer({ approved: true }),
    decline: (reason) => answer({ approved: false, reason }),
  };
}
