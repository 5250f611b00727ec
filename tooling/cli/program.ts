/** The table of commands. Each loads only when it runs. */
import { Command, InvalidArgumentError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { formats, optionsOf } from "./command.ts";

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

/** Turns a command's function, which returns its exit code, into a commander action. */
function run<T, A extends unknown[]>(load: () => Promise<(options: T, ...operands: A) => Promise<number>>) {
  return async function (this: Command): Promise<void> {
    process.exitCode = await (await load())(optionsOf<T>(this), ...(this.processedArgs as A));
  };
}

export function createProgram(): Command {
  const program = new Command("toolgate")
    .description("Compiles, reviews and serves the policy for an agent's tools.")
    .version(manifest.version)
    .option("-C <dir>", "the folder that holds policy/ and catalog/")
    .option("--env <name>", "also load policy/environments/<name>/")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Run `toolgate --help` for usage.")
    .exitOverride();

  program
    .command("check")
    .description("validate the policy and the catalog")
    .option("--strict", "fail on warnings too")
    .addOption(formats("text", "json"))
    .action(run(async () => (await import("./commands/check.ts")).check));
  program
    .command("build")
    .description("write .toolgate/policy.json")
    .addOption(formats("text", "json"))
    .action(run(async () => (await import("./commands/build.ts")).build));
  program
    .command("dev")
    .description("run the Worker on loopback with a throwaway key, and reload on edits")
    .option("--port <port>", "default: 8787, or any free port if that is taken", port)
    .addOption(formats("text", "json"))
    .action(run(async () => (await import("./commands/dev.ts")).dev));
  program
    .command("key")
    .description("make a caller key, and print it with its hash")
    .addOption(formats("text", "json"))
    .action(run(async () => (await import("./commands/key.ts")).key));
  program
    .command("migrate")
    .description("give each provider without a zone one")
    .option("--write", "change the files; without it, only say what would change")
    .addOption(formats("text", "json"))
    .action(run(async () => (await import("./commands/migrate.ts")).migrate));
  return program;
}
