import { Agent, Runner, tool } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { withToolgate } from "../../../client/adapters/openai-agents.ts";
import { createClient } from "../../../client/index.ts";

/** An agent of OpenAI Agents for each model, with the gate in their process. */
export function withOpenAiAgents({ compiled, tools, model }) {
  const parameters = { type: "object", properties: {}, required: [], additionalProperties: true };
  const functions = Object.entries(tools).map(([name, execute]) =>
    tool({ name, description: name, parameters, strict: false, execute }),
  );

  function agentOn(configuration) {
    const responder = modelResponder((request) => {
      const { text, calls } = model(configuration, request);
      const items = calls.map(({ id, name, arguments: input }) => functionCall(name, input, { callId: id }));
      return [...(text ? [assistantMessage(text)] : []), ...items];
    });
    return new Agent({ name: configuration, model: new ScriptedModel(Array(9).fill(responder)), tools: functions });
  }

  const agents = { desk: agentOn("desk"), cloud: agentOn("cloud") };
  const asked = [];
  const runner = withToolgate(new Runner({ tracingDisabled: true }), {
    gate: createClient({ compiled }),
    configuration: new Map(Object.entries(agents).map(([name, agent]) => [agent.model, name])),
    onAsk: (one) => asked.push(one),
  });
  let last = { history: [] };

  async function run(agent, input) {
    last = await runner.run(agent, input);
    return last.interruptions.length > 0 ? asked.at(-1).question : undefined;
  }

  return {
    say: (configuration, content) => run(agents[configuration], [...last.history, { role: "user", content }]),
    approve() {
      last.state.approve(last.interruptions[0]);
      return run(last.lastAgent, last.state);
    },
    decline(message) {
      last.state.reject(last.interruptions[0], { message });
      return run(last.lastAgent, last.state);
    },
  };
}
