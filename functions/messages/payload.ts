import { LIMITS } from "../../schemas/vocabulary.ts";
import { ToolgateError } from "../error.ts";
import { copyOf, isObject } from "../json/value.ts";
import { withoutDisguisedKeys } from "../trust/clean.ts";

// Besides text parts: documents, search results, embedded resources, and the output of a shell call.
const TEXT_FIELDS = ["text", "content", "source", "resource", "stdout", "stderr"];

type Change = (text: string) => string;

/** Changes each text in a result's payload: a string, or a list of parts. Images and files have none, but may have labels. */
export function mapTexts(payload: unknown, change: Change, changeLabel?: Change): unknown {
  if (typeof payload === "string") return change(payload);
  if (Array.isArray(payload)) return payload.map((part) => mapTexts(part, change, changeLabel));
  if (!isObject(payload)) return payload;
  const part = copyOf(withoutDisguisedKeys(payload));
  for (const field of TEXT_FIELDS) {
    const isAddress = field === "source" && typeof part.source === "string";
    if (part[field] !== undefined && !isAddress) part[field] = mapTexts(part[field], change, changeLabel);
  }
  if (part.type === "text" && typeof part.data === "string") part.data = change(part.data);
  for (const field of ["title", "context", "filename", "description"]) {
    if (changeLabel && typeof part[field] === "string") part[field] = changeLabel(part[field]);
  }
  return part;
}

export function limitParts(payloads: readonly unknown[]): void {
  const count = (value: unknown): number => {
    if (Array.isArray(value)) return value.reduce((sum: number, part) => sum + 1 + count(part), 0);
    return isObject(value) ? TEXT_FIELDS.reduce((sum, field) => sum + count(value[field]), 0) : 0;
  };
  if (count(payloads) > LIMITS.parts)
    throw new ToolgateError("too_large", `The results have more than ${LIMITS.parts} parts. Send fewer.`);
}
