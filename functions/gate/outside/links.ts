/** Finds links in a call's arguments. Whoever gets the text may open them, or have their mail program do it. */
import { addressesInMarkup, replaceFlat, withPlainPunctuation } from "./markup.ts";

const LINK_START = new RegExp(
  [
    // `https://…`, and the schemes that need no slashes
    /(?<![a-z\d+.-])[a-z\d+.-]+:[/\\]{2}/,
    /(?<![a-z\d])(?:https?|ftp|wss?):(?=[^ \t\n\r])/,
    /(?<![a-z\d])(?:mailto|data|javascript|vbscript|blob|file|tel|sms|sip|xmpp|cid):(?=[^\s"<>])/,
    // `https%3A%2F%2F…`, as in the query of a redirect
    /https?%3a|%2f%2f/,
    // `//example.com`, `\\example.com`, `///@example.com` and `www.example.com`
    /(?<![\w/\\])[/\\]{2,}(?=[^ \t\n\r/\\]*?[a-z\d\x80-\uffff]|[^ \t\n\r/\\]+\\)/,
    /(?<![a-z\d]|[a-z\d][.-]|(?<!\\)\/)www\.(?=[^\s"<>])/,
    // `example.com/path`, `example.com?query` and `10.0.0.1:81/path`, but not `and/or` or `1.5/2`
    /(?<![\w./\x80-\uffff-])[\w.\x80-\uffff-]+(?=(?::\d+)?(?:\/|[?#]\w))(?<=[^.]\.[a-z\x80-\uffff][\w\x80-\uffff-]+\.?|\d\.\d+\.\d+\.\d+)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/**
 * A space that ends a word for a reader, but not for Markdown or HTML, such as a no-break space. Three end none: a URL's
 * parser drops U+FEFF, and markdown-it drops the label of a host that holds U+2028 or U+2029.
 */
const ODD_SPACE = /[^\S \t\n\r\ufeff\u2028\u2029]/;

/** What a link ends at: a space, a quote, an angle bracket, or the middle of Markdown's `[text](https://…)`. */
const WORD_END = /[ \t\n\r"<>]|\]\((?=https?:\/\/)|$/gi;
const CLOSING = new Set(".,;:!?)]}'`*’”»");

/** A link that ends in its host, such as `https://example.com`. */
const HOST_ALONE = /^(?:[a-z]+:)?[/\\]*[^/?#]*$/i;

/** What makes another host of the one before it, if a renderer reads on: `"@evil.example` or `".evil.example`. */
const MORE_HOST = /[^ \t\n\r/?#]*@|[^ \t\n\r/?#<>:]*[.%。．｡][^\s"'<>,)\]}]/y;

/** Each link that a person, a Markdown renderer or a browser may find in a text. One within another counts too. */
export function* linksIn(text: string): Generator<string> {
  if (!/[/\\:.]/.test(text)) return;
  for (const reading of new Set([text, withPlainPunctuation(text)])) {
    yield* linksInProse(replaceFlat(reading, ODD_SPACE, "<"));
    yield* addressesInMarkup(reading);
  }
}

/** Each link, from its start to the end of its word, less closing punctuation. */
function* linksInProse(text: string): Generator<string> {
  let hostAt = -1;
  for (const { 0: found, index } of text.matchAll(LINK_START)) {
    // The host that follows a scheme is no second link.
    const isHost = index === hostAt;
    hostAt = index + found.length;
    if (isHost) continue;
    WORD_END.lastIndex = index;
    const wordEnd = WORD_END.exec(text)?.index ?? text.length;
    let end = wordEnd;
    while (end > hostAt && CLOSING.has(text[end - 1] as string)) end--;
    MORE_HOST.lastIndex = wordEnd;
    if (HOST_ALONE.test(text.slice(index, end)) && MORE_HOST.test(text)) end = MORE_HOST.lastIndex;
    yield text.slice(index, end);
  }
}
