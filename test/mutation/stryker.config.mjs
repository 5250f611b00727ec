import { name, part, parts, sources } from "./areas.mjs";

export default {
  testRunner: "vitest",
  vitest: { configFile: "test/mutation/vitest.config.ts", related: false },
  plugins: ["@stryker-mutator/vitest-runner", "./test/mutation/sample.mjs"],
  checkers: parts > 1 ? ["sample"] : [],
  mutate: sources,
  // This names no file, because Stryker cannot use TypeScript 7.
  tsconfigFile: "none",
  disableTypeChecks: false,
  ignorePatterns: ["/dist", "/.cache", "/.wrangler", "/test/conformance"],
  concurrency: 1,
  // A new process now and then, so that what mutants leave running does not pile up.
  maxTestRunnerReuse: 300,
  timeoutMS: 5_000,
  incremental: true,
  incrementalFile: `.cache/mutation/${name}-${part}-of-${parts}.json`,
  tempDirName: `.cache/mutation/${name}`,
  reporters: ["clear-text", "progress-append-only"],
  clearTextReporter: { reportTests: false, logTests: false },
};
