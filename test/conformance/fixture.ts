/** An upstream built with the official SDK: sessions for the 2025 revisions, none for 2026-07-28. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import {
  createMcpHandler,
  fromJsonSchema,
  hostHeaderValidationResponse,
  INVALID_PARAMS,
  isLegacyRequest,
  localhostAllowedHostnames,
  McpServer,
  ProtocolError,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { DEFINITIONS, TOOLS } from "./tools.ts";

function newServer() {
  const capabilities = {
    tools: { listChanged: false },
    logging: {},
    resources: { listChanged: false },
    prompts: { listChanged: false },
    completions: {},
  };
  const mcp = new McpServer({ name: "fixture", version: "1.0.0" }, { capabilities });
  // The SDK checks Mcp-Param headers only for a registered tool. The handlers below do the rest.
  const { name, inputSchema } = DEFINITIONS.find(({ name }) => name === "test_custom_headers");
  mcp.registerTool(name, { inputSchema: fromJsonSchema(inputSchema) }, TOOLS[name]);
  const { server } = mcp;
  server.setRequestHandler("tools/list", () => ({ tools: DEFINITIONS }));
  server.setRequestHandler("tools/call", ({ params: { name } }, { mcpReq }) => {
    if (!Object.hasOwn(TOOLS, name)) throw new ProtocolError(INVALID_PARAMS, `No tool ${name}.`);
    return TOOLS[name](mcpReq);
  });
  // Just enough of the refused features to show that it is the gateway that refuses them.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("prompts/list", () => ({ prompts: [] }));
  server.setRequestHandler("completion/complete", () => ({ completion: { values: [] } }));
  return mcp;
}

export async function startFixture() {
  const stateless = createMcpHandler(newServer);
  const sessions = new Map();

  async function answer(request) {
    const refusal = hostHeaderValidationResponse(request, localhostAllowedHostnames());
    if (refusal) return refusal;
    if (!(await isLegacyRequest(request))) return stateless.fetch(request);
    const session = request.headers.get("mcp-session-id");
    if (session !== null) return sessions.get(session)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await newServer().connect(transport);
    return transport.handleRequest(request);
  }

  const listener = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
    const response = await answer(new Request(`http://127.0.0.1${url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    // The suite hangs up on streams that it has seen enough of.
    await pipeline(Readable.from(response.body ?? []), outgoing).catch(() => {});
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  return `http://127.0.0.1:${listener.address().port}/mcp`;
}
