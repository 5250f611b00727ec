#!/usr/bin/env node
/** The `toolgate` command. Every way of failing ends here, in a message and an exit code. */
import { CommanderError } from "commander";
import { messageOf } from "../compile/words.ts";
import { DiagnosticsError, Failure } from "../failure.ts";
import { type Options, optionsOf } from "./command.ts";
import { createProgram } from "./program.ts";
import { printDiagnostics } from "./render/diagnostics.ts";
import { colour, printable, printError, printJson } from "./terminal.ts";

let options: Options = { root: ".", format: "text" };

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof DiagnosticsError) {
    printDiagnostics(error.diagnostics, options, printError);
    return 1;
  }
  if (options.format === "json") printJson({ error: messageOf(error) });
  printError(`${colour.red("error")}: ${printable(messageOf(error))}`);
  return error instanceof Failure ? error.exitCode : 1;
}

// A reader such as `head` may leave early. The command's own exit code still stands.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exit(1);
});
process.on("uncaughtException", (error) => process.exit(fail(error)));

try {
  await createProgram()
    .hook("preAction", (_, command) => {
      options = optionsOf(command);
    })
    .parseAsync();
} catch (error) {
  process.exitCode = fail(error);
}
