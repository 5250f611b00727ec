import { CATALOG } from "../../compile/catalog.ts";
import { fetchTools } from "../../import/mcp/fetch.ts";
import { listingOf, readTools } from "../../import/mcp/listing.ts";
import { checkServerName, planMcp } from "../../import/mcp/plan.ts";
import { wire, wiringOf } from "../../import/mcp/wire.ts";
import { readIfPresent, writeSources } from "../../import/plan.ts";
import { type ImportOptions, reportImport } from "./import-report.ts";

type McpOptions = ImportOptions & { header?: string[]; timeout?: number };

export async function importMcp(options: McpOptions, server: string, source: string): Promise<number> {
  const { root, check, header = [], timeout = 30 } = options;
  checkServerName(server);
  const tools = /^[a-z][a-z\d+.-]+:\/\//i.test(source) ? await fetchTools(source, header, timeout) : readTools(source);
  const plan = await planMcp(root, server, await listingOf(tools));
  if (!check) writeSources(root, plan.files);
  if (plan.wired) return reportImport(options, plan);

  const index = !check && (await wire(root, server, plan.tools)) ? readIfPresent(root, CATALOG) : undefined;
  if (index) return reportImport(options, { ...plan, files: [...plan.files, index] });
  const [importLine, spreadLine] = wiringOf(server);
  const notes = [`Add at the top of ${CATALOG}: ${importLine}`, `Add inside its tools: ${spreadLine}`];
  return reportImport(options, { ...plan, notes: [...plan.notes, ...notes] });
}
