/** Agents used as tools. The SDK runs one with a runner of its own, and does not show which agent such a tool holds. */
import type { Agent, FunctionTool, RunConfig } from "@openai/agents";
import type { RequestOptions } from "./requests.ts";

/** The options of `asTool` that bear on the nested run. */
export interface Nested {
  readonly runConfig?: RequestOptions &
    Partial<Pick<RunConfig, "model" | "modelProvider" | "modelSettings" | "traceIncludeSensitiveData">>;
  readonly runOptions?: RequestOptions;
}

/** The `invoke` of each tool that was made from a guarded agent. A copy of the tool keeps it. */
const guardedInvokes = new WeakSet<object>();

/** Makes `asTool` give each nested run the options that `guardRun` returns. */
export function guardAsTool(agent: Agent, guardRun: (agent: Agent, nested: Nested) => RequestOptions): void {
  const maker = agent as unknown as { asTool(options: Nested): FunctionTool };
  const { asTool } = maker;
  maker.asTool = (options) => {
    // The nested runner does not inherit this setting from the guarded one.
    const runConfig = { traceIncludeSensitiveData: false, ...options.runConfig };
    const tool = asTool.call(agent, {
      ...options,
      runConfig,
      runOptions: { ...options.runOptions, ...guardRun(agent, options) },
    });
    guardedInvokes.add(tool.invoke);
    return tool;
  };
}

/** Throws if the tool runs an agent that is not guarded. Only the tools of `asTool` have the method `on`. */
export function requireGuardedAgent(tool: FunctionTool): void {
  if (!("on" in tool) || guardedInvokes.has(tool.invoke)) return;
  throw new Error(
    `toolgate: the tool "${tool.name}" runs an agent whose calls nobody decides. Make it with guardedRunner.agent(agent).asTool({ ... }).`,
  );
}
