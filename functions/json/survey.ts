/** One pass over JSON text, before anything is allocated for it. It checks limits, not syntax. */
import { LIMITS } from "../../schemas/vocabulary.ts";
import { ToolgateError } from "../error.ts";

/** Says which parts of a document its reader needs to see. The rest stays text. */
export interface Interest {
  /** Arrays and objects down to this level are always opened. */
  readonly depth: number;
  /** A global pattern that matches somewhere in the JSON text of every string that `matters`. */
  readonly hint: RegExp;
  readonly matters: (text: string) => boolean;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Returns the start and end, in turn, of each largest array or object that holds nothing of interest. */
export function survey(text: string, interest?: Interest): number[] {
  const spans: number[] = [];
  const starts: number[] = [];
  const marks: number[] = [];
  let [size, depth, containers, lastOfInterest] = [0, 0, 0, -1];
  let hintAt = interest ? search(interest.hint, text, 0) : text.length;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = endOfString(text, at);
      if (interest && hintAt < end) {
        if (interest.matters(stringAt(text, at, end))) lastOfInterest = at;
        hintAt = search(interest.hint, text, end);
      }
      at = end - 1;
    } else if (code === 0x5b || code === 0x7b) {
      starts[depth] = at;
      marks[depth] = size;
      if (++depth > LIMITS.nesting) throw tooDeep();
      if (++containers > LIMITS.containers) {
        throw new ToolgateError("too_large", `There are more than ${LIMITS.containers} arrays and objects. Send less.`);
      }
    } else if ((code === 0x5d || code === 0x7d) && depth > 0) {
      const start = starts[--depth] as number;
      if (interest && depth >= interest.depth && lastOfInterest < start) {
        size = marks[depth] as number;
        spans[size++] = start;
        spans[size++] = at + 1;
      }
    }
  }
  spans.length = size;
  return spans;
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
