/** Text files and places in them. */
import { readFileSync, statSync } from "node:fs";

/** A file's text. */
export interface Source {
  /** As shown to people: relative to the project, with forward slashes. */
  readonly path: string;
  readonly text: string;
}

/** A stretch of a file, by offsets into its text. */
export interface Place {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

const LARGEST_FILE = 16 * 1024 * 1024;

/**
 * The encoding of a file, by YAML's own rule: a byte-order mark, or else the zero byte beside the first ASCII
 * character.
 */
export function encodingOf(bytes: Uint8Array): Encoding {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) return "utf-16le";
  return (bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0 ? "utf-16be" : "utf-8";
}

/** Reads and decodes `file`, which people know as `path`. It throws if the file is too large. */
export function readSource(file: string, path: string): Source {
  if (statSync(file).size > LARGEST_FILE) throw new Error(`it is larger than ${LARGEST_FILE / 2 ** 20} MiB`);
  const bytes = readFileSync(file);
  return { path, text: new TextDecoder(encodingOf(bytes)).decode(bytes) };
}

/** The bytes of `text`, in the encoding and with the byte-order mark of `original`. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = encodingOf(original);
  const marked = new TextDecoder(encoding, { ignoreBOM: true }).decode(original).startsWith("\ufeff");
  const bytes = Buffer.from((marked ? "\ufeff" : "") + text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** The start of a file, for faults that have no better place. */
export function topOf(source: Source | string): Place {
  return { source: typeof source === "string" ? { path: source, text: "" } : source, start: 0, end: 0 };
}

/** The same place, with stars for its text. */
export function masked({ source, start, end }: Place): Place {
  const text = source.text.slice(0, start) + "*".repeat(end - start) + source.text.slice(end);
  return { source: { path: source.path, text }, start, end };
}

const lineStarts = new WeakMap<Source, number[]>();

/** Where a place starts, with the text of that line. Lines and columns count from 1. */
export function positionOf({ source, start }: Place): { line: number; column: number; text: string } {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0, ...Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    lineStarts.set(source, starts);
  }
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] as number) <= start) low = middle;
    else high = middle - 1;
  }
  const from = starts[low] as number;
  // A generated file may be one long line, and each of its diagnostics must stay small.
  const text = source.text.slice(from, Math.min(starts[low + 1] ?? Infinity, from + 400)).replace(/[\r\n]+$/, "");
  return { line: low + 1, column: start - from + 1, text };
}

/** A place for people to read, such as `policy/providers.yaml:12`. */
export function fileAndLine(place: Place): string {
  return `${place.source.path}:${positionOf(place).line}`;
}
