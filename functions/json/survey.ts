/** One pass over JSON text, before anything is allocated for it. It checks limits, not syntax. */
import { LIMITS } from "../../schemas/vocabulary.ts";
import { ToolgateError } from "../error.ts";

/** Says which parts of a document its reader needs to see. The rest stays text. */
export interface Interest {
  /** Arrays and objects down to this level are always opened. */
  readonly depth: number;
  /** Global patterns. One of them matches in the JSON text of every string that `matters`. */
  readonly hints: readonly RegExp[];
  readonly matters: (text: string) => boolean;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const MINUS = 0x2d;
/** Keeping such a key in its place takes the memory of this many values. */
const INTEGER_KEY_WEIGHT = 4;
export const SCALAR_END = /[\s,\]}]/g;

export interface Survey {
  /** The start and end, in turn, of each largest array or object that holds nothing of interest. */
  readonly spans: number[];
  /** Whether `JSON.parse` would keep every number's digits and every key's place. Only known without an `Interest`. */
  readonly isLossless: boolean;
}

export function survey(text: string, interest?: Interest): Survey {
  const spans: number[] = [];
  // For each open container: where it starts, and the sizes to go back to if it proves to be of no interest.
  const [starts, spanMarks, valueMarks]: [number[], number[], number[]] = [[], [], []];
  let size = 0;
  let depth = 0;
  let containers = 0;
  let values = 0;
  let lastOfInterest = -1;
  let isLossless = interest === undefined;
  const nextHint = finder(interest?.hints ?? [], text);
  let hintAt = nextHint(0);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = endOfString(text, at);
      if (interest && hintAt < end) {
        if (interest.matters(stringAt(text, at, end))) lastOfInterest = at;
        hintAt = nextHint(end);
      }
      if (mayBeIntegerKey(text, at, end)) {
        isLossless = false;
        values += INTEGER_KEY_WEIGHT;
      }
      at = end - 1;
    } else if (code === COMMA) {
      values++;
    } else if (code === 0x5b || code === 0x7b) {
      starts[depth] = at;
      spanMarks[depth] = size;
      valueMarks[depth] = values++;
      if (++depth > LIMITS.nesting) throw tooDeep();
      if (++containers > LIMITS.containers) throw tooMany(LIMITS.containers, "arrays and objects");
    } else if ((code === 0x5d || code === 0x7d) && depth > 0) {
      const start = starts[--depth] as number;
      if (interest && depth >= interest.depth && lastOfInterest < start) {
        values = valueMarks[depth] as number;
        size = spanMarks[depth] as number;
        spans[size++] = start;
        spans[size++] = at + 1;
      }
    } else if (isLossless && (isDigit(code) || code === MINUS)) {
      const token = text.slice(at, search(SCALAR_END, text, at));
      isLossless = `${Number(token)}` === token;
      at += token.length - 1;
    }
  }
  if (values > LIMITS.values) throw tooMany(LIMITS.values, "values");
  spans.length = size;
  return { spans, isLossless };
}

/** Finds the next match of any pattern. Searching for each on its own is faster than for their union. */
function finder(patterns: readonly RegExp[], text: string): (from: number) => number {
  const found = patterns.map(() => -1);
  return (from) => {
    let first = text.length;
    for (let index = 0; index < patterns.length; index++) {
      if ((found[index] as number) < from) found[index] = search(patterns[index] as RegExp, text, from);
      first = Math.min(first, found[index] as number);
    }
    return first;
  };
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** It starts with a digit, or an escape that may be one, and a colon may follow. */
function mayBeIntegerKey(text: string, start: number, end: number): boolean {
  const [first, next] = [text.charCodeAt(start + 1), text.charCodeAt(end)];
  return (isDigit(first) || first === BACKSLASH) && (next === 0x3a || next <= 0x20);
}

function tooMany(limit: number, what: string): ToolgateError {
  return new ToolgateError("too_large", `The JSON has more than ${limit} ${what}. Send less.`);
}

export function tooDeep(): ToolgateError {
  return new ToolgateError("too_deep", `The JSON is nested more than ${LIMITS.nesting} levels deep. Flatten it.`);
}

/** Where a global pattern next matches, or the end of the text. */
export function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

/** The offset after the quote that closes the string at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}

export function stringAt(text: string, start: number, end: number): string {
  const inner = text.slice(start + 1, end - 1);
  return inner.includes("\\") ? JSON.parse(text.slice(start, end)) : inner;
}
