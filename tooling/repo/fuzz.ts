/** `npm run fuzz`: the property tests, for longer and from a new seed. `FUZZ_SEED` repeats a run. */
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { listFiles } from "../compile/files.ts";

const { FUZZ_SEED = `${randomInt(2 ** 31)}`, FUZZ_RUNS = "20000" } = process.env;
const files = listFiles(".", "test", (name) => name.endsWith(".test.ts")).filter((path) =>
  readFileSync(path, "utf8").includes("fast-check"),
);
console.log(`FUZZ_SEED=${FUZZ_SEED} FUZZ_RUNS=${FUZZ_RUNS}`);
const command = ["node_modules/vitest/vitest.mjs", "run", "--testTimeout=3600000", ...files];
process.exitCode =
  spawnSync(process.execPath, command, { stdio: "inherit", env: { ...process.env, FUZZ_SEED, FUZZ_RUNS } }).status ?? 1;
