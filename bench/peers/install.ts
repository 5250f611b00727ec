/** The peers are installed on first use, apart from toolgate's own dependencies. */
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "./package.json" with { type: "json" };

/** The only failure that skips a peer. A wrong answer or a policy that does not load stops the run. */
export class NotInstalled extends Error {}

const FOLDER = fileURLToPath(new URL(".", import.meta.url));
const CONDA = fileURLToPath(new URL("../../.ci/conda", import.meta.url));

export const requirePeer = createRequire(import.meta.url);

function succeeds(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: "ignore" }).status === 0;
}

function install(command: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: "utf8", timeout: 120_000 });
  if (status !== 0) throw new NotInstalled(error?.message ?? stderr.trim().split("\n").slice(0, 3).join("; "));
  return stdout.trim();
}

/** Installs what the package.json in a folder lists, unless it is there. */
export function installIn(folder: string): void {
  if (succeeds("npm", "ls", "--prefix", folder)) return;
  // This follows the lockfile too. `npm ci` refuses one that pins Cerbos's binary for only some platforms.
  install("npm", "install", "--prefix", folder, "--no-save", "--ignore-scripts", "--no-audit");
}

/** Returns the package's version. */
export function fromNpm(name: keyof typeof manifest.dependencies): string {
  installIn(FOLDER);
  return manifest.dependencies[name];
}

/** Returns the command to run. */
export function fromConda(name: string): string {
  return succeeds(name, "--help") ? name : join(install(CONDA, name), name);
}
