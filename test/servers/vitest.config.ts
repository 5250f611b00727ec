import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

// One file runs at a time, so that no other server can take the port of one that was killed.
export default defineConfig({ test: { ...base.test, include: ["test/servers/*.suite.ts"], fileParallelism: false } });
