import { defineConfig } from "vitest/config";
import { tests } from "./areas.mjs";
import { warmPool } from "./warm-pool.ts";

export default defineConfig({
  plugins: [warmPool],
  test: {
    include: tests,
    isolate: false,
    setupFiles: ["test/mutation/reload.ts", "test/support/setup.ts", "test/mutation/setup.ts"],
    testTimeout: 8_000,
    env: { FUZZ_RUNS: "10" },
  },
});
