/** Changes to where the MCP gateway sends calls, and to what it accepts back. */
import { hideKeys } from "../../compile/diagnostic.ts";
import type { Kind } from "./kinds.ts";
import { indexByName, type Note, pairUp, placeOfEdit, type Sides } from "./sides.ts";
import { compareUpstream, type Say } from "./upstreams.ts";

/** Notes changes to MCP servers, and to each tool's server, name there and pin. */
export function servers(sides: Sides, note: Note): void {
  const [before, after] = [sides.before.indexed.compiled, sides.after.indexed.compiled];
  for (const [name, [was, now]] of pairUp(indexByName(before.servers), indexByName(after.servers))) {
    const say: Say<"url" | "headers" | "fence" | "timeout" | undefined> = (field, widens, text) =>
      note("server", widens, placeOfEdit(sides, "servers", name, field), `server ${name} ${text}`);
    if (!was || !now) {
      say(undefined, now !== undefined, now ? `is new, at ${hideKeys(now.url)}` : "is gone");
      continue;
    }
    compareUpstream(was, now, say);
    if (was.fence !== now.fence) say("fence", was.fence, `is ${now.fence ? "now" : "no longer"} fenced`);
    if (was.timeout !== now.timeout) say("timeout", false, `now has a timeout of ${now.timeout} s`);
  }
  for (const [name, [was, now]] of pairUp(indexByName(before.tools), indexByName(after.tools))) {
    if (!was || !now) continue;
    const say = (kind: Kind, widens: boolean, text: string): void =>
      note(kind, widens, sides.after.catalog.placeOf("tools", name), `${name} ${text}`);
    if (was.mcp?.server !== now.mcp?.server || was.mcp?.name !== now.mcp?.name) {
      say(
        "mcp",
        now.mcp !== undefined,
        now.mcp ? `is now ${now.mcp.name} on server ${now.mcp.server}` : "is no longer an MCP tool",
      );
    } else if (was.mcp?.pin !== now.mcp?.pin) {
      say(
        "pin",
        was.mcp?.pin !== undefined,
        now.mcp?.pin ? "has a new pin: review its definition" : "is no longer pinned",
      );
    }
  }
}
