import { gzipSync } from "node:zlib";
import { workerEntry } from "../../tooling/compile/entry.ts";
import { figure, heading } from "../report.ts";
import { bundle } from "../server.ts";

export async function size(): Promise<void> {
  const sizeOf = (playground: boolean): number =>
    gzipSync(bundle(workerEntry(process.cwd(), "const compiled = null;", { playground }), true)).length / 1024;
  heading("The Worker without its policy, minified and gzipped");
  figure("as deployed", sizeOf(false), "KiB", { atMost: 90 });
  figure("with `playground: true`", sizeOf(true), "KiB");
}
