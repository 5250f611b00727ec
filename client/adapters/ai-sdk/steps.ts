/** Ties each call to the step that made it, or to the yes that it got between two runs. */
import type { ModelMessage } from "ai";
import { argumentsOf } from "../../guard/arguments.ts";
import type { Call, Verdict } from "../../guard/calls.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import type { ConfigurationName } from "../../guard/options.ts";
import { type Answer, freshAnswers } from "./answers.ts";

/** One model call, and the calls that it makes. */
interface Step {
  readonly configuration: ConfigurationName;
  conversation(): Conversation | undefined;
}

/** A call as the SDK hands it to a hook. `input` has been through the tool's schema. */
export interface ToolCall {
  readonly toolName: string;
  readonly toolCallId: string;
  readonly input: unknown;
  readonly messages: ModelMessage[];
}

/** The steps of the runs that one set of settings makes. */
export interface Steps {
  /** A tool is handed its step's messages. They tell runs apart, where call ids may repeat. */
  add(step: Step, keys: (object | undefined)[]): void;
  configurationAt(messages: ModelMessage[]): ConfigurationName;
  /** Decides a call before the SDK's approval step. Undefined for one that has been through that step. */
  check(call: ToolCall): Promise<Verdict | undefined>;
  /** Whether the gate could have asked about a call that comes back with a yes. */
  couldHaveAsked(call: ToolCall): Promise<boolean>;
  /** Throws unless the call may run. */
  require(call: ToolCall): Promise<void>;
  /** Logs each no that these messages end with. */
  logRefusals(messages: ModelMessage[]): Promise<void>;
}

/**
 * Makes an empty record of steps. `isSigned` says that the SDK checks the signature of each question that comes back with a yes.
 * `resumed` gives the step that stands in for one of an earlier run, from the messages up to its end.
 */
export function trackSteps(guard: Guard, isSigned: boolean, resumed: (messages?: ModelMessage[]) => Step): Steps {
  const steps = new WeakMap<object, Step & { verdicts: Map<string, Verdict> }>();
  const stepAt = (messages: ModelMessage[]): ReturnType<typeof steps.get> =>
    steps.get(messages) ?? steps.get(messages.at(-1) ?? messages);

  function yesTo(call: ToolCall): Answer | undefined {
    if (stepAt(call.messages)) return undefined;
    return freshAnswers(call.messages).find(
      (answer) => answer.approved && identityOf(answer.call) === identityOf(call),
    );
  }

  function callOf(call: ToolCall): Call {
    return within(stepAt(call.messages) ?? resumed(yesTo(call)?.messages), call);
  }

  return {
    add(step, keys) {
      const tracked = { ...step, verdicts: new Map() };
      for (const key of keys) if (key) steps.set(key, tracked);
    },
    configurationAt: (messages) => (stepAt(messages) ?? resumed()).configuration,
    async check(call) {
      const step = stepAt(call.messages);
      if (!step) return undefined;
      const identity = identityOf(call);
      const verdict = await guard.check(within(step, call));
      step.verdicts.set(identity, verdict);
      return verdict;
    },
    async couldHaveAsked(toolCall) {
      // The signature shows that it was asked, even if the policy has stopped asking since.
      if (isSigned) return true;
      const call = callOf(toolCall);
      const needs = await guard.needs(call.configuration, call.tool);
      if (needs.arguments || needs.messages) return true;
      return guard.require(call, false).then(
        () => false,
        () => true,
      );
    },
    async require(call) {
      const verdict = stepAt(call.messages)?.verdicts.get(identityOf(call));
      if (verdict?.kind === "refuse") throw verdict.error;
      if (verdict?.kind !== "run") await guard.require(callOf(call), yesTo(call) !== undefined);
    },
    async logRefusals(messages) {
      for (const answer of freshAnswers(messages))
        if (!answer.approved) await guard.decline(within(resumed(answer.messages), answer.call));
    },
  };
}

function within({ configuration, conversation }: Step, call: Omit<ToolCall, "messages">): Call {
  return { configuration, conversation, id: call.toolCallId, tool: call.toolName, input: () => call.input };
}

/** A verdict or a yes holds only for the same tool, id and arguments. */
function identityOf({ toolName, toolCallId, input }: Omit<ToolCall, "messages">): string {
  return JSON.stringify([toolName, toolCallId, argumentsOf(input)]);
}
