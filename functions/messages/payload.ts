import { isObject, type JsonObject } from "../json/value.ts";
import { withoutDisguisedKeys } from "../trust/clean.ts";

type Change = (text: string) => string;

/** Changes each text in a result's payload: a string, or a list of parts. Images and files have none, but may have labels. */
export function mapTexts(payload: unknown, change: Change, changeLabel?: Change): unknown {
  if (typeof payload === "string") return change(payload);
  if (Array.isArray(payload)) return payload.map((part) => mapTexts(part, change, changeLabel));
  if (!isObject(payload)) return payload;
  const part: JsonObject = { ...withoutDisguisedKeys(payload) };
  // Besides text parts: documents, search results, embedded resources, and the output of a shell call.
  for (const field of ["text", "content", "source", "resource", "stdout", "stderr"]) {
    const isAddress = field === "source" && typeof part.source === "string";
    if (part[field] !== undefined && !isAddress) part[field] = mapTexts(part[field], change, changeLabel);
  }
  if (part.type === "text" && typeof part.data === "string") part.data = change(part.data);
  for (const field of ["title", "context", "filename", "description"]) {
    if (changeLabel && typeof part[field] === "string") part[field] = changeLabel(part[field]);
  }
  return part;
}
