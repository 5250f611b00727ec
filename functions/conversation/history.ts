/** What the gate learns from a conversation: whether outsiders had a say, the principal's own words, and where it may go. */
import type { MessageFormat } from "../../schemas/vocabulary.ts";
import { type Prompt, promptIn } from "../dialects/prompt.ts";
import { quote } from "../error.ts";
import { decide } from "../gate/decide.ts";
import type { History } from "../gate/outside/destinations.ts";
import type { IndexedPolicy, Tool } from "../gate/policy.ts";
import type { Run } from "../gate/run.ts";
import { sourcesOf } from "../gate/source.ts";
import { plain } from "../json/value.ts";
import { withoutFences } from "../trust/fence.ts";
import { holdsOnlyDenial } from "../trust/secure.ts";
import { type Conversation, readConversation } from "./read.ts";

/**
 * What a call's decision needs of the conversation before it. Whatever cannot be read counts as outside content. It is
 * not refused, since nothing here goes to a model.
 */
export function historyOf(policy: IndexedPolicy, format: MessageFormat, given: readonly unknown[]): History {
  const messages = given.map(plain);
  const conversation = readConversation(format, messages);
  const { results, unknown, holdsOpaque, lastTurn } = conversation;
  const tools = sourcesOf(policy, results);
  const hasOutsideResult = results.some(
    (result, index) =>
      (result.byProvider && result.turn === lastTurn) ||
      (tools[index]?.outsideContent && !holdsOnlyDenial(policy, result)),
  );

  const unread = new Set(unknown.flatMap(({ message, path }) => (path === "" ? [message] : [])));
  const prompts = messages.flatMap((message, index) => (unread.has(index) ? [] : (promptIn(message) ?? [])));
  const hasLostResult = lostResults(policy, conversation, messages).some(({ outsideContent }) => outsideContent);

  const textsOf = (isUser: boolean): string[] =>
    prompts.flatMap((prompt: Prompt) => (prompt.isUser === isUser ? withoutFences(prompt.texts.join("\n")) : []));
  const hasPasted = prompts.some(({ texts, hasAttachment }) => hasAttachment || texts.some(holdsFence));
  return {
    hasOutsideContent: hasOutsideResult || hasLostResult || hasPasted || holdsOpaque || unknown.length > 0,
    userTexts: textsOf(true),
    systemTexts: textsOf(false),
  };
}

/** Why a conversation may not go whole to a run's configuration, if it may not. The model may have repeated any result. */
export function undeliverable(
  policy: IndexedPolicy,
  format: MessageFormat,
  messages: readonly unknown[],
  run: Run,
): string | undefined {
  const conversation = readConversation(format, messages);
  const { results, unknown, holdsOpaque } = conversation;
  const hasPastedResult = messages.some((message) => promptIn(message)?.texts.some(holdsFence));
  if (unknown.length > 0 || holdsOpaque || hasPastedResult)
    return "The conversation holds something that the gate cannot read.";
  const withData = results.filter((result) => !holdsOnlyDenial(policy, result));
  for (const tool of new Set([...sourcesOf(policy, withData), ...lostResults(policy, conversation, messages)])) {
    const { allowed, message } = decide("deliver", tool, run);
    const source = tool.name ? `of ${quote(tool.name)}` : "without a call";
    if (!allowed) return `The conversation holds a result ${source}, which may not go there. ${message}`;
  }
  return undefined;
}

/** The tools whose results are gone. A client that trims its history may drop one, and keep what the model made of it. */
function lostResults(policy: IndexedPolicy, { calls, results }: Conversation, messages: readonly unknown[]): Tool[] {
  const lastUser = messages.findLastIndex((message) => promptIn(message)?.isUser);
  const answered = new Set(results.map(({ id }) => id ?? ""));
  const unanswered = calls.filter(({ id, message }) => message < lastUser && !answered.has(id ?? ""));
  return sourcesOf(
    policy,
    unanswered.map(({ name }) => ({ calls: [name] })),
  );
}

/** A fence in a prompt is a result that the client has put there. */
function holdsFence(text: string): boolean {
  return withoutFences(text).length > 1;
}
