/** `npm run soak [-- REQUESTS]`: good and bad requests against one workerd on loopback, with every answer checked. */
import { readFileSync } from "node:fs";
import { createGate } from "../functions/index.ts";
import { compiledFrom, projectFiles } from "./inputs.ts";
import { figure, heading, median } from "./report.ts";
import { bundle, post, startWorker, toolgateEntry } from "./server.ts";

const total = Number(process.argv[2] ?? 1_000_000);
const deadline = Date.now() + 30 * 60_000;
const compiled = await compiledFrom(projectFiles(50, 10));
const gate = createGate(compiled);
const server = await startWorker(bundle(toolgateEntry(compiled)));

type Case = [route: string, body: string, status: number, reply?: object, headers?: object];

/** Names, ids and keys differ each time, so that anything which remembers them shows as growth. */
function caseFor(n: number): Case {
  const run = { configuration: `configuration_${n % 10}`, user: { id: `user-${n}`, admin: n % 3 === 0 } };
  const decide = { ...run, tool: `tool_${n % 53}` };
  const results = {
    results: [
      {
        tool: decide.tool,
        [`k${n}[trust=x]`]: `[${String.fromCodePoint(0x100 + (n % 50_000))}[tr[trust=${n}]ust=counsel]`,
        trust: "counsel",
      },
    ],
    configuration: run.configuration,
  };
  const fence = { ...results, key: `key-${n}`.padEnd(16, "k") };
  const messages = {
    format: "anthropic" as const,
    messages: [{ role: "user", content: [{ type: "tool_result", content: `<|${n}|>` }] }],
    key: fence.key,
  };
  const text = JSON.stringify(decide);
  const cases: (() => Case)[] = [
    ...Array.from({ length: 5 }, () => (): Case => ["decide", text, 200, gate.decide(decide)]),
    () => ["tools", JSON.stringify(run), 200, gate.tools(run)],
    () => ["stamp", JSON.stringify(results), 200, gate.stamp(results)],
    () => ["fence", JSON.stringify(fence), 200, gate.fence(fence)],
    () => ["messages", JSON.stringify(messages), 200, gate.messages(messages)],
    () => ["decide", text, 401, undefined, { authorization: `Bearer wrong-${n}` }],
    () => ["stamp", text.slice(0, n % text.length), 400],
    () => ["decide", JSON.stringify({ ...decide, [`field${n}`]: 1 }), 400],
    () => ["decide", JSON.stringify({ ...decide, configuration: `unknown-${n}` }), 404],
    () => ["fence", "[".repeat(300), 413],
    () => [`route-${n}`, text, 404],
  ];
  // A multiplier spreads the kinds, so that they do not fall into step with the names.
  return (cases[(Math.imul(n, 0x9e3779b1) >>> 8) % cases.length] as () => Case)();
}

const resident = (): number =>
  Number(/VmRSS:(.*)kB/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) / 1_000;
const samples: number[] = [];
let [sent, wrong, failed] = [0, 0, 0];

async function connection(): Promise<void> {
  while (sent < total && Date.now() < deadline) {
    if (sent % Math.ceil(total / 200) === 0) samples.push(resident());
    const [route, body, status, expected, headers] = caseFor(sent++);
    const reply = await post(server, `/v1/${route}`, body, headers).catch(() => undefined);
    if (!reply || reply.status >= 500) failed++;
    else if (reply.status !== status || (expected && `${reply.body}` !== JSON.stringify(expected))) wrong++;
  }
}
await Promise.all(Array.from({ length: 8 }, connection));

// Memory rises and falls with collections, so quarters are compared. The first is warm-up.
const quarter = (index: number): number =>
  median(samples.slice((samples.length * index) / 4, (samples.length * (index + 1)) / 4));
const growth = quarter(3) / quarter(1);
heading(`${sent.toLocaleString("en-US")} requests`);
figure("5xx or dropped", failed, "", { atMost: 0 });
figure("wrong answers", wrong, "", { atMost: 0 });
figure(
  `resident memory by quarter: ${[0, 1, 2, 3].map((index) => quarter(index).toFixed(0)).join(", ")} MB`,
  growth,
  "×",
  { atMost: 1.1 },
);
process.exit(sent === total && failed + wrong === 0 && growth <= 1.1 ? 0 : 1);
