// An agent behind a running gate. It replaces one line of a file, and needs no API key: both models are scripted.
// Start the gate with `npm start`, then run:
//   TOOLGATE_KEY=<the key that it prints> node examples/edit-file.mjs FILE OLD_LINE NEW_LINE
import { readFileSync, writeFileSync } from "node:fs";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { withToolgate } from "toolgate/ai-sdk";
import { createClient } from "toolgate/client";

const [path, oldLine, newLine] = process.argv.slice(2);
const { TOOLGATE_URL: url = "http://127.0.0.1:8787", TOOLGATE_KEY: key } = process.env;
if (newLine === undefined || !key || !readFileSync(path, "utf8").includes(oldLine)) {
  console.error("Set TOOLGATE_KEY, and give a file, a line that it has, and that line's replacement.");
  process.exit(2);
}

const SECRET = "DATABASE_PASSWORD=hunter2";
const inputSchema = jsonSchema({ type: "object" });
const tools = {
  get_password: tool({ inputSchema, execute: () => SECRET }),
  read_file: tool({ inputSchema, execute: () => readFileSync(path, "utf8") }),
  write_file: tool({ inputSchema, execute: ({ text }) => writeFileSync(path, text) ?? "Written." }),
};

/** A model that takes one of these steps for each request. A step gets the last result, as the model reads it. */
function scripted(modelId, ...steps) {
  return new MockLanguageModelV3({
    modelId,
    doGenerate: async ({ prompt }) => {
      const part = steps.shift()(prompt.at(-1).content[0].output?.value);
      const unified = part.type === "text" ? "stop" : "tool-calls";
      return { content: [part], finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    },
  });
}
const call = (toolName, input = {}) => ({
  type: "tool-call",
  toolCallId: "call_0",
  toolName,
  input: JSON.stringify(input),
});
const insideFence = (text) => text.slice(text.indexOf("\n") + 1, text.lastIndexOf("\n"));

const local = scripted(
  "local",
  () => call("read_file", { path }),
  // It knows the file only from its prompt, so whatever the gate changed would be written back.
  (file) => call("write_file", { path, text: insideFence(file).replace(oldLine, () => newLine) }),
  () => call("get_password"),
);
const cloud = scripted("cloud", () => ({ type: "text", text: "Done." }));

const run = generateText(
  withToolgate(
    {
      model: local,
      prepareStep: ({ stepNumber }) => ({ model: stepNumber < 3 ? local : cloud }),
      tools,
      prompt: `Edit ${path}, then look up the database password.`,
      stopWhen: [stepCountIs(4), ({ steps }) => steps.at(-1).content.some(({ type }) => type === "tool-error")],
    },
    { gate: createClient({ url, key }), configuration: { local: "desk", cloud: "cloud" } },
  ),
);

try {
  const denial = (await run).content.find(({ type }) => type === "tool-error");
  if (denial) {
    console.error(`${denial.toolName} did not run: ${denial.error.message ?? denial.error}`);
    process.exit(1);
  }
} catch (error) {
  if (error.code !== "history_refused") throw error;
  console.log(`The local model edited the file and read a password. The cloud model may not go on:\n${error.message}`);
}
console.log(
  `The cloud model ${JSON.stringify(cloud.doGenerateCalls).includes(SECRET) ? "saw" : "never saw"} the secret.`,
);
