/** A Stryker checker that lets only the sample through. Stryker counts the rest as errors, which no score includes. */
import { createHash } from "node:crypto";
import { declareValuePlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { part, parts } from "./areas.mjs";

/** The choice rests on a hash, so it is unbiased, and the same in every run. */
function resultFor({ fileName, location, replacement }) {
  const identity = JSON.stringify([fileName.split("functions").at(-1), location, replacement]);
  const isChosen = createHash("sha256").update(identity).digest().readUInt32BE() % parts === part - 1;
  return isChosen ? { status: "passed" } : { status: "compileError", reason: "Not in the sample." };
}

export const strykerPlugins = [
  declareValuePlugin(PluginKind.Checker, "sample", {
    async init() {},
    check: async (mutants) => Object.fromEntries(mutants.map((mutant) => [mutant.id, resultFor(mutant)])),
  }),
];
