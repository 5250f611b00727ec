/** The `/v1` routes. */
import type { ToolsReply } from "../../schemas/replies.ts";
import { fenceRequest, stampRequest, toolsRequest } from "../../schemas/requests.ts";
import { decide, listTools } from "../gate/decide.ts";
import { parse, parseExact } from "../json/parse.ts";
import { stringify } from "../json/value.ts";
import { CLEANING } from "../trust/clean.ts";
import { fence } from "../trust/fence.ts";
import { stampAll } from "../trust/stamp.ts";
import { validate, validateDecide } from "../validate.ts";
import { readText } from "./body.ts";
import { authorizedRun, type Call, jsonResponse } from "./call.ts";

export async function decideRoute(call: Call): Promise<Response> {
  const request = validateDecide(parse(await readText(call.request)));
  call.log.decision = decide(call.rules, authorizedRun(call, request), request.tool);
  return jsonResponse(call.rules, JSON.stringify(call.log.decision));
}

export async function toolsRoute(call: Call): Promise<Response> {
  const request = validate(toolsRequest, parse(await readText(call.request)));
  const reply = listTools(call.rules, authorizedRun(call, request), request.explain);
  logListing(call, reply);
  return jsonResponse(call.rules, JSON.stringify(reply));
}

export function logListing({ rules, log }: Call, { tools, observed }: ToolsReply): void {
  log.listing = { offered: tools.length, denied: rules.tools.size - tools.length, observed };
}

export async function stampRoute(call: Call): Promise<Response> {
  const request = validate(stampRequest, parseExact(await readText(call.request), CLEANING));
  const results = stampAll(call.rules, request.results);
  call.log.results = { count: results.length };
  return jsonResponse(call.rules, stringify({ results }));
}

export async function fenceRoute(call: Call): Promise<Response> {
  const request = validate(fenceRequest, parseExact(await readText(call.request)));
  const results = stampAll(call.rules, request.results);
  call.log.results = { count: results.length };
  return jsonResponse(call.rules, JSON.stringify(fence(results, request.key)));
}
