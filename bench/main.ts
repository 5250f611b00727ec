/** `npm run bench [-- SUITE...]` */
import { cpus } from "node:os";
import { decide } from "./suites/decide.ts";
import { impact } from "./suites/impact.ts";
import { mcp } from "./suites/mcp.ts";
import { memory } from "./suites/memory.ts";
import { payloads } from "./suites/payloads.ts";
import { peers } from "./suites/peers.ts";
import { playground } from "./suites/playground.ts";
import { review } from "./suites/review.ts";
import { scale } from "./suites/scale.ts";
import { size } from "./suites/size.ts";
import { stamp } from "./suites/stamp.ts";

const SUITES = new Map(
  Object.entries({ peers, decide, mcp, stamp, size, review, impact, playground, payloads, memory, scale }),
);

const chosen = process.argv.length > 2 ? process.argv.slice(2) : [...SUITES.keys()];
if (!chosen.every((name) => SUITES.has(name))) {
  console.error(`The suites are ${[...SUITES.keys()].join(", ")}.`);
  process.exit(2);
}
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of chosen) await SUITES.get(name)?.();
process.exit(0);
