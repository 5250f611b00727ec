/** Prints diagnostics. */
import type { Diagnostic, Severity } from "../../compile/diagnostic.ts";
import { count } from "../../compile/words.ts";
import type { Options } from "../command.ts";
import { colour, print, printable, printJson } from "../terminal.ts";
import { diagnosticAnnotation } from "./github.ts";

const PAINT: Readonly<Record<Severity, (text: string) => string>> = {
  error: colour.red,
  warning: colour.yellow,
  note: colour.cyan,
};

/** One diagnostic: its message, the line at fault with a caret under it, and the fix. */
export function renderDiagnostic({
  severity,
  code,
  message,
  file,
  line,
  column,
  endColumn,
  source,
  fix,
}: Diagnostic): string {
  const paint = PAINT[severity];
  const gutter = " ".repeat(`${line}`.length);
  const shown = (text: string): string => printable(text.replaceAll("\t", " "));
  const lines = [
    `${colour.bold(paint(`${severity}[${code}]`))}: ${colour.bold(printable(message))}`,
    `${gutter}${colour.dim("-->")} ${printable(file)}:${line}:${column}`,
  ];
  if (source !== "" && column <= source.length + 1) {
    const caret = " ".repeat(shown(source.slice(0, column - 1)).length) + "^".repeat(endColumn - column);
    lines.push(`${colour.dim(`${line} |`)} ${shown(source)}`, `${colour.dim(`${gutter} |`)} ${paint(caret)}`);
  }
  return [...lines, `${gutter} ${colour.dim("=")} fix: ${printable(fix)}`, ""].join("\n");
}

/** `2 errors, 1 warning` */
function tally(diagnostics: readonly Diagnostic[]): string {
  const amount = (severity: Severity): number => diagnostics.filter((found) => found.severity === severity).length;
  return `${count(amount("error"), "error")}, ${count(amount("warning"), "warning")}`;
}

/** Each diagnostic, and then the count of errors and warnings. */
export function renderDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return [...diagnostics.map(renderDiagnostic), `${tally(diagnostics)}.`].join("\n");
}

/** Prints diagnostics in the chosen format. JSON and annotations go to standard output, and text to `printText`. */
export function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  { root, format }: Options,
  printText: (text: string) => void = print,
): void {
  if (format === "json") return printJson({ diagnostics });
  if (format === "github") for (const diagnostic of diagnostics) print(diagnosticAnnotation(root, diagnostic));
  printText(renderDiagnostics(diagnostics));
}
