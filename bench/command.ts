import { spawnSync } from "node:child_process";

// Not getrusage: a child inherits its parent's peak there.
const REPORT_MEMORY = `data:text/javascript,import fs from "node:fs";
  process.on("exit", () => console.error(/VmHWM:(.*)kB/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]));`;

/** Runs the built command line, and returns its wall time and peak memory. */
export function measureCommand(root: string, ...args: string[]): { milliseconds: number; megabytes: number } {
  const start = performance.now();
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", REPORT_MEMORY, "dist/tooling/cli/main.js", "-C", root, ...args],
    {
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
      maxBuffer: 1 << 28,
    },
  );
  if (status !== 0) throw new Error(`toolgate ${args[0]} failed: ${stderr.slice(0, 500)}`);
  return {
    milliseconds: performance.now() - start,
    megabytes: (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6,
  };
}
