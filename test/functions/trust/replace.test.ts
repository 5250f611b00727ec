import { expect, it } from "vitest";
import { replaceEach } from "../../../functions/trust/replace.ts";

it.each(["", "a", "\n\n", "\ud83d"])("replacing piece by piece equals replacing at once, after %j", (start) => {
  const text = `${start}${"😀".repeat(5_000)}${"é\u2028a\ud800".repeat(3_000)}`;
  const [pattern, length] = [/[^a]/gu, (found) => `${found.length}`];
  expect(replaceEach(text, pattern, length)).toBe(text.replace(pattern, length));
});
