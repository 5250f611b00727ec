/** Writing to a terminal. Users' text goes through `printable`, so it cannot steer the terminal or a CI runner. */
import picocolors from "picocolors";
import { escaped } from "../../functions/error.ts";

/** Colour follows the terminal, not the CI variable, so that piped output is plain. */
export const colour: ReturnType<typeof picocolors.createColors> = picocolors.createColors(
  !process.env.NO_COLOR && (process.stdout.isTTY === true || !["", "0", undefined].includes(process.env.FORCE_COLOR)),
);

/** One line of text, with control characters shown as escapes. */
export function printable(text: string): string {
  return text
    .replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped)
    .replace(/^(\s*):(?=:)/, "$1\\u003a")
    .replaceAll("##[", "#\\u0023[");
}

export function print(text = ""): void {
  process.stdout.write(`${text}\n`);
}

/** Prints piece by piece, and waits for a slow reader instead of filling memory. */
export async function printAll(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) await new Promise((written) => process.stdout.write(piece, written));
}

export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
