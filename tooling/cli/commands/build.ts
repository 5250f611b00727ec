import { OUTPUT, writeCompiled } from "../../compile/output.ts";
import { loadProject } from "../../compile/project.ts";
import { count } from "../../compile/words.ts";
import { DiagnosticsError } from "../../failure.ts";
import type { Options } from "../command.ts";
import { renderDiagnostics } from "../render/diagnostics.ts";
import { print, printError, printJson } from "../terminal.ts";

/** `toolgate build`: writes the compiled policy. */
export async function build({ root, env, format }: Options): Promise<number> {
  const { project, diagnostics } = await loadProject(root, env);
  if (!project) throw new DiagnosticsError(diagnostics);
  const { compiled } = project.indexed;
  writeCompiled(root, compiled);
  if (format === "json") {
    printJson({ file: OUTPUT, revision: compiled.revision, diagnostics });
    return 0;
  }
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  if (warnings.length > 0) printError(renderDiagnostics(warnings));
  const sizes = `${count(compiled.tools.length, "tool")}, ${count(compiled.configurations.length, "configuration")}`;
  print(`Wrote ${OUTPUT}: ${sizes}, revision ${compiled.revision.slice(0, 12)}.`);
  return 0;
}
