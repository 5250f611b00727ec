import { compiledFrom, projectFiles } from "../inputs.ts";
import { figure, heading, race } from "../report.ts";
import { BARE, bundle, cpuPerRequest, type Server, startWorker, toolgateEntry } from "../server.ts";

export async function decide(): Promise<void> {
  heading("An authenticated, allowed /v1/decide on workerd: CPU per request");
  const withLog = async (log: string): Promise<Server> =>
    startWorker(bundle(toolgateEntry(await compiledFrom(projectFiles(50, 10, { log })))));
  const servers = [await startWorker(BARE), await withLog("denied"), await withLog("all")] as const;
  const body = JSON.stringify({ configuration: "configuration_0", tool: "tool_0", user: { id: "u1", admin: false } });
  const load = (server: Server) => () => cpuPerRequest(server, "/v1/decide", [body], 3_000);
  const cpu = await race(9, { bare: load(servers[0]), denied: load(servers[1]), all: load(servers[2]) });
  for (const server of servers) server.stop();
  figure("bare Worker", cpu.bare, "µs");
  figure("toolgate, log: denied", cpu.denied, "µs");
  figure("toolgate, log: all", cpu.all, "µs");
  figure("log: denied against bare", cpu.denied / cpu.bare, "×", { atMost: 1.3 });
  figure("log: all against bare", cpu.all / cpu.bare, "×");
}
