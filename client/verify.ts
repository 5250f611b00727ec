/** Whether a reply is a whole answer to this very request. A proxy's page, an echo or half a reply is none. */
import * as z from "zod/mini";
import { stringify } from "../functions/json/stringify.ts";
import { FORMATS, resultsIn } from "../functions/messages/formats.ts";
import { mapTexts } from "../functions/messages/payload.ts";
import { cleanResult } from "../functions/trust/clean.ts";
import { unfence } from "../functions/trust/fence.ts";
import { fenceReply, messagesReply, stampReply } from "../schemas/replies.ts";
import type { DecideRequest, FenceRequest, MessagesRequest, StampRequest } from "../schemas/requests.ts";

/** Looser than the API's schemas, since the set of reasons may grow. */
const decision = z.object({
  tool: z.string(),
  allowed: z.boolean(),
  reason: z.string(),
  observedOnly: z.boolean(),
  message: z.string(),
});
const listing = z.object({ tools: z.array(z.string()), observed: z.array(z.string()) });

function saysWhatIsWithheld(
  { configuration }: { configuration?: string | undefined },
  reply: { withheld?: unknown },
): boolean {
  return configuration === undefined || reply.withheld !== undefined;
}

export function isDecision(request: DecideRequest, reply: unknown): boolean {
  const { data } = decision.safeParse(reply);
  return data?.tool === request.tool && (!data.allowed || data.reason === "none" || data.observedOnly);
}

export function isListing(_: unknown, reply: unknown): boolean {
  return listing.safeParse(reply).success;
}

export function isStamped(request: StampRequest, reply: unknown): boolean {
  const { data } = stampReply.safeParse(reply);
  if (data?.results.length !== request.results.length || !saysWhatIsWithheld(request, data)) return false;
  return data.results.every(({ trust_tier: _, ...fields }) => stringify(cleanResult(fields)) === stringify(fields));
}

export function isFenced(request: FenceRequest, reply: unknown): boolean {
  const { data } = fenceReply.safeParse(reply);
  if (!data || data.key !== (request.key ?? data.key) || !saysWhatIsWithheld(request, data)) return false;
  const blocks = data.text.match(/[^\n]+\n[^\n]*\n[^\n]+/g) ?? [];
  return (
    blocks.length === request.results.length &&
    blocks.join("\n") === data.text &&
    blocks.every((block) => unfence(block, data.key) !== undefined)
  );
}

export function isSecured(request: MessagesRequest, reply: unknown): boolean {
  const { data } = messagesReply.safeParse(reply);
  if (data?.messages.length !== request.messages.length || data.key !== (request.key ?? data.key)) return false;
  const format = FORMATS[request.format];
  let fenced = saysWhatIsWithheld(request, data);
  for (const [index, message] of data.messages.entries()) {
    const results = resultsIn(format, message);
    fenced &&= results.length === resultsIn(format, request.messages[index]).length;
    for (const result of results) {
      mapTexts(result[format.payload], (text) => {
        fenced &&= unfence(text, data.key) !== undefined;
        return text;
      });
    }
  }
  return fenced;
}
