/** A reply of Anthropic's Messages API. */
import { stringify } from "../../json/stringify.ts";
import { copyOf, type JsonObject, objectAt } from "../../json/value.ts";
import { anthropic as readMessage } from "../anthropic.ts";
import type { Entry } from "../dialect.ts";
import { nameIn } from "../requests/request.ts";
import {
  argumentsIn,
  brokenOff,
  countIn,
  holdLimit,
  idOr,
  listIn,
  type ReplyShape,
  type StreamFilter,
  type TurnGate,
} from "./reply.ts";

/** The `anthropic` reply. */
export const anthropic: ReplyShape = {
  async whole(message, gate) {
    reportUsage(objectAt(message, "usage"), gate);
    const given = listIn(message.content, "content");
    const { blocks, stop_reason } = await settle(given, message.stop_reason, given.some(isProviderResult), gate);
    return copyOf(message, { content: blocks, stop_reason });
  },
  stream,
};

function entryOf(block: JsonObject): Entry | undefined {
  return readMessage({ role: "assistant", content: [block] })[0];
}

function isProviderResult(block: JsonObject): boolean {
  const kind = entryOf(block)?.kind;
  return kind === "result" || kind === "opaque";
}

/** The name of the tool, if the block is a call for the client. */
function calledIn(block: JsonObject, { passTypes }: TurnGate): string | undefined {
  const entry = entryOf(block);
  if (entry?.kind === "unknown") return passTypes.has(entry.type) ? undefined : entry.type;
  return entry?.kind === "call" && !entry.byProvider ? nameIn(entry.name) : undefined;
}

/** The blocks with their calls in normal form, or with a notice in place of the first. The others are not copied. */
async function settle(
  given: JsonObject[],
  stop: unknown,
  hasProviderResult: boolean,
  gate: TurnGate,
): Promise<{ blocks: JsonObject[]; stop_reason: unknown }> {
  const calls = new Map(
    given.flatMap((block) => {
      const name = calledIn(block, gate);
      return name === undefined ? [] : [[block, { name, arguments: argumentsIn(block.input) }] as const];
    }),
  );
  if (calls.size === 0) return { blocks: given, stop_reason: stop === "tool_use" ? "end_turn" : stop };
  const isCut = ![null, "tool_use", "end_turn", "stop_sequence", "pause_turn"].some(
    (whole) => whole === (stop ?? null),
  );
  const notice = await gate.decide({ calls: [...calls.values()], isCut, hasProviderResult });
  const [first] = calls.keys();
  const blocks = given.flatMap((block) => {
    const call = calls.get(block);
    if (!call) return [block];
    if (notice === undefined) return [copyOf(block, { id: idOr(block.id, "toolu_"), input: call.arguments })];
    return block === first ? [{ type: "text", text: notice }] : [];
  });
  return { blocks, stop_reason: notice === undefined ? "tool_use" : isCut ? stop : "end_turn" };
}

/** Blocks pass until the first call. What follows is written at the end, so that no index is left out. */
function stream(gate: TurnGate): StreamFilter {
  const hold = holdLimit();
  /** By the provider's index: the agent's index of a block that passes, or a block that is held. */
  const open = new Map<unknown, number | JsonObject>();
  /** Each held block with its deltas. A call's are joined as the text of its `input`. */
  const held = new Map<JsonObject, JsonObject[]>();
  let [count, hasProviderResult, isOver] = [0, false, false];
  let ending: JsonObject = { type: "message_delta", delta: {}, usage: { output_tokens: 0 } };
  let usage: JsonObject = {};

  function start(given: JsonObject, at: unknown): JsonObject[] {
    hasProviderResult ||= isProviderResult(given);
    if (held.size === 0 && calledIn(given, gate) === undefined) {
      hold("");
      open.set(at, count);
      return [{ type: "content_block_start", index: count++, content_block: given }];
    }
    hold(stringify(given));
    open.set(at, given);
    held.set(given, []);
    return [];
  }

  function continueBlock(event: JsonObject): JsonObject[] {
    const block = open.get(event.index);
    if (block === undefined) return [];
    if (event.type === "content_block_stop") open.delete(event.index);
    if (typeof block === "number") return [{ ...event, index: block }];
    const delta = objectAt(event, "delta");
    if (event.type === "content_block_stop" || delta.partial_json === "") return [];
    const isOfCall = block.type === "tool_use";
    hold(isOfCall ? nameIn(delta.partial_json) : stringify(delta));
    if (isOfCall) block.input = nameIn(block.input) + nameIn(delta.partial_json);
    else held.get(block)?.push(delta);
    return [];
  }

  function push(event: JsonObject): JsonObject[] {
    const message = objectAt(event, "message");
    if (event.type === "message_start" || event.type === "message_delta") {
      const counts = objectAt(event.type === "message_start" ? message : event, "usage");
      usage = { ...usage, ...copyOf(counts, {}, (field) => field.endsWith("put_tokens") && counts[field] !== null) };
      reportUsage(usage, gate);
    }
    switch (event.type) {
      case "message_start": {
        // A program that the provider runs makes its calls in the very first event.
        const blocks = listIn(message.content ?? [], "content").flatMap((block) => [
          ...start(block, "whole"),
          ...continueBlock({ type: "content_block_stop", index: "whole" }),
        ]);
        ending = { ...ending, delta: { stop_reason: message.stop_reason } };
        return [{ ...event, message: copyOf(message, { content: [], stop_reason: null }) }, ...blocks];
      }
      case "content_block_start":
        return start(objectAt(event, "content_block"), event.index);
      case "content_block_delta":
      case "content_block_stop":
        return continueBlock(event);
      case "message_delta":
        ending = event;
        return [];
      case "message_stop":
        isOver = true;
        return [];
      default:
        // No client knows any other event, so it can hold nothing that one needs.
        return event.type === "ping" ? [{ type: "ping" }] : [];
    }
  }

  return {
    push,
    isOver: () => isOver,
    async end() {
      if (!isOver) throw brokenOff();
      const delta = objectAt(ending, "delta");
      const { blocks, stop_reason } = await settle([...held.keys()], delta.stop_reason, hasProviderResult, gate);
      return [
        ...blocks.flatMap((block, at) => eventsFor(block, count + at, held.get(block))),
        { ...ending, delta: { ...delta, stop_reason } },
        { type: "message_stop" },
      ];
    },
  };
}

/** The events of one block. Without `deltas`, it is a call in normal form, or a notice. */
function eventsFor(block: JsonObject, index: number, deltas: JsonObject[] | undefined): JsonObject[] {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: deltas ? block : copyOf(block, empty) },
    ...(deltas ?? [delta]).map((each) => ({ type: "content_block_delta", index, delta: each })),
    { type: "content_block_stop", index },
  ];
}

function reportUsage(usage: JsonObject, gate: TurnGate): void {
  const inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
  if (usage.output_tokens === undefined) return;
  gate.onUsage(
    inputs.reduce((sum, field) => sum + countIn(usage, field), 0),
    countIn(usage, "output_tokens"),
  );
}
