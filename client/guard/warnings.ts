import type { Client } from "../index.ts";

const warned = new WeakMap<Client, Set<string>>();

/** Writes a warning to the console, unless it was written for this client before. */
export function warnOnce(gate: Client, warning: string): void {
  const said = warned.get(gate) ?? new Set();
  if (!said.has(warning)) console.warn(`toolgate: ${warning}`);
  warned.set(gate, said.add(warning));
}
