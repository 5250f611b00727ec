/** The files in `schemas/json/`, as they should be. A test compares them with what is committed. */
import * as z from "zod";
import { catalogSchema } from "../../schemas/catalog.ts";
import { logLine } from "../../schemas/log.ts";
import { policyFileSchema } from "../../schemas/policy.ts";
import { testFileSchema } from "../../schemas/tests.ts";
import { openApiDocument } from "./openapi.ts";

/** Draft 7 is what YAML language servers know best. */
function forEditors(schema: z.core.$ZodType): object {
  return { ...z.toJSONSchema(schema, { target: "draft-7" }), patternProperties: { "^x-": true } };
}

/** The text of each file, by its path. */
export function generatedFiles(): Map<string, string> {
  const documents = {
    "policy.schema.json": forEditors(policyFileSchema),
    "tests.schema.json": forEditors(testFileSchema),
    "catalog.schema.json": z.toJSONSchema(catalogSchema),
    "log.schema.json": z.toJSONSchema(logLine, { io: "input" }),
    "openapi.json": openApiDocument(),
  };
  return new Map(
    Object.entries(documents).map(([name, json]) => [`schemas/json/${name}`, `${JSON.stringify(json, null, 2)}\n`]),
  );
}
