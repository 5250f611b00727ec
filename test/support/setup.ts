import fc from "fast-check";

// Seeded and short by default. FUZZ_SEED and FUZZ_RUNS make a longer run.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
