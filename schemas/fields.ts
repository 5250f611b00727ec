/** The building blocks of the YAML formats. */
import * as z from "zod";
import { LIMITS } from "./vocabulary.ts";

/**
 * Marks for the YAML reader, which otherwise forgives spelling, takes a bare key as absent and splits `a, b` into a list.
 * `exact`: only the listed spellings will do, and a comma is not split. `bare`: no value is an error, and this is the fix.
 */
export const yamlHints = z.registry<{ exact?: true; bare?: string }>();

/** The id of an entry, or the name of a tool, group or label. */
export const name = z.string().min(1).max(LIMITS.name);
export const names = z.array(name);

/** The first key of every file. */
export const version = z.literal(2).describe("The format of this file.");

/** An optional field whose bare key would otherwise select everything, or check nothing, without a word. */
export function optionalWithValue<T extends z.ZodType>(
  schema: T,
  description?: string,
  exact?: true,
): z.ZodOptional<T> {
  const optional = description === undefined ? schema.optional() : schema.optional().describe(description);
  yamlHints.add(optional, { bare: "Give it a value, or remove the key.", exact });
  return optional;
}
