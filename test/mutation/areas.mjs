/** For each area, the files under `functions/` to change, and the tests under `test/functions/` that must notice. */
const AREAS = {
  proxy: { sources: ["{proxy,upstream}/*"], tests: ["{proxy,upstream}/*", "mcp/{gateway,streams}"] },
  rules: { sources: ["gate/rules", "gate/{arguments,outside,conditions}/*"], tests: ["gate/*"] },
  dialects: {
    sources: ["{dialects,conversation}/**/*"],
    tests: ["{dialects,conversation,proxy}/*", "gate/{deliver,outside-content}", "trust/{fence,withhold}"],
  },
  mcp: { sources: ["mcp/*"], tests: ["mcp/*"] },
  core: {
    sources: ["gate/!(rules)", "trust/*", "service/{callers,tokens}"],
    tests: ["{gate,trust}/*", "conversation/*", "service/{callers,tokens}"],
  },
};

export const name = process.env.AREA;
if (!Object.hasOwn(AREAS, name)) throw new Error(`Set AREA to one of ${Object.keys(AREAS).join(", ")}.`);

export const sources = AREAS[name].sources.map((glob) => `functions/${glob}.ts`);
export const tests = AREAS[name].tests.map((glob) => `test/functions/${glob}.test.ts`);

/** `SAMPLE=2/5` splits the mutants into five parts, and tests the second. */
export const [part, parts] = (process.env.SAMPLE ?? "1/1").split("/").map(Number);
if (!(part >= 1 && part <= parts)) throw new Error("Set SAMPLE to a part and a number of parts, such as 2/5.");
