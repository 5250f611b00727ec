import { fold } from "./fold.ts";
import { advance, DEAD, nextBracket, nextCloseOrLineEnd, OPENED, START, STATE_COUNT } from "./marker.ts";

/**
 * Removes every marker from a string, and returns the same string if it has none.
 * INVARIANT: none remains, even where removing one joins the halves of another, and no character is read twice.
 */
export function stripMarkers(text: string): string {
  const first = nextBracket(text, 0);
  if (first === text.length) return text;
  const cuts = findCuts(text, first);
  let kept = text.slice(0, cuts[0]);
  for (let cut = 0; cut < cuts.length; cut += 2) {
    const end = cuts[cut + 1] as number;
    // Two halves of a character must not meet: together they could be a styled letter of a new marker.
    if (isSurrogate(text, (cuts[cut] as number) - 1, 0xd800) && isSurrogate(text, end, 0xdc00)) kept += "\ufffd";
    kept += text.slice(end, cuts[cut + 2]);
  }
  return kept;
}

/** The stretches that `stripMarkers` removes. */
export function markersIn(text: string): string[] {
  const cuts = findCuts(text, nextBracket(text, 0));
  return cuts.flatMap((start, index) => (index % 2 === 0 ? [text.slice(start, cuts[index + 1])] : []));
}

/** The start and end, in turn, of each stretch to remove. */
function findCuts(text: string, first: number): number[] {
  const cuts: number[] = [];
  // Half-read openings that another bracket interrupted. Each goes on if that bracket proves to be a marker.
  const waiting: number[] = [];
  let depth = 0;
  let start = first;
  let state = DEAD;
  let at = first;
  while (at < text.length) {
    const codePoint = text.codePointAt(at) as number;
    const letters = fold(codePoint);
    if (letters === "[") {
      if (state !== DEAD) waiting[depth++] = start * STATE_COUNT + state;
      start = at++;
      state = START;
      continue;
    }
    at += codePoint > 0xffff ? 2 : 1;
    state = advance(state, letters);
    if (state === OPENED) {
      at = nextCloseOrLineEnd(text, at);
      state = DEAD;
      if (at < text.length && fold(text.charCodeAt(at)) === "]") {
        addCut(cuts, start, ++at);
        if (depth > 0) {
          const resumed = waiting[--depth] as number;
          state = resumed % STATE_COUNT;
          start = (resumed - state) / STATE_COUNT;
        }
      }
    }
    if (state === DEAD) {
      depth = 0;
      at = nextBracket(text, at);
    }
  }
  return cuts;
}

/** Adds a cut, which swallows those that it encloses or touches. */
function addCut(cuts: number[], from: number, end: number): void {
  let start = from;
  while (cuts.length > 0 && (cuts[cuts.length - 1] as number) >= start) {
    cuts.pop();
    start = Math.min(start, cuts.pop() as number);
  }
  cuts.push(start, end);
}

function isSurrogate(text: string, at: number, half: 0xd800 | 0xdc00): boolean {
  return (text.charCodeAt(at) & 0xfc00) === half;
}
