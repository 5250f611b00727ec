import type * as z from "zod/mini";
import { type DecideRequest, decideRequest } from "../schemas/requests.ts";
import { quote, ToolgateError } from "./error.ts";
import { isObject } from "./json/value.ts";

/** Checks a request body, and names the first field at fault. */
export function validate<T>(schema: z.ZodMiniType<T>, body: unknown): T {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const field = path.join(".").slice(0, 200);
  const subject = field ? `Field ${quote(field)}` : "The body";
  throw new ToolgateError("invalid_request", `${subject} ${complaint(issue)}.`, field || undefined);
}

function complaint(issue: z.core.$ZodIssue): string {
  if (issue.code === "unrecognized_keys") return "is unknown: remove it, or check its spelling";
  if (issue.code === "invalid_type") return `must be a JSON ${issue.expected}`;
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  return issue.code === "invalid_format" ? issue.message : "is not valid";
}

/** `validate` for the hot path. Whatever the quick look does not recognise goes to the schema. */
export function validateDecide(body: unknown): DecideRequest {
  return isPlainDecide(body) ? body : validate(decideRequest, body);
}

function isPlainDecide(body: unknown): body is DecideRequest {
  if (!isObject(body) || typeof body.configuration !== "string" || typeof body.tool !== "string") return false;
  for (const key in body) if (key !== "configuration" && key !== "tool" && key !== "user") return false;
  const { user } = body;
  if (body.selection !== undefined) return false;
  if (user === undefined) return true;
  if (!isObject(user)) return false;
  for (const key in user) if (key !== "admin" && key !== "id") return false;
  const { id, admin } = user;
  return (id === undefined || typeof id === "string") && (admin === undefined || typeof admin === "boolean");
}
