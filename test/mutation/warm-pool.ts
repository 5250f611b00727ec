/**
 * A Vitest pool with one thread, which outlives each run. Starting a thread and loading the dependencies takes far
 * longer than the tests of one mutant.
 */
import { EventEmitter } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

let thread: Worker | undefined;

function createPoolWorker({ distPath, env, execArgv }) {
  thread ??= new Worker(join(distPath, "workers/threads.js"), { env, execArgv });
  const events = new EventEmitter();
  const relays = ["message", "error", "exit"].map((name) => [name, (value) => events.emit(name, value)]);
  return {
    name: "warm",
    on: (name, listener) => events.on(name, listener),
    off: (name, listener) => events.off(name, listener),
    deserialize: (data) => data,
    send(message) {
      if (message.type === "stop") events.emit("message", { type: "stopped", __vitest_worker_response__: true });
      else thread.postMessage(message);
    },
    async start() {
      for (const [name, relay] of relays) thread.on(name, relay);
    },
    async stop() {
      for (const [name, relay] of relays) thread.off(name, relay);
    },
  };
}

/** A plugin, because Stryker overrides the pool that a configuration names. */
export const warmPool = {
  name: "warm-pool",
  configureVitest({ project }) {
    Object.assign(project.config, { pool: "warm", poolRunner: { name: "warm", createPoolWorker } });
  },
};
