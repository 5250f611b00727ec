import { hasErrors } from "../../compile/diagnostic.ts";
import { loadProject } from "../../compile/project.ts";
import type { Options } from "../command.ts";
import { renderDiagnostics } from "../diagnostics.ts";
import { print, printJson } from "../terminal.ts";

export async function check(options: Options & { strict?: boolean }): Promise<number> {
  const { diagnostics } = await loadProject(options.root, options.env);
  if (options.format === "json") printJson({ diagnostics });
  else print(renderDiagnostics(diagnostics));
  const warned = diagnostics.some(({ severity }) => severity === "warning");
  return hasErrors(diagnostics) || (options.strict && warned) ? 1 : 0;
}
