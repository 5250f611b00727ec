/** The two ways in which a command ends early. */
import type { Diagnostic } from "./compile/diagnostic.ts";

/** Ends a command with a message: exit 1 for a fault, exit 2 for wrong usage. */
export class Failure extends Error {
  readonly exitCode: 1 | 2;

  constructor(message: string, exitCode: 1 | 2 = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Ends a command with exit 1 and these diagnostics. */
export class DiagnosticsError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super("The policy has errors.");
    this.diagnostics = diagnostics;
  }
}
