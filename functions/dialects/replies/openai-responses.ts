/** A reply of the Responses API. A stream's last event repeats all of its output, and clients run what they find there. */
import { stringify } from "../../json/stringify.ts";
import { copyOf, isObject, type JsonObject, objectAt } from "../../json/value.ts";
import { NOTICE_ID, openaiResponses as readItem } from "../openai-responses.ts";
import { nameIn } from "../requests/request.ts";
import {
  argumentsIn,
  brokenOff,
  countIn,
  holdLimit,
  idOr,
  listIn,
  type ModelCall,
  type ReplyShape,
  type StreamFilter,
  type TurnGate,
} from "./reply.ts";
import { eventsFor } from "./responses-events.ts";

/** The `openai-responses` reply. */
export const openaiResponses: ReplyShape = { whole, stream };

async function whole(response: JsonObject, gate: TurnGate): Promise<JsonObject> {
  const { usage, status } = response;
  if (isObject(usage)) gate.onUsage(countIn(usage, "input_tokens"), countIn(usage, "output_tokens"));
  const items = listIn(response.output, "output");
  const calls = new Map(items.flatMap((item) => (isCall(item, gate) ? [[item, modelCallOf(item)] as const] : [])));
  if (calls.size === 0) return withOutput(response, items, gate);

  const notice = await gate.decide({
    calls: [...calls.values()],
    isCut: (status ?? "completed") !== "completed" || [...calls.keys()].some((item) => item.status === "incomplete"),
    hasProviderResult: items.some((item) => readItem(item).some(({ kind }) => kind === "result" || kind === "opaque")),
  });
  const [first] = calls.keys();
  const output = items.flatMap((item) => {
    const call = calls.get(item);
    if (!call) return [item];
    if (notice === undefined) return [inNormalForm(item, call)];
    const content = [{ type: "output_text", text: notice, annotations: [] }];
    return item === first
      ? [{ type: "message", id: idOr(null, NOTICE_ID), role: "assistant", status: "completed", content }]
      : [];
  });
  return withOutput(response, output, gate);
}

/** A response repeats the request's instructions, so the agent gets its own back, without the fence's key. */
function withOutput(response: JsonObject, output: JsonObject[], { request }: TurnGate): JsonObject {
  return copyOf(response, { output, ...(response.instructions ? { instructions: request.instructions ?? null } : {}) });
}

/** Calls that no client runs. */
const BY_PROVIDER = new Set<unknown>(["clock_call", "program", "multi_agent_call"]);
const BY_EITHER = new Set<unknown>(["tool_search_call", "video_metadata_call", "video_read_call"]);

function isCall(item: JsonObject, { passTypes }: TurnGate): boolean {
  if (
    item.type === "message" ||
    BY_PROVIDER.has(item.type) ||
    (BY_EITHER.has(item.type) && item.execution === "server")
  )
    return false;
  const [entry] = readItem(item);
  return entry?.kind === "call" || (entry?.kind === "unknown" && entry.path === "" && !passTypes.has(entry.type));
}

/** The fields of a built-in tool's call that are not its arguments. */
const ENVELOPE = new Set(["type", "id", "call_id", "status", "caller", "agent", "created_by", "execution"]);

/** A custom tool's text is its argument `input`. A built-in tool's arguments are its call's fields, such as `operation`. */
function modelCallOf(item: JsonObject): ModelCall {
  const [entry] = readItem(item);
  const name = nameIn(entry?.kind === "call" ? entry.name : item.type);
  if (item.type === "function_call") return { name, arguments: argumentsIn(item.arguments) };
  if (item.type === "custom_tool_call") return { name, arguments: { input: item.input } };
  return { name, arguments: copyOf(item, {}, (field) => !ENVELOPE.has(field)) };
}

function inNormalForm(item: JsonObject, call: ModelCall): JsonObject {
  if (item.type !== "function_call") return item;
  return copyOf(item, { call_id: idOr(item.call_id, "call_"), arguments: stringify(call.arguments) });
}

const LAST_EVENT = /^response\.(completed|incomplete|failed)$/;
const PIECE_OF_CALL = /^response\.(function_call|custom_tool_call|shell_call_command|apply_patch_call)/;

/** Events pass until the first call. What follows is written anew at the end, so that no index is left out. */
function stream(gate: TurnGate): StreamFilter {
  const hold = holdLimit();
  /** The items that the agent has seen: their ids, by their indexes. */
  const passed = new Map<unknown, unknown>();
  const done: JsonObject[] = [];
  let callsStarted = 0;
  let isHolding = false;
  let last: JsonObject | undefined;
  let sequence = 0;
  const numbered = (event: JsonObject): JsonObject => ({ ...event, sequence_number: sequence++ });
  const holdsCall = (items: JsonObject[]): boolean => items.some((item) => isCall(item, gate));

  return {
    push(event) {
      const [type, { item, response }] = [nameIn(event.type), event];
      if (LAST_EVENT.test(type)) {
        last = event;
        return [];
      }
      if (isObject(item) && type === "response.output_item.done") {
        hold(stringify(item));
        done.push(item);
      }
      const isOfCall = isObject(item) ? isCall(item, gate) : PIECE_OF_CALL.test(type);
      if (isOfCall && type === "response.output_item.added") callsStarted++;
      isHolding ||= isOfCall;
      const index = event.output_index ?? objectAt(event, "item").id ?? event.item_id;
      if (isOfCall || (isHolding && !passed.has(index))) return [];
      if (isObject(item)) {
        hold(nameIn(item.id));
        passed.set(index, item.id);
      }
      return [numbered(isObject(response) ? { ...event, response: withOutput(response, [], gate) } : event)];
    },
    isOver: () => last !== undefined,
    async end() {
      if (!last) throw brokenOff();
      const given = objectAt(last, "response");
      const repeated = listIn(given.output ?? [], "output");
      // Some servers repeat nothing at the end, or only the text.
      const leavesOutCalls = holdsCall(done) && !holdsCall(repeated);
      const output = repeated.length === 0 || leavesOutCalls ? done : repeated;
      const status = nameIn(last.type).slice("response.".length);
      if (status === "completed" && output.filter((item) => isCall(item, gate)).length < callsStarted)
        throw brokenOff();
      const response = await whole(
        copyOf(given, { output, status: given.status === "incomplete" ? given.status : status }),
        gate,
      );
      const seen = new Set(passed.values());
      const firstHeld = output.findIndex((item) => isCall(item, gate));
      const rest = (response.output as JsonObject[])
        .slice(firstHeld === -1 ? Infinity : firstHeld)
        .filter((item) => item.id === undefined || !seen.has(item.id) || isCall(item, gate));
      return [...rest.flatMap((item, at) => eventsFor(item, passed.size + at)), { ...last, response }].map(numbered);
    },
  };
}
