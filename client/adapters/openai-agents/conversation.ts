/** The conversation of a run, which no filter, handoff or pause can rewrite. */
import type { ModelResponse } from "@openai/agents";
import { addsTo, type Conversation, isPrincipalText, OPAQUE } from "../../guard/conversation.ts";
import { type Source, sourcesIn, withSources } from "../../guard/sources.ts";

/** What a run knows beyond its items. A filter can drop results from those, and write in the user's name. */
export interface Memory {
  /** The principal's words: those that the run was given. Undefined until it has read its input. */
  words?: Conversation;
  /** The sources of all that its models have been shown. */
  sources: readonly Source[];
}

/** What is read of a `RunState`. */
interface State {
  readonly _modelResponses: ModelResponse[];
  readonly _currentStep?: { type: string };
}

/** Takes a run's latest items, `kept`, into its memory. Returns the conversation that its calls are decided on. */
export function remember(memory: Memory, kept: Conversation): Conversation {
  const words = kept.filter(isPrincipalText);
  memory.words ??= words;
  const others = kept.filter((message) => !isPrincipalText(message));
  const added = addsTo(memory.words, words) ? OPAQUE : [];
  const conversation = withSources([...memory.words, ...others, ...added], memory.sources);
  memory.sources = sourcesIn(conversation);
  return conversation;
}

/** Leaves the memory in the state of a run that can be resumed: on its latest response, which is saved with it. */
export function saveMemory({ _modelResponses: responses, _currentStep: step }: State, memory: Memory): void {
  const latest = responses.at(-1);
  if (latest && step?.type !== "next_step_final_output")
    latest.providerData = { ...latest.providerData, toolgate: { ...memory } };
}

/** The memory of a resumed run. Without one, nobody knows what its models saw or who wrote its messages. */
export function savedMemory({ _modelResponses: responses }: State, addedWords: Conversation): Memory {
  if (responses.length === 0) return { sources: [] };
  const { words = [], sources }: Memory = responses.at(-1)?.providerData?.toolgate ?? { sources: sourcesIn(OPAQUE) };
  return { words: [...words, ...addedWords], sources };
}
