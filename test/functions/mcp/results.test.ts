import { expect, it } from "vitest";
import { strippedDefinition } from "../../../functions/mcp/results.ts";

it("a schema is copied only where it holds a marker", () => {
  const clean = { anyOf: [{ type: "string" }] };
  const { inputSchema } = strippedDefinition({
    inputSchema: { clean, key: { "[trust=x]": 0 }, list: [{ title: "a[trust=x]" }] },
  });
  expect(inputSchema).toEqual({ clean, key: {}, list: [{ title: "a" }] });
  expect(inputSchema.clean).toBe(clean);
});
