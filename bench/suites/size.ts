import { gzipSync } from "node:zlib";
import { figure, heading } from "../report.ts";
import { bundle, toolgateEntry } from "../server.ts";

export async function size(): Promise<void> {
  heading("The Worker without its policy, gzipped");
  figure("as wrangler bundles it by default", gzipSync(bundle(toolgateEntry(null))).length / 1024, "KiB", {
    atMost: 80,
  });
  figure("minified", gzipSync(bundle(toolgateEntry(null), true)).length / 1024, "KiB");
}
