import { printable } from "../terminal.ts";

/** Text that stays text on GitHub: no markup, and no mention, reference or link made from it. */
export function markdownText(text: string): string {
  // The first step escapes markup, as in `*a*` and `[a](b)`. The last puts a zero-width space into `@ann`, `#12` and `www.`.
  return printable(text)
    .replace(/[\\`*[\]|~!$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/[@#]|:(?=[/a-z+-])|www(?=\.)/gi, "$&&#8203;");
}
