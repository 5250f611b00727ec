/** Joins a log's lines into records, and parses them. */
import { type Emit, readRecord } from "./envelopes.ts";
import { LONGEST_RECORD } from "./lines.ts";

interface RecordReader {
  push(line: string): void;
  end(): void;
}

/** Makes a reader that takes a log line by line, and gives `emit` what it finds in each whole record. */
export function recordReader(emit: Emit): RecordReader {
  // wrangler prints each event over many lines, from "{" to a "}" at the same indentation.
  let open: { indent: number; text: string } | undefined;
  // An export is one list of such events, from "[" to "]".
  let isInList = false;

  function dropOpen(): void {
    if (open) emit("torn");
    open = undefined;
  }

  function end(): void {
    if (isInList && !open) emit("torn");
    dropOpen();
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
      readRecord(record, emit);
    } else if (text === "[") {
      end();
      isInList = true;
    } else {
      dropOpen();
      if (text === "{") open = { indent, text };
      else if (text === "]" && isInList) isInList = false;
      else readRecord(text.replace(/,$/, ""), emit);
    }
  }
  return { push, end };
}
