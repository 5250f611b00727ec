import type { Context } from "hono";
import { HonoBase } from "hono/hono-base";
import { RegExpRouter } from "hono/router/reg-exp-router";
import openapi from "../../schemas/json/openapi.json" with { type: "json" };
import { ToolgateError } from "../error.ts";
import { loadRules } from "../gate/rules.ts";
import { discardBody } from "./body.ts";
import { guard, type Handler, jsonResponse } from "./call.ts";
import { authenticator } from "./callers.ts";
import { statusRoute } from "./operator.ts";
import { asRefusal, problemResponse } from "./problem.ts";
import { decideRoute, fenceRoute, messagesRoute, stampRoute, toolsRoute } from "./routes.ts";

export interface Worker {
  fetch(request: Request, env?: object, ctx?: unknown): Promise<Response>;
}

type Method = "GET" | "POST";

/** The table of routes. */
export function createApp(compiled: unknown, devKeyHash?: string): Worker {
  const rules = loadRules(compiled);
  const { revision, callers } = rules.compiled;
  const guarded = guard(rules, authenticator(callers, devKeyHash));
  const app = new HonoBase();
  app.router = new RegExpRouter();

  // One handler for each path, since Hono takes a slower road as soon as two match.
  function open(method: Method, path: string, handler: (context: Context) => Response | Promise<Response>): void {
    app.all(path, (context) => {
      const used = context.req.method;
      if (used === method || (used === "HEAD" && method === "GET")) return handler(context);
      const response = problemResponse(new ToolgateError("method_not_allowed", `Use ${method}.`), revision);
      response.headers.set("allow", method);
      return response;
    });
  }
  const keyed = (method: Method, path: string, handler: Handler): void => open(method, path, guarded(path, handler));

  keyed("POST", "/v1/decide", decideRoute);
  keyed("POST", "/v1/tools", toolsRoute);
  keyed("POST", "/v1/stamp", stampRoute);
  keyed("POST", "/v1/fence", fenceRoute);
  keyed("POST", "/v1/messages", messagesRoute);
  keyed("GET", "/v1/status", statusRoute);
  open("GET", "/healthz", () => jsonResponse(rules, '{"status":"ok"}'));
  open("GET", "/openapi.json", () => jsonResponse(rules, JSON.stringify(openapi)));

  app.notFound(() => problemResponse(new ToolgateError("not_found", "No such route. See /openapi.json."), revision));
  app.onError((error) => problemResponse(asRefusal(error), revision));
  return {
    async fetch(request, env) {
      const response = await app.fetch(request, env);
      if (response.status >= 400) await discardBody(request);
      return response;
    },
  };
}
