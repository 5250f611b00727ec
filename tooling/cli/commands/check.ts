import { hasErrors, mergeDiagnostics } from "../../compile/diagnostic.ts";
import { openProject } from "../../compile/project.ts";
import { chosenEnvironments, type Options } from "../command.ts";
import { printDiagnostics } from "../render/diagnostics.ts";

/** `toolgate check`: prints the diagnostics, and writes nothing. */
export async function check(options: Options & { strict?: boolean }): Promise<number> {
  const load = await openProject(options.root);
  const diagnostics = mergeDiagnostics(chosenEnvironments(options).map((environment) => load(environment).diagnostics));
  printDiagnostics(diagnostics, options);
  const warned = diagnostics.some(({ severity }) => severity === "warning");
  return hasErrors(diagnostics) || (options.strict && warned) ? 1 : 0;
}
