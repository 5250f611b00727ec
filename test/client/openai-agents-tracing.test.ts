import { Agent, BatchTraceProcessor, Runner, setTraceProcessors, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { expect, it } from "vitest";
import * as z from "zod";
import { withToolgate } from "../../client/adapters/openai-agents.ts";
import { localGate } from "../support/agents.ts";

// This exporter takes the place of the SDK's own, which posts to OpenAI.
const exported = [];
const processor = new BatchTraceProcessor({ export: async (items) => void exported.push(...items) });
setTraceProcessors([processor]);
setTracingDisabled(false);

function agentThatCalls(called, input = {}) {
  const turns = [[functionCall(called.name, input, { callId: called.name })], [assistantMessage("Done.")]];
  const model = new ScriptedModel(turns.map((turn) => modelResponder(() => turn)));
  return new Agent({ name: `calls ${called.name}`, model, tools: [called] });
}
const getEnv = tool({ name: "get_env", description: "", parameters: z.object({}), execute: () => "PASSWORD" });
const guarded = (runner) => withToolgate(runner, { gate: localGate().gate, configuration: "desk" });

async function traceOf(run) {
  await run;
  await processor.forceFlush();
  const trace = JSON.stringify(exported.splice(0));
  expect(trace).toContain('"name":"get_env"');
  return trace;
}

it("keeps results out of the traces, where the SDK alone puts them", async () => {
  expect(await traceOf(new Runner().run(agentThatCalls(getEnv), "Go."))).toContain("PASSWORD");
  expect(await traceOf(guarded(new Runner()).run(agentThatCalls(getEnv), "Go."))).not.toContain("PASSWORD");
});

it("keeps the results of an agent used as a tool out of them too", async () => {
  const runner = guarded(new Runner());
  const inner = runner.agent(agentThatCalls(getEnv)).asTool({ toolName: "read", toolDescription: "" });
  expect(await traceOf(runner.run(agentThatCalls(inner, { input: "Go." }), "Go."))).not.toContain("PASSWORD");
});

it("traces results for an app that turns that on again", async () => {
  const runner = new Runner();
  const { run } = guarded(runner);
  runner.config.traceIncludeSensitiveData = true;
  expect(await traceOf(run(agentThatCalls(getEnv), "Go."))).toContain("PASSWORD");
});
