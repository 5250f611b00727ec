import { built } from "../built.ts";
import { compiledFrom } from "../inputs.ts";
import { figure, heading } from "../report.ts";
import { defaultFolders, sampleOf } from "../sources.ts";

/** How many real source files come back changed as a tool's result. */
export async function fidelity(folders: readonly string[]): Promise<void> {
  heading("Real source files that change inside the fence of /v1/messages");
  const { createGate } = await built<typeof import("../../functions/index.ts")>("index");
  const tools = { default: { group: "files" }, verbatim: { group: "files", verbatim: true } };
  const gate = createGate(
    await compiledFrom({
      "catalog/index.ts": `export default ${JSON.stringify({ tools })};`,
      "policy/p.yaml": "version: 2",
    }),
  );
  function changes(name: string, content: string): boolean {
    const call = { role: "assistant", tool_calls: [{ id: "1", function: { name } }] };
    const reply = gate.messages({
      format: "openai-chat",
      messages: [call, { role: "tool", tool_call_id: "1", content }],
    });
    const fenced = (reply.messages[1] as { content: string }).content;
    return fenced.slice(fenced.indexOf("\n") + 1, fenced.lastIndexOf("\n")) !== content;
  }

  const sample = sampleOf(folders.length > 0 ? folders : defaultFolders());
  let changed = 0;
  for (const [language, files] of sample) {
    const paths = files.flatMap(([path, text]) => (changes("default", text) ? [path] : []));
    changed += paths.length;
    figure(`${language}, of ${files.length}`, paths.length, "");
    for (const path of paths) console.log(`      ${path}`);
  }
  const all = [...sample.values()].flat();
  figure(`${changed} of ${all.length} files, by default`, (100 * changed) / all.length, "%", { atMost: 0.3 });
  figure("from a verbatim tool", all.filter(([, text]) => changes("verbatim", text)).length, "", { atMost: 0 });
}
