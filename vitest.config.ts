import { defineConfig } from "vitest/config";

export default defineConfig({
  // Version 7 of the AI SDK needs Node 22, so it is installed under another name and tried only on request.
  resolve: { alias: process.env.AI_SDK === "7" ? [{ find: /^ai(?=$|\/)/, replacement: "ai-7" }] : [] },
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { WRANGLER_SEND_METRICS: "false", CLOUDFLARE_CF_FETCH_ENABLED: "false", NO_COLOR: "1" },
  },
});
