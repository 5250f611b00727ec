/** Where each provider's API keeps tool calls and their results. */
import type { MessageFormat } from "../../schemas/vocabulary.ts";
import { stringify } from "../json/stringify.ts";
import { isObject, type JsonObject } from "../json/value.ts";

export interface Format {
  /** The id and the tool name of each call in a message. */
  calls(message: JsonObject): [id: unknown, name: unknown][];
  isResult(item: JsonObject): boolean;
  /** Whether results are blocks in a message's `content`, not messages of their own. */
  readonly nested: boolean;
  readonly id: string;
  readonly payload: string;
}

export function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

const nameIn = (value: unknown): unknown => (isObject(value) ? value.name : undefined);

export const FORMATS: Readonly<Record<MessageFormat, Format>> = {
  "openai-chat": {
    calls: ({ role, tool_calls }) =>
      objectsIn(role === "assistant" && tool_calls).map((call) => [call.id, nameIn(call.function ?? call.custom)]),
    isResult: ({ role }) => role === "tool" || role === "function",
    nested: false,
    id: "tool_call_id",
    payload: "content",
  },
  "openai-responses": {
    calls: ({ type, call_id, name }) =>
      type === "function_call" || type === "custom_tool_call" ? [[call_id, name]] : [],
    isResult: ({ type }) => typeof type === "string" && type.endsWith("_call_output"),
    nested: false,
    id: "call_id",
    payload: "output",
  },
  anthropic: {
    calls: ({ role, content }) =>
      objectsIn(role === "assistant" && content).flatMap(({ type, id, name }) =>
        type === "tool_use" ? [[id, name]] : [],
      ),
    isResult: ({ type }) => type === "tool_result",
    nested: true,
    id: "tool_use_id",
    payload: "content",
  },
};

export function resultsIn(format: Format, message: unknown): JsonObject[] {
  if (!isObject(message)) return [];
  return (format.nested ? objectsIn(message.content) : [message]).filter(format.isResult);
}

/** No API takes a bare object as a result, but some routers do. It goes as JSON text, which can be fenced. */
export function payloadOf(format: Format, item: JsonObject): unknown {
  const payload = item[format.payload];
  return isObject(payload) && item.type !== "computer_call_output" ? stringify(payload) : payload;
}

const ENVELOPE = new Set(["type", "role", "id", "name", "status", "is_error"]);

/** A result with only the fields that its API needs, and `notice` in the shape that it expects. */
export function withheldItem(format: Format, item: JsonObject, notice: string): JsonObject {
  const kept = Object.entries(item).filter(
    ([key, value]) => (ENVELOPE.has(key) || key === format.id) && typeof value !== "object",
  );
  let payload: unknown = notice;
  if (item.type === "computer_call_output") payload = { type: "computer_screenshot" };
  if (item.type === "shell_call_output")
    payload = [{ stdout: notice, stderr: "", outcome: { type: "exit", exit_code: 0 } }];
  return { ...Object.fromEntries(kept), [format.payload]: payload };
}
