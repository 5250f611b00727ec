import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, expect, vi } from "vitest";
import { BIN } from "./project.ts";
import { poster } from "./workerd.ts";

const children = [];
afterAll(() => Promise.all(children.map((child) => child.exitCode ?? (child.kill() && once(child, "exit")))));

/** Starts `toolgate dev`, and waits until it is ready. */
export async function startDev(root, ...flags) {
  const child = spawn(process.execPath, [BIN, "-C", root, "dev", "--port", "0", ...flags]);
  children.push(child);
  let output = "";
  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const until = (text) => vi.waitFor(() => expect(output).toContain(text), 60_000);
  await until("Ready.");
  const [url, key] = [/http:\/\/127[\d.:]+/.exec(output)[0], /tg_[\w-]+/.exec(output)[0]];
  const post = poster((path, init) => fetch(url + path, init));
  return { url, key, until, printed, output: () => output, post: (path, body) => post(path, body, key) };
}
