import * as z from "zod";
import { name, names, reading, version } from "./policy.ts";
import { DATA_CLASSES, OUTCOMES, REASONS, ROLES, ZONES } from "./vocabulary.ts";

/** A bare key would select everything, or check nothing, without a word. */
function filled<T extends z.ZodType>(schema: T): z.ZodOptional<T> {
  const optional = schema.optional();
  reading.add(optional, { bare: "Give it a value, or remove the key." });
  return optional;
}

const environments = filled(names).describe(
  'Where the test runs; "base" is the policy without --env. Absent: everywhere.',
);

const example = z.strictObject({
  configuration: name,
  tool: name,
  role: filled(z.enum(ROLES)).describe("Absent: user."),
  selection: filled(names),
  expect: z.enum(OUTCOMES),
  reason: filled(z.enum(REASONS)),
  environments,
});

const selector = z.strictObject({
  configurations: filled(names),
  zones: filled(z.array(z.enum(ZONES))),
  roles: filled(z.array(z.enum(ROLES))),
  tools: filled(names),
  groups: filled(names),
  labels: filled(names),
  dataClasses: filled(z.array(z.enum(DATA_CLASSES))),
});

const invariant = z.strictObject({
  for: filled(selector).describe("The cases that it is about. Every key must match. Absent: all cases."),
  except: filled(selector).describe("Cases to leave out."),
  expect: filled(z.array(z.enum(OUTCOMES))).describe("The outcomes that the cases may have."),
  staysWithin: filled(z.enum(ZONES)).describe("The least trusted zone that the cases may reach."),
  environments,
});

/** One YAML file under `policy/tests/`. A test's key is its name. */
export const testFileSchema = z.strictObject({
  version,
  examples: z.record(name, example).optional(),
  invariants: z.record(name, invariant).optional(),
});

export type Example = z.infer<typeof example>;
export type Selector = z.infer<typeof selector>;
export type Invariant = z.infer<typeof invariant>;
