/** What a marker is: `[trust=…]` on one line, however it is spelt. */
import { search } from "../json/survey.ts";
import { CLOSING_BRACKETS, fold, OPENING_BRACKETS } from "./fold.ts";

/** The names that claim a tier, in a marker or as a key, as `fold` reads them. */
export const TIER_NAMES = ["trust", "trust_tier", "trusttier"];

/** How much of an opening has been read since its bracket: an index into `PREFIXES`, or one of the last two. */
export type State = number;
export const START: State = 0;
export const DEAD: State = -1;
export const OPENED: State = -2;

const OPENINGS = TIER_NAMES.map((name) => `${name}=`);
const PREFIXES = [...new Set(OPENINGS.flatMap((opening) => [...opening].map((_, end) => opening.slice(0, end))))];
export const STATE_COUNT = PREFIXES.length;

const TRANSITIONS = Int8Array.from({ length: STATE_COUNT * 128 }, (_, index) => {
  const longer = PREFIXES[index >> 7] + String.fromCharCode(index & 127);
  return OPENINGS.includes(longer) ? OPENED : PREFIXES.indexOf(longer);
});

/** The state after the folded letters of one more character. */
export function advance(from: State, letters: string): State {
  let state = from;
  for (let at = 0; at < letters.length && state >= 0; at++) {
    const code = letters.charCodeAt(at);
    state = code < 128 ? (TRANSITIONS[(state << 7) | code] as State) : DEAD;
  }
  return state;
}

const BRACKET = new RegExp(`[\\${OPENING_BRACKETS}]`, "g");
const CLOSE_OR_LINE_END = new RegExp(`[\\${CLOSING_BRACKETS}\\n\\r]`, "g");

export function nextBracket(text: string, from: number): number {
  return search(BRACKET, text, from);
}

export function nextCloseOrLineEnd(text: string, from: number): number {
  return search(CLOSE_OR_LINE_END, text, from);
}

/** Whether the bracket at `start` opens a marker, closed or not. */
export function opensMarker(text: string, start: number): boolean {
  let state = START;
  for (let at = start + 1; at < text.length && state >= 0; at++) {
    const codePoint = text.codePointAt(at) as number;
    if (codePoint > 0xffff) at++;
    state = advance(state, fold(codePoint));
  }
  return state === OPENED;
}
