import { LIMITS } from "../../schemas/vocabulary.ts";
import { compiledFrom, ordinaryRows, projectFiles } from "../inputs.ts";
import { HEAVY_VALUES } from "../payloads.ts";
import { figure, heading } from "../report.ts";
import { bundle, post, startWorker, toolgateEntry } from "../server.ts";

/** Local workerd has no memory limit, so V8 gets one. The rest of the 128 MB is left for the bodies' bytes. */
const HEAP_MEGABYTES = 100;

export async function memory(): Promise<void> {
  heading(
    `Requests of 8 MiB on workerd, with V8's heap capped at ${HEAP_MEGABYTES} MB: status of stamp, fence and messages`,
  );
  const script = bundle(toolgateEntry(await compiledFrom(projectFiles(50, 10))));
  const values = { rows: (bytes: number) => ordinaryRows(bytes * 0.97), ...HEAVY_VALUES };
  let failures = 0;
  for (const [name, make] of Object.entries(values)) {
    const value = make(LIMITS.requestBytes - 200);
    const results = `{"results":[{"content":${value}}]}`;
    const bodies = {
      stamp: results,
      fence: results,
      messages: `{"format":"openai-chat","messages":[{"role":"tool","content":${value}}]}`,
    };
    const statuses: string[] = [];
    for (const [route, body] of Object.entries(bodies)) {
      const server = await startWorker(script, [
        `--max-old-space-size=${HEAP_MEGABYTES - 12}`,
        "--max-semi-space-size=4",
      ]);
      const reply = await post(server, `/v1/${route}`, body).catch(() => undefined);
      server.stop();
      if (reply?.status !== 200 && reply?.status !== 413) failures++;
      statuses.push(`${reply?.status ?? "out of memory"}`);
    }
    console.log(`  ${name.padEnd(20)} ${statuses.join(", ")}`);
  }
  figure("requests that did not fit", failures, "", { atMost: 0 });
}
