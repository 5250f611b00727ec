/** The least that a proxy which reads its traffic can do, on toolgate's own stack: Node, Hono and `fetch`. */
import { join } from "node:path";
import { buildSync } from "esbuild";
import { folderWith } from "../inputs.ts";
import { freePort, type Server, start } from "../server.ts";

/** It parses and writes anew the request, the reply and each event, and checks nothing. */
const SOURCE = `
import { serve } from "@hono/node-server";
import { createParser } from "eventsource-parser";
import { Hono } from "hono";

const [port, url] = process.argv.slice(2);
const app = new Hono().post("/v1/chat/completions", async (context) => {
  const request = await context.req.json();
  const headers = { "content-type": "application/json" };
  const reply = await fetch(url + "/chat/completions", { method: "POST", headers, body: JSON.stringify(request) });
  if (!request.stream) return context.json(await reply.json());
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  let text = "";
  const parser = createParser({
    onEvent: ({ data }) => (text += "data: " + (data === "[DONE]" ? data : JSON.stringify(JSON.parse(data))) + "\\n\\n"),
  });
  const rewrite = new TransformStream({
    transform(chunk, controller) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (text !== "") controller.enqueue(encoder.encode(text));
      text = "";
    },
  });
  return new Response(reply.body.pipeThrough(rewrite), { headers: { "content-type": "text/event-stream" } });
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) });
`;

/** Starts it in front of the provider at `url`. */
export async function startParsingProxy(url: string): Promise<Server> {
  const [port, outfile] = [await freePort(), join(folderWith({}), "proxy.mjs")];
  buildSync({
    stdin: { contents: SOURCE, resolveDir: process.cwd() },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  return start(port, process.execPath, [outfile, `${port}`, url]);
}
