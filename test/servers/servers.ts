/** Real model servers with the tiny model. Each has a HOME of its own, and a port on loopback that the system picks. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { afterAll, expect, vi } from "vitest";
import { emptyFolder, writeFiles } from "../support/project.ts";
import { CONTEXT_LENGTH, generateModel } from "./model.ts";

/** The model's name on both servers. */
export const MODEL = "tiny";

export type Server = Awaited<ReturnType<typeof launch>>;

const running = new Set();
const killAll = () => Promise.all([...running].map((kill) => kill()));
afterAll(killAll);
// Ctrl+C does not reach a process group of its own.
process.once("SIGINT", killAll);

export function findProgram(variable) {
  const path = process.env[variable];
  if (!path) throw new Error(`Set ${variable} to the program's path, or use .ci/servers, which installs it.`);
  return path;
}

/** Starts a server in `home`, and waits until it says where it listens. It inherits no variable of this process. */
async function launch(program, args, home, env = {}) {
  // Ollama runs a model in a child process, so a server gets a process group, and is killed with all of it.
  const child = spawn(program, args, { cwd: home, env: { HOME: home, ...env }, detached: true });
  await once(child, "spawn");
  const closed = once(child, "close");
  async function kill() {
    if (running.delete(kill)) process.kill(-child.pid, "SIGKILL");
    await closed;
  }
  running.add(kill);
  closed.then(() => running.delete(kill));

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  // For example, "Listening on 127.0.0.1:4321 (version 0.24.0)", or "server is listening on http://127.0.0.1:4321".
  const listening = /listening on (?:http:\/\/)?(127\.0\.0\.1:\d+)\s/i;
  await vi.waitFor(() => expect(output, output).toMatch(listening), 60_000);
  return { origin: `http://${output.match(listening)[1]}`, kill };
}

export async function startOllama(model = MODEL) {
  const program = findProgram("OLLAMA");
  const home = writeFiles(emptyFolder(), {
    "tiny.gguf": generateModel(),
    Modelfile: [
      "FROM ./tiny.gguf",
      `PARAMETER num_ctx ${CONTEXT_LENGTH}`,
      "PARAMETER num_thread 1",
      `TEMPLATE """${readFileSync(new URL("ollama.gotmpl", import.meta.url), "utf8")}"""`,
    ].join("\n"),
  });
  const server = await launch(program, ["serve"], home, { OLLAMA_HOST: "127.0.0.1:0", OLLAMA_NO_CLOUD: "1" });
  const env = { HOME: home, OLLAMA_HOST: server.origin, OLLAMA_NO_CLOUD: "1" };
  await promisify(execFile)(program, ["create", model], { cwd: home, env });
  return server;
}

export function startLlamaServer() {
  const home = writeFiles(emptyFolder(), { "tiny.gguf": generateModel() });
  const args = [
    ...["--model", "tiny.gguf", "--alias", MODEL, "--jinja", "--ctx-size", `${CONTEXT_LENGTH}`],
    ...["--host", "127.0.0.1", "--port", "0", "--offline", "--parallel", "1", "--threads", "1"],
  ];
  return launch(findProgram("LLAMA_SERVER"), args, home);
}

export const SERVERS = { Ollama: startOllama, "llama-server": startLlamaServer };
