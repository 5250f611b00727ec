import { OUTPUT, writeCompiled } from "../../compile/output.ts";
import { loadProject } from "../../compile/project.ts";
import { count } from "../../compile/words.ts";
import { DiagnosticsError } from "../../failure.ts";
import { checkCloudflareAsHost, checkWranglerVariables, isUpload } from "../cloudflare.ts";
import type { Options } from "../command.ts";
import { renderDiagnostics } from "../render/diagnostics.ts";
import { print, printError, printJson } from "../terminal.ts";

const NO_HOST =
  'The policy has no "host", so results of any class that agents send to the API reach Cloudflare. ' +
  "If they send any, add `host: { zone: externalGlobal }`.";

/** `toolgate build`: writes the compiled policy. wrangler runs it before each deploy, and stops if it fails. */
export async function build(options: Options & { cloudflareEu?: boolean }): Promise<number> {
  const { root, env, format, cloudflareEu = false } = options;
  const { project, diagnostics } = await loadProject(root, env);
  if (!project) throw new DiagnosticsError(diagnostics);
  const { compiled } = project.indexed;
  const { WRANGLER_COMMAND } = process.env;
  if (WRANGLER_COMMAND === "dev") checkWranglerVariables(root, env);
  if (isUpload(WRANGLER_COMMAND)) {
    const errors = checkCloudflareAsHost(project, cloudflareEu);
    if (errors.length > 0) throw new DiagnosticsError(errors);
    if (!compiled.host) printError(NO_HOST);
  }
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
