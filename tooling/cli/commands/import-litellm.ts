import { planLitellm } from "../../import/litellm/plan.ts";
import { writeSources } from "../../import/plan.ts";
import { type ImportOptions, reportImport } from "./import-report.ts";

/** `toolgate import litellm`: writes a router's providers and configurations to the policy. */
export async function importLitellm(options: ImportOptions, file: string): Promise<number> {
  const plan = await planLitellm(options.root, file);
  if (!options.check) writeSources(options.root, plan.files);
  return reportImport(options, plan);
}
