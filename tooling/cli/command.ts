/** What commands have in common. */
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Diagnostic } from "../compile/diagnostic.ts";
import { environmentsOf } from "../compile/files.ts";
import { loadProject, type Project } from "../compile/project.ts";

export type Format = "text" | "json" | "github" | "markdown" | "csv" | "table";

export interface Options {
  /** The absolute path of the folder that holds `policy/` and `catalog/`. */
  readonly root: string;
  readonly env?: string;
  readonly allEnvs?: boolean;
  readonly format: Format;
}

/** Ends a command with a message: exit 1 for a fault, exit 2 for wrong usage. */
export class Failure extends Error {
  readonly exitCode: 1 | 2;

  constructor(message: string, exitCode: 1 | 2 = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Ends a command with exit 1 and these diagnostics. */
export class Faulty extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super("The policy has errors.");
    this.diagnostics = diagnostics;
  }
}

/** The first format is the default. */
export function formats(...choices: [Format, ...Format[]]): Option {
  return new Option("--format <format>", "how to print the result").choices(choices).default(choices[0]);
}

export function optionsOf<T>(command: Command): Options & T {
  const options = command.optsWithGlobals();
  return { ...options, root: resolve(options.C ?? ".") } as Options & T;
}

export async function requireProject({ root, env }: Options): Promise<Project> {
  const { project, diagnostics } = await loadProject(root, env);
  if (!project) throw new Faulty(diagnostics);
  return project;
}

/** `undefined` stands for the base. */
export function chosenEnvironments({ root, env, allEnvs }: Options): (string | undefined)[] {
  if (allEnvs && env !== undefined) throw new Failure("Pass --env or --all-envs, not both.", 2);
  return allEnvs ? [undefined, ...environmentsOf(root)] : [env];
}
