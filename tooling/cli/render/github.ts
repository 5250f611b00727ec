/** Inline annotations for GitHub Actions. */
import { join, relative, sep } from "node:path";
import type { Diagnostic, Severity } from "../../compile/diagnostic.ts";
import type { Finding } from "../../review/finding.ts";
import { printable } from "../terminal.ts";

const inMessage = (text: string): string =>
  text.split("\n").map(printable).join("\n").replaceAll("%", "%25").replaceAll("\n", "%0A");
const inProperty = (text: string): string => inMessage(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/**
 * One workflow command that annotates a line. GitHub wants paths from the repository's top, and `root` may be a folder
 * further in.
 */
export function annotation(
  root: string,
  severity: Severity,
  title: string,
  { file, line, message }: Finding,
  columns = "",
): string {
  const path = relative(process.env.GITHUB_WORKSPACE ?? process.cwd(), join(root, file)).replaceAll(sep, "/");
  const level = severity === "note" ? "notice" : severity;
  return `::${level} file=${inProperty(path.startsWith("../") ? file : path)},line=${line}${columns},title=${inProperty(title)}::${inMessage(message)}`;
}

/** The annotation for a diagnostic, with its columns and its fix. */
export function diagnosticAnnotation(
  root: string,
  { severity, code, file, line, column, endColumn, message, fix }: Diagnostic,
): string {
  return annotation(
    root,
    severity,
    code,
    { file, line, message: `${message}\n${fix}` },
    `,col=${column},endColumn=${endColumn}`,
  );
}
