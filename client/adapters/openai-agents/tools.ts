/** Guarded copies of function tools, which ask where the gate does, and run only what it allows. */
import {
  type Agent,
  type FunctionTool,
  getToolSearchRuntimeToolKey,
  type RunContext,
  type Tool,
  ToolGuardrailFunctionOutputFactory,
} from "@openai/agents";
import { parseObject, repeatsKey } from "../../guard/arguments.ts";
import type { Call, Needs, Verdict } from "../../guard/calls.ts";
import type { Guard } from "../../guard/guard.ts";
import type { ConfigurationName } from "../../guard/options.ts";
import { requireGuardedAgent } from "./agent-tools.ts";
import { isAnswered, seenBy, watch } from "./context.ts";
import type { Run } from "./runs.ts";

/** Whose tools these are. */
export interface Owner {
  readonly guard: Guard;
  /** The guarded copy that the runner knows. */
  readonly agent: Agent;
  readonly configuration: ConfigurationName;
  runOf(context: RunContext): Run | undefined;
}

/** What `needsApproval` has found out about a call. */
interface Checked {
  readonly text: string | undefined;
  /** The input that the SDK has prepared from that text. */
  readonly input: unknown;
  /** The verdict on a call that goes on without a pause. */
  readonly verdict?: Verdict;
  /** The run that the call has paused. */
  readonly pauses?: Run;
}

/** A tool's name in the catalog, which is `namespace.name` for one in a namespace. */
export function nameOf(tool: Tool): string {
  return getToolSearchRuntimeToolKey(tool) ?? tool.name;
}

/** The tools for one turn. Only a function tool's calls can be decided before they run, so no other kind is offered. */
export async function guardTools(owner: Owner, context: RunContext | undefined, tools: Tool[]): Promise<Tool[]> {
  const { guard, agent, configuration } = owner;
  const functions = tools.filter((tool) => tool.type === "function");
  const offered = await guard.offered(configuration, functions.map(nameOf));
  const guarded = functions
    .filter((tool) => offered.has(nameOf(tool)))
    .map(async (tool) => {
      requireGuardedAgent(tool);
      if (context) watch(context, agent);
      return guardTool(owner, tool, await guard.needs(configuration, nameOf(tool)));
    });
  return Promise.all(guarded);
}

function guardTool({ guard, agent, configuration, runOf }: Owner, tool: FunctionTool, needs: Needs): Tool {
  const checked = new Map<string, Checked>();

  function callOf(context: RunContext, id: string, text: string | undefined, input: unknown): Call {
    return {
      configuration,
      id,
      tool: nameOf(tool),
      input: () => (text === undefined || repeatsKey(text) ? undefined : input),
      conversation: () => runOf(context)?.conversation,
    };
  }

  const needsApproval: FunctionTool["needsApproval"] = async (context, input, id = "") => {
    const { text, hasStandingYes } = seenBy(context, agent, id) ?? {};
    const run = runOf(context);
    // After a yes the SDK asks again. Outside a guarded run, a yes could not be traced to its call.
    const canAsk = run !== undefined && !isAnswered(context, agent, id);
    const verdict = canAsk ? await guard.check(callOf(context, id, text, input)) : undefined;
    const appAsks = verdict?.kind !== "refuse" && !hasStandingYes && (await tool.needsApproval(context, input, id));
    const asks = appAsks || verdict?.kind === "ask";
    checked.set(id, asks && canAsk ? { text, input, pauses: run } : { text, input, verdict });
    return asks;
  };

  /** Why the call may not run, or undefined if it may. */
  async function refusal(context: RunContext, id: string, text: string): Promise<string | undefined> {
    if (!parseObject(text)) return "The arguments are not a JSON object.";
    const found = checked.get(id);
    const { input, verdict } = found?.text === text ? found : { input: undefined, verdict: undefined };
    if (verdict?.kind === "run") return undefined;
    if (verdict?.kind === "refuse") return verdict.error.message;
    const isApproved = runOf(context)?.approved.has(id) ?? false;
    return guard.require(callOf(context, id, text, input), isApproved).then(
      () => undefined,
      (error: Error) => error.message,
    );
  }

  if (!needs.arguments) {
    const invoke: FunctionTool["invoke"] = async (context, text, details) =>
      (await refusal(context, details?.toolCall?.callId ?? "", text)) ?? tool.invoke(context, text, details);
    return { ...tool, invoke, needsApproval };
  }

  // Only for a tool with its own `invoke` does the SDK apply the schema first, and run it with that very input.
  // So the last of its input guardrails stands in for a wrapper.
  const { allow, rejectContent } = ToolGuardrailFunctionOutputFactory;
  const guardrail: NonNullable<FunctionTool["inputGuardrails"]>[number] = {
    type: "tool_input",
    name: "toolgate",
    async run({ context, toolCall: { callId, arguments: text } }) {
      // A runner can be set to run guardrails before it pauses too.
      const pauses = checked.get(callId)?.pauses;
      const isPausing = pauses !== undefined && pauses === runOf(context);
      const message = isPausing ? undefined : await refusal(context, callId, text);
      return message === undefined ? allow() : rejectContent(message);
    },
  };
  return { ...tool, needsApproval, inputGuardrails: [...(tool.inputGuardrails ?? []), guardrail] };
}
