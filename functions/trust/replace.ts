/** A text with single characters replaced, from left to right. */
export function replaceAt(text: string, places: Iterable<number>, replacement: (at: number) => string): string {
  // Pieces are joined in batches, since millions would not fit in memory.
  const pieces: string[] = [];
  let joined = "";
  let done = 0;
  for (const at of places) {
    if (pieces.push(text.slice(done, at), replacement(at)) > 4_096) joined += pieces.splice(0).join("");
    done = at + 1;
  }
  return done === 0 ? text : joined + pieces.join("") + text.slice(done);
}

/** Up to 4,096 whole characters. */
const PIECE = /.{1,4096}/gsu;

/**
 * `text.replace` for a global pattern that matches single characters. It goes piece by piece, since V8 first lists all
 * matches, and millions would not fit in memory.
 */
export function replaceEach(text: string, pattern: RegExp, replacement: (found: string) => string): string {
  return text.replace(PIECE, (piece) => piece.replace(pattern, replacement));
}
