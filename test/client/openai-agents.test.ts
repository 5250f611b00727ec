import { Agent, Runner, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import * as z from "zod";
import { withToolgate } from "../../client/adapters/openai-agents.ts";
import { describeAdapter } from "../support/agents.ts";

setTracingDisabled(true);

// Here an agent changes model by handing off to another agent.
await describeAdapter("Runner", ({ steps, history, tools, seen, options }) => {
  const ids = [...new Set(steps.map(([id]) => id))];
  const models = new Map(
    ids.map((id, index) => {
      const turns = steps.flatMap(([model, calls], step) =>
        model === id ? [calls.map((name) => functionCall(name, {}, { callId: `${step}-${name}` }))] : [],
      );
      if (ids[index + 1]) turns.push([functionCall(`transfer_to_${ids[index + 1]}`, {}, { callId: `leave-${id}` })]);
      const script = turns.map((output) =>
        modelResponder(({ request }) => {
          seen.push({
            model: id,
            tools: request.tools.map(({ name }) => name),
            text: JSON.stringify([request.systemInstructions, request.input]),
          });
          return output.length > 0 ? output : [assistantMessage("Done.")];
        }),
      );
      return [id, new ScriptedModel(script)];
    }),
  );
  const shared = Object.entries(tools).map(([name, execute]) =>
    tool({ name, description: name, parameters: z.object({}), execute, errorFunction: (_, error) => error.message }),
  );
  const agent = ids.reduceRight(
    (next, id) => new Agent({ name: id, model: id, tools: shared, handoffs: next ? [next] : [] }),
    undefined,
  );
  const seeded = history.flatMap(([name, text]) => [
    { type: "function_call", callId: name, name, arguments: "{}" },
    { type: "function_call_result", callId: name, name: "read_records", status: "completed", output: text },
  ]);
  const runner = new Runner({ modelProvider: { getModel: (id) => models.get(id) } });
  return withToolgate(runner, options).run(agent, [...seeded, { role: "user", content: "Go." }]);
});
