/** A conversation as a decision needs it: what the principal wrote, and where everything else came from. */
import { isObject } from "../../functions/json/value.ts";
import { DENIAL_PREFIX, NO_CONFIGURATION } from "../../schemas/vocabulary.ts";
import { type History, startRecording } from "./history.ts";

/**
 * What the gate is sent to decide a call, as messages of the `openai-chat` format. They hold no result, no attachment's
 * bytes and none of the model's words.
 */
export type Conversation = readonly Readonly<Record<string, unknown>>[];

/** Stands for content that the gate is not shown. It counts as outside content. */
export const OPAQUE: Conversation = [{ type: "held" }];

/** A result that the gate knows to hold no data. A call left without any would count as one whose result was dropped. */
export const NO_DATA = DENIAL_PREFIX + NO_CONFIGURATION;

/** Settings by which a provider adds history or search results of its own, such as `previous_response_id`. */
const ADDS_CONTENT =
  /^(previous_?(response|interaction)_?id|conversation(_?id)?|cached_?content|web_?search_?options|mcp_?servers|tools)$/i;

/** The conversation that `read` reports. */
export function transcribe(read: (history: History) => unknown): Conversation {
  const recording = startRecording();
  const prompts: Conversation[number][] = [];
  let hasOpaque = false;
  let lastTurnHasProviderResult = false;
  read({
    ...recording,
    said: (role, content) => void prompts.push({ role, content }),
    attachment: () => void prompts.push({ role: "user", content: [{ type: "file" }] }),
    opaque() {
      hasOpaque = true;
    },
    result(id, value) {
      lastTurnHasProviderResult = false;
      recording.result(id, denialIn(value));
      return () => ({ value });
    },
    note(id) {
      lastTurnHasProviderResult = false;
      recording.result(id, NO_DATA);
    },
    providerResult(id, value) {
      lastTurnHasProviderResult = true;
      recording.providerResult(id, "");
      return () => ({ value });
    },
    endTurn() {
      lastTurnHasProviderResult = false;
      recording.endTurn();
    },
  });
  const { messages, unknownTypes } = recording.finish();
  const isPartial = hasOpaque || lastTurnHasProviderResult || unknownTypes.length > 0;
  return [...prompts, ...messages, ...(isPartial ? OPAQUE : [])];
}

/** The text of a result that may be one of the gate's denials, which only the gate can tell. Otherwise empty. */
function denialIn(value: unknown): string {
  const isLoneText = isObject(value) && value.type === "text" && Object.keys(value).length === 2;
  const text = isLoneText ? value.text : value;
  return typeof text === "string" && text.startsWith(DENIAL_PREFIX) ? text : "";
}

/**
 * Whether a filter has shown the model a result, an attachment or a user's words that the conversation lacks.
 * A decision gets the conversation as it was kept, so a filter hides nothing, and what it adds counts as `OPAQUE`.
 */
export function addsTo(kept: Conversation, seen: Conversation): boolean {
  const known = new Set(kept.map((message) => JSON.stringify(message)));
  const isSystemText = ({ role }: Conversation[number]): boolean => role === "system" || role === "developer";
  return seen.some((message) => !isSystemText(message) && !known.has(JSON.stringify(message)));
}

/** Whether any of these settings of a model call lets the provider add content that is not in the request. */
export function providerAddsContent(...settings: unknown[]): boolean {
  return settings
    .filter(isObject)
    .some((fields) => Object.keys(fields).some((key) => ADDS_CONTENT.test(key) && fields[key]));
}

/** Whether a message is a text in the principal's name. */
export function isPrincipalText({ role, content }: Conversation[number]): boolean {
  return (role === "user" || role === "system") && typeof content === "string" && content !== "";
}

/** A system text as a conversation. Anything but a string is left out. */
export function systemText(content: unknown): Conversation {
  return typeof content === "string" ? [{ role: "system", content }] : [];
}
