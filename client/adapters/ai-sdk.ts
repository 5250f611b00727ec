/** The `toolgate/ai-sdk` entry, for versions 6 and 7 of `ai`. */
import { gateway, type LanguageModel, type PrepareStepFunction, type Tool, type ToolSet } from "ai";
import { createGuard, type Guard, type GuardOptions, type Payload } from "../guard.ts";

type Model = Extract<LanguageModel, { specificationVersion: "v3" }>;
type CallOptions = Parameters<Model["doGenerate"]>[0];
type Part = Exclude<CallOptions["prompt"][number]["content"], string>[number];
type Output = Extract<Part, { type: "tool-result" }>["output"];

interface Settings {
  model: LanguageModel;
  tools?: ToolSet;
  prepareStep?: PrepareStepFunction;
  experimental_prepareStep?: PrepareStepFunction;
}

/**
 * Guards the settings of `generateText`, `streamText` or a `ToolLoopAgent`.
 * A model's id is `provider:modelId`, or `modelId` alone.
 * @example
 * await generateText(withToolgate({ model, tools, prompt }, { gate, configuration: "support" }));
 */
export function withToolgate<const S extends { model: LanguageModel }>(settings: S, options: GuardOptions): S {
  const guard = createGuard(options);
  const { model, tools = {}, prepareStep, experimental_prepareStep } = settings as Settings;
  const configurationOf = (used: LanguageModel): string | undefined =>
    typeof used === "string"
      ? guard.configurationOf(used)
      : guard.configurationOf(used, `${used.provider}:${used.modelId}`, used.modelId);
  // A tool is handed its step's messages. That array tells runs apart, where call ids may repeat.
  const steps = new WeakMap<object, string | undefined>();

  const guardedStep: PrepareStepFunction = async (step) => {
    const prepared = await (prepareStep ?? experimental_prepareStep)?.(step);
    const used = prepared?.model ?? step.model;
    const configuration = configurationOf(prepared?.model ?? model);
    for (const messages of [step.messages, prepared?.messages]) if (messages) steps.set(messages, configuration);
    const offered = await guard.offered(configuration);
    const wanted = prepared?.activeTools ?? (settings as { activeTools?: string[] }).activeTools ?? Object.keys(tools);
    // A tool that the provider runs cannot be decided again, and its result never passes through here.
    const activeTools = wanted.filter(
      (name) => offered.has(name) && (tools[name]?.type !== "provider" || tools[name].execute),
    );
    return {
      ...prepared,
      activeTools,
      model: guardModel(resolve(used), (call) => securePrompt(guard, configuration, call)),
    };
  };

  // A call that was approved between two runs has no step, and is judged by the model of the settings.
  const decide = (name: string, messages: object): Promise<void> =>
    guard.require(steps.has(messages) ? steps.get(messages) : configurationOf(model), name);
  const guarded = Object.entries(tools).map(([name, tool]) => [
    name,
    guardTool(tool, (messages) => decide(name, messages)),
  ]);
  return { ...settings, tools: Object.fromEntries(guarded), prepareStep: guardedStep };
}

function resolve(model: LanguageModel): Model {
  return (
    typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model
  ) as Model;
}

/** At the model, fresh results, thrown errors and history are all one prompt. */
function guardModel(model: Model, secure: (call: CallOptions) => Promise<CallOptions>): Model {
  return {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    supportedUrls: model.supportedUrls,
    doGenerate: async (call) => model.doGenerate(await secure(call)),
    doStream: async (call) => model.doStream(await secure(call)),
  };
}

function guardTool(tool: Tool, decide: (messages: object) => Promise<void>): Tool {
  if (!tool.execute) return tool;
  const execute = tool.execute.bind(tool);
  type Arguments = Parameters<typeof execute>;
  // The SDK looks at once whether a tool streams, so the wrapper must be of the tool's own kind.
  async function* streaming(...[input, context]: Arguments): AsyncGenerator<unknown> {
    await decide(context.messages);
    yield* execute(input, context);
  }
  async function single(...[input, context]: Arguments): Promise<unknown> {
    await decide(context.messages);
    let output = await execute(input, context);
    if (output?.[Symbol.asyncIterator]) for await (const latest of output) output = latest;
    return output;
  }
  return { ...tool, execute: tool.execute.constructor.name === "AsyncGeneratorFunction" ? streaming : single } as Tool;
}

async function securePrompt(guard: Guard, configuration: string | undefined, call: CallOptions): Promise<CallOptions> {
  const parts = call.prompt.flatMap(({ content }): Part[] => (typeof content === "string" ? [] : content));
  const calls = parts.flatMap((part) =>
    part.type === "tool-call" ? [{ id: part.toolCallId, name: part.toolName }] : [],
  );
  const results = parts.flatMap((part) =>
    part.type === "tool-result" ? [{ id: part.toolCallId, payload: payloadOf(part.output) }] : [],
  );
  const { payloads, instruction } = await guard.secure(configuration, calls, results);
  const prompt = call.prompt.map((message) => {
    if (typeof message.content === "string") return message;
    const content = message.content.map((part) =>
      part.type === "tool-result" ? { ...part, output: outputOf(part.output, payloads.shift() ?? "") } : part,
    );
    return { ...message, content } as typeof message;
  });
  return { ...call, prompt: [{ role: "system", content: instruction }, ...prompt] };
}

function payloadOf(output: Output): Payload {
  if (output.type === "execution-denied") return output.reason ?? "The call was denied.";
  if (output.type === "content" || output.type === "text" || output.type === "error-text") return output.value;
  return JSON.stringify(output.value) ?? "null";
}

function outputOf(original: Output, payload: Payload): Output {
  if (typeof payload !== "string") return { ...original, value: payload } as Output;
  if (original.type === "execution-denied") return { ...original, reason: payload };
  return { ...original, type: original.type.startsWith("error") ? "error-text" : "text", value: payload };
}
