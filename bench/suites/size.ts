import { gzipSync } from "node:zlib";
import { figure, heading } from "../report.ts";
import { bundle, toolgateEntry } from "../server.ts";

export async function size(): Promise<void> {
  heading("The Worker without its policy, gzipped");
  figure("not minified", gzipSync(bundle(toolgateEntry(null))).length / 1024, "KiB", {
    atMost: 80,
  });
  figure("minified, as wrangler.toml has it", gzipSync(bundle(toolgateEntry(null), true)).length / 1024, "KiB");
}
