/** The `toolgate/openai-agents` entry. */
import {
  Agent,
  type AgentInputItem,
  type CallModelInputFilter,
  Handoff,
  type Runner,
  RunState,
  type Tool,
} from "@openai/agents";
import { createGuard, type Guard, type GuardOptions, type Payload } from "../guard.ts";

type Output = Extract<AgentInputItem, { type: "function_call_result" }>["output"];

export interface GuardedRunner {
  run: Runner["run"];
  /** The guarded copy of an agent, which `RunState.fromString` needs to resume a run. */
  agent<A>(agent: A): A;
}

/** Tools that the provider runs, or that bypass a function's `invoke`, are not offered. Nor is their history replayed. */
const UNGUARDED_ITEM = /^(shell|computer|apply_patch|hosted_tool)_call/;

/** For each guarded copy, the agent that it was made from. */
const originals = new WeakMap<Agent, Agent>();

/**
 * Guards a runner. It runs copies of an agent and of its handoffs, so the agents themselves can be shared.
 * A model's id is the string given as the agent's or the runner's `model`.
 * @example
 * await withToolgate(new Runner(), { gate, configuration: "support" }).run(agent, "What failed?");
 */
export function withToolgate(runner: Runner, options: GuardOptions): GuardedRunner {
  const guard = createGuard(options);
  const copies = new WeakMap<Agent, Agent>();
  const configurationOf = (agent: Agent): string | undefined =>
    guard.configurationOf(agent.model || runner.config.model);
  const isGuarded = (agent: Agent): boolean => copies.get(originals.get(agent) ?? agent) === agent;

  function guarded(given: Agent): Agent {
    const agent = originals.get(given) ?? given;
    const known = copies.get(agent);
    if (known) return known;
    const copy = agent.clone({});
    copies.set(agent, copy);
    originals.set(copy, agent);
    copy.emit = agent.emit.bind(agent);
    copy.handoffs = agent.handoffs.map((next) =>
      next instanceof Handoff ? next.clone({ agent: guarded(next.agent) }) : guarded(next as Agent),
    );
    // This also sees the tools of the agent's MCP servers.
    copy.getAllTools = async (...context) =>
      guardTools(guard, configurationOf(copy), await Agent.prototype.getAllTools.apply(agent, context));
    return copy;
  }

  const filter =
    (inner: CallModelInputFilter | undefined): CallModelInputFilter =>
    async (call) => {
      if (!isGuarded(call.agent as Agent)) throw new Error(`toolgate does not guard agent ${call.agent.name}.`);
      const { input, instructions } = inner ? await inner(call) : call.modelData;
      const secured = await secureInput(guard, configurationOf(call.agent as Agent), input);
      return { input: secured.input, instructions: [instructions, secured.instruction].filter(Boolean).join("\n\n") };
    };

  const run = async (
    agent: Agent,
    input: Parameters<Runner["run"]>[1],
    runOptions: { callModelInputFilter?: CallModelInputFilter } = {},
  ): Promise<unknown> => {
    if (input instanceof RunState && !isGuarded(input.currentAgent as Agent)) {
      throw new Error(
        "This run state is not guarded. Restore it with RunState.fromString(guardedRunner.agent(agent), text).",
      );
    }
    const callModelInputFilter = filter(runOptions.callModelInputFilter ?? runner.config.callModelInputFilter);
    return runner.run(guarded(agent), input as string, {
      toolNotFoundBehavior: "return_error_to_model",
      ...runOptions,
      callModelInputFilter,
    });
  };
  return { run: run as Runner["run"], agent: <A>(agent: A) => guarded(agent as Agent) as A };
}

async function guardTools(guard: Guard, configuration: string | undefined, tools: Tool[]): Promise<Tool[]> {
  const offered = await guard.offered(configuration);
  return tools.flatMap((tool) => {
    if (tool.type !== "function" || !offered.has(tool.name)) return [];
    const invoke: typeof tool.invoke = async (...call) => {
      const refusal = await guard.require(configuration, tool.name).catch((error: Error) => error);
      return refusal ? refusal.message : tool.invoke(...call);
    };
    return [{ ...tool, invoke }];
  });
}

async function secureInput(
  guard: Guard,
  configuration: string | undefined,
  all: AgentInputItem[],
): Promise<{ input: AgentInputItem[]; instruction: string }> {
  const items = all.filter(({ type }) => !UNGUARDED_ITEM.test(type ?? ""));
  const calls = items.flatMap((item) => (item.type === "function_call" ? [{ id: item.callId, name: item.name }] : []));
  const results = items.flatMap((item) =>
    item.type === "function_call_result" ? [{ id: item.callId, payload: payloadOf(item.output) }] : [],
  );
  const { payloads, instruction } = await guard.secure(configuration, calls, results);
  const input = items.map((item) =>
    item.type === "function_call_result" ? { ...item, output: outputOf(item.output, payloads.shift() ?? "") } : item,
  );
  return { input, instruction };
}

function payloadOf(output: Output): Payload {
  return typeof output === "string" || Array.isArray(output) ? output : [output];
}

function outputOf(original: Output, payload: Payload): Output {
  if (typeof payload === "string") return { type: "text", text: payload };
  return (Array.isArray(original) ? payload : payload[0]) as Output;
}
