/** Finds decision-log lines in our own JSON lines, in `wrangler tail --format json` and in Workers Logpush. */
import { isObject } from "../../../functions/json/value.ts";
import { type LogLine, logLine } from "../../../schemas/log.ts";
import { LONGEST_RECORD } from "./lines.ts";

/** A foreign record is someone else's. A torn one is cut off or damaged, and may have been ours. */
export type Found = LogLine | "foreign" | "torn";

export interface RecordReader {
  push(line: string): void;
  end(): void;
}

export function recordReader(emit: (found: Found) => void): RecordReader {
  // wrangler prints each event over many lines, from "{" to a "}" at the same indentation.
  let open: { indent: number; text: string } | undefined;

  function end(): void {
    if (open) emit("torn");
    open = undefined;
  }

  function push(line: string): void {
    const text = line.trim();
    if (text === "") return;
    const indent = line.length - line.trimStart().length;
    if (open && indent > open.indent && open.text.length < LONGEST_RECORD) {
      open.text += text;
    } else if (open && /^\},?$/.test(text)) {
      const record = `${open.text}}`;
      open = undefined;
      readText(record, emit);
    } else {
      end();
      if (text === "{") open = { indent, text };
      else readText(text.replace(/,$/, ""), emit);
    }
  }
  return { push, end };
}

function readText(text: string, emit: (found: Found) => void): void {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // A collector may have put a time stamp in front, or a torn line may run into a whole one.
    const start = text.lastIndexOf('{"toolgate":');
    if (text.startsWith("{")) emit("torn");
    else if (start === -1) emit("foreign");
    if (start > 0) readText(text.slice(start), emit);
    return;
  }
  for (const record of Array.isArray(value) ? value : [value]) readValue(record, emit);
}

function readValue(value: unknown, emit: (found: Found) => void): void {
  if (!isObject(value)) return emit("foreign");
  if ("toolgate" in value) return emit(logLine.safeParse(value).data ?? "torn");
  const logs = value.logs ?? value.Logs;
  const messages = Array.isArray(logs)
    ? logs.flatMap((entry) => (isObject(entry) ? (entry.message ?? entry.Message ?? []) : []))
    : [];
  if (messages.length === 0) emit("foreign");
  for (const message of messages) {
    if (typeof message === "string") readText(message, emit);
    else readValue(message, emit);
  }
}
