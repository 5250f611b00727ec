/**
 * `npm run soak [-- REQUESTS [SEED [HOST]]]`: good and bad requests to every interface, with every answer checked. They go
 * to workerd and then to `toolgate serve`, or to the host that is named, on loopback.
 */
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { CompiledPolicy } from "../schemas/compiled.ts";
import { officePolicy } from "./office.ts";
import { PROXY_ENV } from "./proxy.ts";
import { figure, heading, median } from "./report.ts";
import { bundle, HEAP, type Server, startServe, startWorker, toolgateEntry } from "./server.ts";
import { API } from "./soak/api.ts";
import { GATEWAY } from "./soak/gateway.ts";
import { PROXY } from "./soak/proxy.ts";
import { trialOf } from "./soak/trial.ts";
import { startUpstream } from "./soak/upstream.ts";

const HOSTS: Readonly<Record<string, (policy: CompiledPolicy) => Promise<Server>>> = {
  workerd: (policy) => startWorker(bundle(toolgateEntry(policy, PROXY_ENV)), { flags: HEAP }),
  serve: (policy) => startServe(policy, PROXY_ENV),
};
const SCENARIOS = [...API, ...PROXY, ...GATEWAY].flatMap(([scenario, share]) =>
  Array.from({ length: share }, () => scenario),
);
const CLIENTS = 48;

const [amount = "200000", seed = "1", only] = process.argv.slice(2);
const total = Number(amount);
const hosts = Object.entries(HOSTS).filter(([name]) => name === (only ?? name));
if (!(total >= 1_000) || hosts.length === 0) {
  console.error("Usage: npm run soak -- [REQUESTS, at least 1000 [SEED [workerd|serve]]]");
  process.exit(2);
}
for (const [name, start] of hosts) await soak(name, start);
process.exit();

async function soak(host: string, start: (policy: CompiledPolicy) => Promise<Server>): Promise<void> {
  heading(`${host}, seed ${seed}`);
  const upstream = await startUpstream();
  const server = await start(await officePolicy(upstream.url));
  const socketsBefore = socketsOf(server);
  const samples: number[] = [];
  const wrong = new Map<string, number>();
  let [sent, trials] = [0, 0];

  function onRequest(): void {
    if (sent++ % Math.ceil(total / 200) === 0) samples.push(residentMegabytes(server));
  }
  // With a timeout, the agent closes an idle connection before the server would.
  const agent = new Agent({ keepAlive: true, timeout: 2_000 });
  async function client(): Promise<void> {
    while (sent < total) {
      const trial = trialOf({ seed, port: server.port, agent, upstream, onRequest }, trials++);
      const scenario = trial.pick(SCENARIOS);
      await scenario(trial).catch((error) => {
        if (!existsSync(`/proc/${server.pid}`)) throw new Error(`${host} has died, after ${sent} requests.`);
        if (!wrong.has(scenario.name)) console.error(`${trial.name}, ${scenario.name}: ${error.stack}`);
        wrong.set(scenario.name, (wrong.get(scenario.name) ?? 0) + 1);
      });
      upstream.forget(trial.name);
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));

  // workerd takes a few seconds to notice the last clients that left.
  agent.destroy();
  for (let waited = 0; waited < 10 && socketsOf(server) > socketsBefore; waited++) {
    upstream.closeIdleConnections();
    await sleep(1_000);
  }

  const { open, secretAtHome, secretAway, callersKey } = upstream.counts;
  const quarters = [0, 1, 2, 3].map((at) =>
    median(samples.slice((samples.length * at) / 4, (samples.length * (at + 1)) / 4)),
  );
  console.log(`  ${sent} requests. The local provider got the secret in ${secretAtHome}.`);
  for (const [scenario, count] of wrong) console.log(`  ${scenario}: ${count} wrong`);
  check(
    "wrong answers",
    [...wrong.values()].reduce((sum, count) => sum + count, 0),
  );
  check("requests that took the secret to the cloud", secretAway);
  check("requests that took the caller's key upstream", callersKey);
  check("upstream replies still open", open);
  check(`open sockets, beyond the ${socketsBefore} at the start`, Math.max(0, socketsOf(server) - socketsBefore));
  // Memory rises and falls with collections, so quarters are compared. The first is warm-up.
  const growth = (quarters[3] as number) / (quarters[1] as number);
  check(`resident memory by quarter: ${quarters.map(Math.round).join(", ")} MB`, growth, "×", 1.1);
  server.stop();
}

function check(name: string, value: number, unit = "", atMost = 0): void {
  figure(name, value, unit, { atMost });
  if (!(value <= atMost)) process.exitCode = 1;
}

function residentMegabytes({ pid }: Server): number {
  return (Number(/VmRSS:(.*)kB/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

function socketsOf({ pid }: Server): number {
  return readdirSync(`/proc/${pid}/fd`).filter((file) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${file}`).startsWith("socket:");
    } catch {
      // It was closed after the listing.
      return false;
    }
  }).length;
}
