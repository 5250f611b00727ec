/** Before each test file, forgets what the reused thread must not keep. */
import { inject } from "vitest";

// A static mutant is one that runs while a module loads. Stryker switches any other on once the test file has loaded.
const staticMutant = inject("mutantActivation") === "static" ? inject("activeMutant") : undefined;
globalThis[inject("globalNamespace")].activeMutant = staticMutant;

// The sources keep what they remember with the policy, so they can stay loaded until the static mutant changes.
const stale = staticMutant === globalThis.loadedWith ? `${process.cwd()}/test/` : `${process.cwd()}/`;
globalThis.loadedWith = staticMutant;

for (const [id, module] of globalThis.__vitest_worker__.evaluatedModules.idToModuleMap) {
  const isOurs = id.includes(stale) && !id.includes("/node_modules/") && !id.endsWith("/reload.ts");
  if (isOurs) Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
}
