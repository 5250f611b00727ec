/** The one way in which `impact` and `audit` read logs. */
import { accessSync, constants, statSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Failure } from "../../failure.ts";
import type { LogItem } from "./envelopes.ts";
import { lineBatchesOf } from "./lines.ts";
import { recordReader } from "./records.ts";

/** Fails before anything is printed, if one of the files cannot be read. */
export function requireLogs(logs: readonly string[]): void {
  for (const log of logs.filter((path) => path !== "-")) {
    if (statSync(log, { throwIfNoEntry: false })?.isDirectory() !== false)
      throw new Failure(`There is no log file ${log}.`, 2);
    accessSync(log, constants.R_OK);
  }
}

/** What the files hold, in their order and in small batches. */
export async function* readLogs(logs: readonly string[]): AsyncGenerator<LogItem[]> {
  // With memory to spare, V8 lets garbage pile up to several times what is live.
  setFlagsFromString("--optimize-for-size");
  const batch: LogItem[] = [];
  for (const log of logs) {
    const reader = recordReader((found) => batch.push(found));
    for await (const lines of lineBatchesOf(log)) {
      for (const line of lines) reader.push(line);
      yield batch.splice(0);
    }
    reader.end();
    yield batch.splice(0);
  }
}
