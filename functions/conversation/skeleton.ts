/** What is left of a text however it is spelt. A mention is looked for there, so that a doubt counts as one. */
import { fold } from "../trust/fold.ts";

/** A piece that ends within no escape and no surrogate pair. Small pieces keep the memory of `replace` small. */
const PIECE = /.{1,8192}[\w#;]{0,16}[\udc00-\udfff]?/gs;

/** `\u0040`, `%40`, `&#x40;`, `&#64;` or `&commat;`. */
const ESCAPE = /(?:\\u([\da-f]{4})|%([\da-f]{2})|&#x([\da-f]{1,4});|&#(\d{1,5});|&([a-z]{2,8});)/gi;

/**
 * A text's letters, digits and `@` signs: in lower case, with escapes undone, and with look-alikes as what they look like.
 * @example skeletonOf("<Eve\\u0040evil.example>") // "eve@evilexample"
 */
export function skeletonOf(text: string): string {
  const pieces = Array.from(text.matchAll(PIECE), ([piece]) =>
    piece
      .replace(ESCAPE, decodeEscape)
      .replace(/[^\0-~]/gu, readCharacter)
      .toLowerCase()
      // `replace` would leave a tree with a node for each word, many times the size of the text.
      .split(/[^@\p{L}\d]+/u)
      .join(""),
  );
  return pieces.join("");
}

function decodeEscape(_: string, unit?: string, byte?: string, hex?: string, decimal?: string, name?: string): string {
  if (name !== undefined) return name === "commat" ? "@" : "";
  return String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(`${unit ?? byte ?? hex}`, 16));
}

function readCharacter(character: string): string {
  const reading = fold(character.codePointAt(0) as number);
  return reading === "\ufffd" ? character : reading;
}
