import * as ai from "ai";
import * as mocks from "ai/test";
import { withToolgate } from "../../client/adapters/ai-sdk.ts";
import { describeAdapter } from "../support/agents.ts";

// `AI_SDK=7` swaps the package: see vitest.config.ts.
const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const usage = { inputTokens: {}, outputTokens: {} };

function settingsFor({ steps, history, tools, seen }) {
  const models = steps.map(([modelId, calls], step) => {
    const content = calls.map((toolName) => ({
      type: "tool-call",
      toolCallId: `${step}-${toolName}`,
      toolName,
      input: "{}",
    }));
    const finishReason = { unified: calls.length > 0 ? "tool-calls" : "stop" };
    const record = (call) =>
      seen.push({
        model: modelId,
        tools: (call.tools ?? []).map(({ name }) => name),
        text: JSON.stringify(call.prompt),
      });
    return new Mock({
      modelId,
      doGenerate: async (call) => record(call) && { content, finishReason, usage, warnings: [] },
      doStream: async (call) =>
        record(call) && {
          stream: mocks.convertArrayToReadableStream([...content, { type: "finish", finishReason, usage }]),
        },
    });
  });
  const seeded = history.flatMap(([toolName, value]) => [
    { role: "assistant", content: [{ type: "tool-call", toolCallId: toolName, toolName, input: {} }] },
    {
      role: "tool",
      content: [
        { type: "tool-result", toolCallId: toolName, toolName: "read_records", output: { type: "text", value } },
      ],
    },
  ]);
  return {
    model: models[0],
    prepareStep: ({ stepNumber }) => ({ model: models[stepNumber] }),
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, execute]) => [
        name,
        ai.tool({ inputSchema: ai.jsonSchema({ type: "object" }), execute }),
      ]),
    ),
    messages: [...seeded, { role: "user", content: "Go." }],
    stopWhen: ({ steps: done }) => done.length >= steps.length,
  };
}

await describeAdapter("generateText", (scenario) =>
  ai.generateText(withToolgate(settingsFor(scenario), scenario.options)),
);

await describeAdapter("streamText", async (scenario) => {
  const { fullStream } = ai.streamText(withToolgate({ ...settingsFor(scenario), onError: () => {} }, scenario.options));
  for await (const part of fullStream) if (part.type === "error") throw part.error;
});

await describeAdapter("ToolLoopAgent", (scenario) => {
  const { messages, ...settings } = settingsFor(scenario);
  return new ai.ToolLoopAgent(withToolgate(settings, scenario.options)).generate({ messages });
});
