/** The `toolgate/langchain` entry. */
import { type AgentMiddleware, AIMessage, type BaseMessage, createMiddleware, ToolMessage } from "langchain";
import { createGuard, type Guard, type GuardOptions, type Payload } from "../guard.ts";

interface Named {
  model?: unknown;
  modelName?: unknown;
  /** Where a model that was given as a string keeps its name. */
  _defaultConfig?: { model?: unknown };
}

/**
 * Middleware for `createAgent`. Put it last, so that it sees the model and the messages that others have chosen.
 * A model's id is its `model` name.
 * @example
 * createAgent({ model, tools, middleware: [toolgateMiddleware({ gate, configuration: "support" })] });
 */
export function toolgateMiddleware(options: GuardOptions): AgentMiddleware {
  const guard = createGuard(options);
  return createMiddleware({
    name: "toolgate",

    async wrapModelCall(request, handler) {
      const model = request.model as Named;
      const id = [model.model, model.modelName, model._defaultConfig?.model].find((name) => typeof name === "string");
      const configuration = guard.configurationOf(model, id);
      const [offered, { messages, instruction }] = await Promise.all([
        guard.offered(configuration),
        secureHistory(guard, configuration, request.messages),
      ]);
      // A tool without `invoke` is run by the provider, where it cannot be decided again.
      const tools = request.tools.filter((tool) => "invoke" in tool && offered.has(`${tool.name}`));
      const reply = await handler({
        ...request,
        tools,
        messages,
        systemMessage: request.systemMessage.concat(`\n\n${instruction}`),
      });
      // Kept on the message, so that a call is judged by the model that made it, also after a checkpoint.
      if (AIMessage.isInstance(reply))
        reply.response_metadata = { ...reply.response_metadata, toolgate: configuration ?? null };
      return reply;
    },

    // LangChain runs a tool that was not offered if the model names it.
    async wrapToolCall(request, handler) {
      const { id = "", name } = request.toolCall;
      const caller = request.state.messages.findLast(
        (message) => AIMessage.isInstance(message) && message.tool_calls?.some((call) => call.id === id),
      );
      const recorded = (caller?.response_metadata as { toolgate?: unknown } | undefined)?.toolgate;
      try {
        await guard.require(guard.configurationOf() ?? (typeof recorded === "string" ? recorded : undefined), name);
        return await handler(request);
      } catch (error) {
        // LangChain tells the model of a tool's error only while no middleware wraps the call. Interrupts and aborts still pass.
        if ((error as { is_bubble_up?: boolean } | null)?.is_bubble_up || request.runtime.signal?.aborted) throw error;
        return new ToolMessage({ tool_call_id: id, name, status: "error", content: `${error}` });
      }
    },
  });
}

async function secureHistory(
  guard: Guard,
  configuration: string | undefined,
  history: BaseMessage[],
): Promise<{ messages: BaseMessage[]; instruction: string }> {
  const isResult = (message: BaseMessage): message is ToolMessage =>
    ["tool", "function"].includes((message as { role?: string }).role ?? message.type);
  const calls = history
    .flatMap((message) => (AIMessage.isInstance(message) ? (message.tool_calls ?? []) : []))
    .map(({ id, name }) => ({ id, name }));
  const results = history
    .filter(isResult)
    .map(({ tool_call_id, content }) => ({ id: tool_call_id, payload: payloadOf(content) }));
  const { payloads, instruction } = await guard.secure(configuration, calls, results);
  const messages = history.map((message) => {
    if (!isResult(message)) return message;
    const { id, name, status, tool_call_id } = message;
    return new ToolMessage({ id, name, status, tool_call_id, content: payloads.shift() as ToolMessage["content"] });
  });
  return { messages, instruction };
}

/** A tool's rows can arrive as a list too. Whatever is neither text nor media goes as JSON text. */
function payloadOf(content: unknown): Payload {
  if (!Array.isArray(content)) return typeof content === "string" ? content : (JSON.stringify(content) ?? "");
  const isKnown = (part: { type?: string; text?: unknown } | null): boolean =>
    typeof part?.text === "string"
      ? part.type === "text"
      : /^(image|image_url|audio|video|file)$/.test(part?.type ?? "");
  return content.map((part) =>
    isKnown(part) ? part : { type: "text", text: typeof part === "string" ? part : JSON.stringify(part) },
  );
}
