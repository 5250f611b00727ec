import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { folderWith } from "../inputs.ts";
import { freePort, start } from "../server.ts";
import { fromConda } from "./install.ts";
import { type Facts, keyed, mapValues, type Service } from "./peer.ts";

const POLICY = `package gate

default allow := false

allow if {
  tool := data.tools[input.tool]
  tool.enabled
  permitted(tool)
  configuration := data.configurations[input.configuration]
  listed(configuration.groups, tool.group)
  listed(configuration.tools, tool.name)
  tool.rank <= configuration.ceilingRank
}

permitted(tool) if not tool.requiresAdmin
permitted(_) if input.user.admin

listed(null, _)
listed(names, name) if names[name]
`;

export async function opa(facts: Facts): Promise<Service> {
  const command = fromConda("opa");
  const version = /^Version: (.*)/.exec(execFileSync(command, ["version"], { encoding: "utf8" }))?.[1];
  const configurations = mapValues(facts.configurations, ({ ceilingRank, groups, tools }) => ({
    ceilingRank,
    groups: keyed(groups) ?? null,
    tools: keyed(tools) ?? null,
  }));
  const source = folderWith({ "gate.rego": POLICY, "data.json": JSON.stringify({ ...facts, configurations }) });
  const bundle = join(folderWith({}), "bundle.tar.gz");
  // Level 2 evaluates the data ahead of time and leaves indexed rules, which is faster than levels 0 and 1.
  execFileSync(command, ["build", "--bundle", ".", "--optimize=2", "--entrypoint=gate/allow", "--output", bundle], {
    cwd: source,
  });
  const port = await freePort();
  const flags = ["--skip-version-check", "--log-level=error", "--optimize-store-for-read-speed"];
  return {
    name: `OPA ${version}`,
    server: await start(port, command, ["run", "--server", `--addr=127.0.0.1:${port}`, ...flags, "--bundle", bundle]),
    // The v0 API has no envelope around the input or the result, and costs less than v1.
    path: "/v0/data/gate/allow",
    request: (question) => question,
    allows: (reply) => JSON.parse(reply),
  };
}
