import { compiledFrom, ordinaryRows, projectFiles } from "../inputs.ts";
import { HOSTILE_TEXTS, ordinaryText, resultWith } from "../payloads.ts";
import { figure, heading, race } from "../report.ts";
import { bundle, cpuPerRequest, type Server, startWorker, toolgateEntry } from "../server.ts";

const BARE = "export default { async fetch(request) { return new Response(JSON.stringify(await request.json())); } };";

export async function payloads(): Promise<void> {
  const bare = await startWorker(BARE);
  const gate = await startWorker(bundle(toolgateEntry(await compiledFrom(projectFiles(50, 10, { log: "denied" })))));
  const load =
    (server: Server, body: string, route = "stamp") =>
    async () =>
      (await cpuPerRequest(server, `/v1/${route}`, [body], 6, 1)) / 1_000;

  heading("1 MB on workerd: CPU per request");
  const rows = ordinaryRows(1e6);
  const rowsAsResults = JSON.stringify({
    results: JSON.parse(ordinaryRows(0.8e6)).results[0].content.map((content: object, id: number) => ({
      tool: "tool_0",
      call_id: `${id}`,
      content,
    })),
  });
  const messages = JSON.stringify({
    format: "openai-chat",
    messages: [{ role: "tool", content: ordinaryRows(0.87e6) }],
  });
  const cpu = await race(9, {
    bare: load(bare, rows),
    stamp: load(gate, rows),
    bareMany: load(bare, rowsAsResults),
    stampMany: load(gate, rowsAsResults),
    fence: load(gate, rows, "fence"),
    messages: load(gate, messages, "messages"),
  });
  figure("bare Worker that parses and serialises rows", cpu.bare, "ms");
  figure("/v1/stamp, rows in one result", cpu.stamp, "ms");
  figure("  against bare", cpu.stamp / cpu.bare, "×", { atMost: 1.2 });
  figure("/v1/stamp, each row a result", cpu.stampMany, "ms");
  figure("  against bare", cpu.stampMany / cpu.bareMany, "×", { atMost: 1.2 });
  figure("/v1/fence, rows in one result", cpu.fence, "ms");
  figure("/v1/messages, rows as one text", cpu.messages, "ms");

  heading("/v1/stamp on workerd: hostile text against ordinary text of 1 MB, and 4 MB against 1 MB");
  for (const [name, make] of Object.entries(HOSTILE_TEXTS)) {
    const time = await race(3, {
      ordinary: load(gate, resultWith(ordinaryText(1e6))),
      one: load(gate, resultWith(make(1e6))),
      four: load(gate, resultWith(make(4e6))),
    });
    figure(
      `${name} (${time.one.toFixed(0)} ms; 4 MB takes ${(time.four / time.one).toFixed(1)}×)`,
      time.one / time.ordinary,
      "×",
      { atMost: 15 },
    );
  }
  for (const server of [bare, gate]) server.stop();
}
