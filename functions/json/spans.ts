/** Finds the parts of JSON text that a reader has no interest in, so that they can stay text. */
import { checkContainers, endOfString, search, stringAt } from "./survey.ts";

export interface Interest {
  /** Arrays and objects down to this level are always opened. */
  readonly depth: number;
  readonly matters: (text: string) => boolean;
  /** A global pattern that matches in every string of printable ASCII that `matters`. */
  readonly hint: RegExp;
}

/** All up to the next bracket, or the next string that has an escape or is not printable ASCII. It never backtracks far. */
const PLAIN_RUN = /(?:[^"[\]{}]+|"[ !#-[\]-~]*"){0,256}/y;

/** The start and end, in turn, of each largest array or object in which no string matters. */
export function dullSpans(text: string, interest: Interest): number[] {
  const spans: number[] = [];
  // For each open container: where it starts, and how many spans came before it.
  const [starts, marks]: [number[], number[]] = [[], []];
  let size = 0;
  let depth = 0;
  let containers = 0;
  let lastOfInterest = -1;
  let hintAt = search(interest.hint, text, 0);
  let slowUntil = 0;
  for (let at = 0; at < text.length; at++) {
    if (at >= slowUntil) {
      PLAIN_RUN.lastIndex = at;
      PLAIN_RUN.test(text);
      // A run with a hint in it is read string by string.
      if (PLAIN_RUN.lastIndex <= hintAt) at = PLAIN_RUN.lastIndex;
      else slowUntil = PLAIN_RUN.lastIndex;
    }
    const character = text[at];
    if (character === '"') {
      const end = endOfString(text, at);
      if (interest.matters(stringAt(text, at, end))) lastOfInterest = at;
      at = end - 1;
      if (hintAt < end) hintAt = search(interest.hint, text, end);
    } else if (character === "[" || character === "{") {
      starts[depth] = at;
      marks[depth] = size;
      checkContainers(++depth, ++containers);
    } else if ((character === "]" || character === "}") && depth > 0) {
      const start = starts[--depth] as number;
      if (depth >= interest.depth && lastOfInterest < start) {
        size = marks[depth] as number;
        spans[size++] = start;
        spans[size++] = at + 1;
      }
    }
  }
  spans.length = size;
  return spans;
}

/** The text with a `0` in the place of each span. */
export function withoutSpans(text: string, spans: readonly number[]): string {
  const rest = [text.slice(0, spans[0])];
  for (let span = 1; span < spans.length; span += 2) rest.push(text.slice(spans[span], spans[span + 1]));
  return rest.join("0");
}
