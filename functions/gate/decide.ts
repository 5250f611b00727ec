import type { Decision, ToolsReply } from "../../schemas/replies.ts";
import type { User } from "../../schemas/requests.ts";
import type { EarlyReason } from "../../schemas/vocabulary.ts";
import { inGroups, isAboutReach, isEnabled, judge, outcomeOf, type Run } from "./judge.ts";
import { configurationNamed, type Rules, type Tool } from "./rules.ts";
import type { Stop } from "./stop.ts";

/** The fields that every question to the gate shares. */
export interface RunRequest {
  configuration: string;
  user?: User | undefined;
  selection?: string[] | undefined;
}

export function startRun(rules: Rules, request: RunRequest, stop?: Stop): Run {
  return {
    configuration: configurationNamed(rules, request.configuration),
    admin: request.user?.admin === true,
    selection: request.selection && new Set(request.selection),
    stop,
  };
}

export function decide(rules: Rules, run: Run, name: string): Decision {
  return decideTool(rules.tools.get(name), run, name);
}

/** Puts the gate's answer into words for the caller. */
export function decideTool(tool: Tool | undefined, run: Run, name: string): Decision {
  const reason = judge(tool, run);
  if (reason !== "none" && !isAboutReach(reason)) {
    return { tool: name, allowed: false, reason, observedOnly: false, message: earlyMessage(reason, tool, run) };
  }
  const { dataClass, labels } = tool as Tool;
  const { zone, ceiling } = run.configuration;
  if (reason === "none") {
    return { tool: name, allowed: true, reason, observedOnly: false, message: "Allowed.", dataClass, zone, ceiling };
  }
  const why =
    reason === "trustZone"
      ? `The tool returns ${dataClass} data, and this configuration can reach zone ${zone}, whose ceiling is ${ceiling}.`
      : `The tool returns data labelled ${labels.join(", ")}, and this configuration can reach a provider that is not approved for all of that.`;
  if (outcomeOf(reason, run.configuration) === "denied") {
    return { tool: name, allowed: false, reason, observedOnly: false, message: why, dataClass, zone, ceiling };
  }
  const message = `${why} It is allowed only because the configuration observes; enforce would deny it.`;
  return { tool: name, allowed: true, reason, observedOnly: true, message, dataClass, zone, ceiling };
}

function earlyMessage(reason: EarlyReason, tool: Tool | undefined, run: Run): string {
  if (tool === undefined) return "The catalog has no tool of this exact name.";
  if (reason === "requiresAdmin") return "The tool needs an admin user.";
  if (reason === "notSelected") return "The tool is not in this run's selection.";
  if (reason === "configurationGroup") {
    return inGroups(tool, run.configuration)
      ? "None of this configuration's skills lists the tool."
      : `Group ${tool.group} is not among this configuration's allowed groups.`;
  }
  if (isEnabled(tool)) return "The tool is switched off by the emergency stop.";
  return tool.groupEnabled ? "The tool is disabled." : `Group ${tool.group} is disabled.`;
}

/** Decides every tool in the catalog, in name order. */
export function listTools(rules: Rules, run: Run, explain = false): ToolsReply {
  const reply: ToolsReply = explain ? { tools: [], observed: [], denied: [] } : { tools: [], observed: [] };
  for (const tool of rules.tools.values()) {
    const outcome = outcomeOf(judge(tool, run), run.configuration);
    if (outcome === "denied") reply.denied?.push(decide(rules, run, tool.name));
    else reply.tools.push(tool.name);
    if (outcome === "observed") reply.observed.push(tool.name);
  }
  return reply;
}
