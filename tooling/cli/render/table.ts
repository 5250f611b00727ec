/** Rows of text, the first being the header. */
import { printable } from "../terminal.ts";
import { markdownText } from "./markdown.ts";

type Rows = readonly (readonly string[])[];

/** Columns that line up in a terminal. */
export function asTable(rows: Rows): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** A Markdown table, whose cells stay text. */
export function asMarkdown([header = [], ...rows]: Rows): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.map(markdownText).join(" | ")} |`).join("\n");
}

/** Comma-separated values that are safe to open in a spreadsheet. */
export function asCsv(rows: Rows): string {
  // A spreadsheet would run a cell that starts like a formula.
  const inert = (text: string): string => (/^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text);
  const quoted = (text: string): string => (/[",;\r\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map((cell) => quoted(inert(cell))).join(",")).join("\n");
}
