/** The OpenAPI 3.1 document, from the zod schemas of the API. */
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import * as authzen from "../../schemas/authzen.ts";
import * as replies from "../../schemas/replies.ts";
import * as requests from "../../schemas/requests.ts";
import { ERROR_STATUS } from "../../schemas/vocabulary.ts";

interface Operation {
  readonly path: string;
  readonly summary: string;
  /** Absent for a GET. */
  readonly request?: z.core.$ZodType;
  readonly reply: z.core.$ZodType;
  readonly open?: true;
}

const OPERATIONS: readonly Operation[] = [
  {
    path: "/v1/decide",
    summary: "May this tool run here? A denial is still 200.",
    request: requests.decideRequest,
    reply: replies.decision,
  },
  {
    path: "/v1/tools",
    summary: "The tools that may be offered.",
    request: requests.toolsRequest,
    reply: replies.toolsReply,
  },
  {
    path: "/v1/stamp",
    summary: "Clean results and set their tier.",
    request: requests.stampRequest,
    reply: replies.stampReply,
  },
  {
    path: "/v1/fence",
    summary: "Stamp results and render them as prompt text.",
    request: requests.fenceRequest,
    reply: replies.fenceReply,
  },
  {
    path: "/v1/messages",
    summary: "Stamp, withhold and fence the tool results in a provider's messages.",
    request: requests.messagesRequest,
    reply: replies.messagesReply,
  },
  { path: "/v1/status", summary: "The revision and the emergency stop. For operators.", reply: replies.statusReply },
  {
    path: "/access/v1/evaluation",
    summary: "AuthZEN: one decision.",
    request: authzen.evaluationRequest,
    reply: replies.evaluation,
  },
  {
    path: "/access/v1/evaluations",
    summary: "AuthZEN: a batch.",
    request: authzen.evaluationsRequest,
    reply: z.union([z.object({ evaluations: z.array(replies.evaluation) }), replies.evaluation]),
  },
  {
    path: "/access/v1/search/resource",
    summary: "AuthZEN: the allowed tools.",
    request: authzen.searchRequest,
    reply: z.object({ results: z.array(z.object({ type: z.literal("tool"), id: z.string() })) }),
  },
  { path: "/healthz", summary: "Whether the Worker is up.", reply: replies.healthReply, open: true },
  { path: "/openapi.json", summary: "This document.", reply: z.looseObject({}), open: true },
];

/** Input mode leaves replies open to new fields, as the compatibility promise needs. */
function content(type: string, schema: z.core.$ZodType): object {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input" });
  return { [type]: { schema: json } };
}

export function openApiDocument(): object {
  const headers = { "Toolgate-Revision": { $ref: "#/components/headers/Revision" } };
  const codes = Object.entries(ERROR_STATUS).map(([code, status]) => `${status} ${code}`);
  const paths = OPERATIONS.map(({ path, summary, request, reply, open }) => {
    const operation = {
      operationId: path.replace(/^(\/access)?\/(v1\/)?|\.json$|\/resource$/g, ""),
      summary,
      security: open ? [] : undefined,
      requestBody: request && { required: true, content: content("application/json", request) },
      responses: {
        200: { description: "The answer.", headers, content: content("application/json", reply) },
        default: { $ref: "#/components/responses/Problem" },
      },
    };
    return [path, { [request ? "post" : "get"]: operation }];
  });
  return {
    openapi: "3.1.0",
    info: { title: "toolgate", version: manifest.version, license: { name: "MIT", identifier: "MIT" } },
    security: [{ key: [] }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      headers: { Revision: { description: "The hash of the compiled policy.", schema: { type: "string" } } },
      responses: {
        Problem: {
          description: `A refusal: ${codes.join(", ")}.`,
          headers,
          content: content("application/problem+json", replies.problem),
        },
      },
    },
  };
}
