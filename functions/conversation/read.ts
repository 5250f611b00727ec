/** Reads a conversation through its dialect: pairs each result with its call, and finds what is not known. */
import { LIMITS, MESSAGE_FORMATS, type MessageFormat } from "../../schemas/vocabulary.ts";
import { type CallEntry, type Entry, type ResultEntry, type UnknownEntry, unknownEntry } from "../dialects/dialect.ts";
import { DIALECTS } from "../dialects/index.ts";
import { ToolgateError } from "../error.ts";
import { isObject } from "../json/value.ts";

/** An entry, with the index of its message. */
export type Placed<T extends Entry> = T & { readonly message: number };

/** A result, with the calls that it may answer. */
export interface Paired extends Placed<ResultEntry> {
  /** How many of the model's turns had ended before it. */
  readonly turn: number;
  readonly calls: readonly unknown[];
  /** Those of them that the provider ran. */
  readonly providerCalls: readonly Placed<CallEntry>[];
}

/** All that the gate needs of a conversation. */
export interface Conversation {
  readonly calls: Placed<CallEntry>[];
  readonly results: Paired[];
  readonly unknown: Placed<UnknownEntry>[];
  /** It holds something whose source cannot be seen, such as a summary. */
  holdsOpaque: boolean;
  /** The turn that is still open at its end. */
  lastTurn: number;
}

/** The calls of one turn that share an id. */
interface Candidates {
  readonly turn: number;
  readonly calls: unknown[];
  readonly providerCalls: Placed<CallEntry>[];
}

const NO_CALL = { calls: [], providerCalls: [] };

/**
 * Finds a conversation's calls, results and unknown parts.
 * INVARIANT: a result belongs to the nearest earlier call with its id. Its own word about its tool is never believed.
 */
export function readConversation(format: MessageFormat, messages: readonly unknown[]): Conversation {
  limitItems(messages);
  const conversation: Conversation = { calls: [], results: [], unknown: [], holdsOpaque: false, lastTurn: 0 };
  const byId = new Map<unknown, Candidates>();
  for (const [message, value] of messages.entries()) {
    const entries = isObject(value) ? DIALECTS[format](value) : [unknownEntry(value, "", "is not an object")];
    if (entries.some(({ kind }) => kind === "unknown")) refuseOtherFormats(format, value, message);
    const turn = conversation.lastTurn;
    for (const entry of entries) {
      if (entry.kind === "opaque") {
        conversation.holdsOpaque = true;
        continue;
      }
      if (entry.kind === "unknown") {
        conversation.unknown.push({ message, ...entry });
        continue;
      }
      // An id that is missing equals one that is empty.
      const id = entry.id ?? "";
      const nearest = byId.get(id);
      if (entry.kind === "result") {
        const { calls, providerCalls } =
          entry.name === undefined ? (nearest ?? NO_CALL) : { ...NO_CALL, calls: [entry.name] };
        conversation.results.push({ message, turn, calls, providerCalls, ...entry });
        continue;
      }
      const candidates = nearest?.turn === turn ? nearest : { turn, calls: [], providerCalls: [] };
      candidates.calls.push(entry.name);
      conversation.calls.push({ message, ...entry });
      if (entry.byProvider) candidates.providerCalls.push({ message, ...entry });
      byId.set(id, candidates);
    }
    // The model's turn lasts until someone else speaks, or a tool of the client's answers.
    if (entries.some(isClientResult) || (isObject(value) && (value.role ?? "assistant") !== "assistant"))
      conversation.lastTurn++;
  }
  return conversation;
}

/** Each message, part and call can become an entry, so they are counted before any is read. */
function limitItems(messages: readonly unknown[]): void {
  let items = messages.length;
  for (const message of messages) {
    const lists = isObject(message) ? Object.values(message).filter(Array.isArray) : [];
    // An Anthropic result is itself a part, and has parts of its own.
    for (const list of lists)
      for (const item of list) items += isObject(item) && Array.isArray(item.content) ? 1 + item.content.length : 1;
  }
  if (items <= LIMITS.conversationItems) return;
  const message = `The conversation has more than ${LIMITS.conversationItems} messages, parts and calls. Send fewer.`;
  throw new ToolgateError("too_large", message, "messages");
}

function isClientResult(entry: Entry): boolean {
  return entry.kind === "result" && !entry.byProvider;
}

/** A result under the wrong format is a mistake of the caller's, so it is refused whatever the enforcement. */
function refuseOtherFormats(format: MessageFormat, value: unknown, index: number): void {
  const other = MESSAGE_FORMATS.find(
    (name) => name !== format && isObject(value) && DIALECTS[name](value).some(isClientResult),
  );
  if (other === undefined) return;
  const message = `Message ${index} holds a tool result of format ${other}. Correct "format".`;
  throw new ToolgateError("invalid_request", message, `messages.${index}`);
}
