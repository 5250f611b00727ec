import { defineConfig } from "vitest/config";
import { tests } from "./areas.mjs";
import { warmPool } from "./warm-pool.ts";

/** Stryker passes over a test file that fails to load, and would then report what that file covers as untested. */
const allFilesLoad = {
  name: "all-files-load",
  configureVitest({ vitest, project }) {
    vitest.config.reporters.push({
      onTestRunEnd(files) {
        const failed = files.find((file) => file.errors().length > 0);
        if (failed && project.getProvidedContext().mode === "dry-run")
          throw new Error(`${failed.moduleId} does not load: ${failed.errors()[0].message}`);
      },
    });
  },
};

export default defineConfig({
  plugins: [warmPool, allFilesLoad],
  test: {
    include: tests,
    // This one starts the built command line, which has no mutants.
    exclude: ["**/first-text.test.ts"],
    isolate: false,
    setupFiles: ["test/mutation/reload.ts", "test/support/setup.ts", "test/mutation/setup.ts"],
    testTimeout: 8_000,
    env: { FUZZ_RUNS: "10" },
  },
});
