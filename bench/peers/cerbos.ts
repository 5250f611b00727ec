import { join } from "node:path";
import { folderWith } from "../inputs.ts";
import { freePort, start } from "../server.ts";
import { fromNpm, NotInstalled, requirePeer } from "./install.ts";
import { type ConfigurationFacts, conditionOf, type Facts, type Service } from "./peer.ts";

/** Not the package's launcher: that would be the process whose CPU time is read. */
function binary(): string {
  const name = `@cerbos/cerbos-${process.platform}-${process.arch}`;
  try {
    return requirePeer.resolve(name);
  } catch {
    throw new NotInstalled(`npm did not install ${name}.`);
  }
}

/** Each configuration is a kind of resource, so that Cerbos's index leaves one rule to evaluate. */
function policy(resource: string, facts: ConfigurationFacts): string {
  const expr = conditionOf(facts, "R.attr", "P.attr.admin", (value, list) => `${value} in ${JSON.stringify(list)}`);
  const rules = [{ actions: ["call"], effect: "EFFECT_ALLOW", roles: ["user"], condition: { match: { expr } } }];
  return JSON.stringify({ apiVersion: "api.cerbos.dev/v1", resourcePolicy: { version: "default", resource, rules } });
}

export async function cerbos({ tools, configurations }: Facts): Promise<Service> {
  const version = fromNpm("cerbos");
  const policies = Object.entries(configurations).map(([name, facts]) => [`${name}.json`, policy(name, facts)]);
  const port = await freePort();
  const settings = {
    server: {
      httpListenAddr: `127.0.0.1:${port}`,
      // Cerbos passes each HTTP request to its own gRPC listener, and a Unix socket is cheaper than TCP.
      grpcListenAddr: `unix:${join(folderWith({}), "grpc")}`,
      metricsEnabled: false,
      apiExplorerEnabled: false,
      logRequestPayloads: false,
    },
    storage: { driver: "disk", disk: { directory: folderWith(Object.fromEntries(policies)), watchForChanges: false } },
    schema: { enforcement: "none" },
    audit: { enabled: false },
    telemetry: { disabled: true },
  };
  const config = join(folderWith({ "cerbos.yaml": JSON.stringify(settings) }), "cerbos.yaml");
  return {
    name: `Cerbos ${version}`,
    server: await start(port, binary(), ["server", `--config=${config}`, "--log-level=error"]),
    path: "/api/check/resources",
    request: ({ configuration, tool, user }) => ({
      principal: { id: user.id, roles: ["user"], attr: { admin: user.admin } },
      resources: [{ actions: ["call"], resource: { kind: configuration, id: tool, attr: tools[tool] } }],
    }),
    allows: (reply) => JSON.parse(reply).results[0].actions.call === "EFFECT_ALLOW",
  };
}
