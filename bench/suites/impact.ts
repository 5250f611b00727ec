import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createGate } from "../../functions/index.ts";
import { measureCommand } from "../command.ts";
import { compiledFrom, folderWith, projectFiles } from "../inputs.ts";
import { figure, heading } from "../report.ts";

export async function impact(): Promise<void> {
  heading("impact over a million log lines, each from a user of its own");
  const files = projectFiles(200, 50, { enforcement: "observe" });
  const compiled = await compiledFrom(files);
  const [gate, root] = [createGate(compiled), folderWith(files)];
  const shared = {
    toolgate: 1,
    time: "2026-01-01T00:00:00.000Z",
    revision: compiled.revision,
    environment: null,
    caller: "bench",
    keyName: "main",
    route: "/v1/decide",
    admin: false,
  };
  for (let batch = 0; batch < 1_000_000; batch += 10_000) {
    let text = "";
    for (let id = batch; id < batch + 10_000; id++) {
      const configuration = `configuration_${id % 50}`;
      const decision = gate.decide({ configuration, tool: `tool_${id % 199}` });
      text += `${JSON.stringify({ ...shared, requestId: `${id}`, configuration, userId: `user-${id}`, decision })}\n`;
    }
    appendFileSync(join(root, "log.jsonl"), text);
  }
  const { milliseconds, megabytes } = measureCommand(root, "impact", join(root, "log.jsonl"));
  figure("time", milliseconds / 1_000, "s");
  figure("peak memory", megabytes, "MB", { atMost: 200 });
}
