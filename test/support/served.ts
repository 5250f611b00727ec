import { compiledOf, hashOf, LENIENT } from "./project.ts";

/** A policy with one caller of each kind. The key of a caller is its name; that of `any` is "key". */
export function servedPolicy(extra = {}) {
  const caller = (key, configurations, admin?) => ({ keys: { main: hashOf(key) }, configurations, admin });
  return compiledOf({
    ...LENIENT,
    providers: { home: { zone: "local" }, away: { zone: "externalGlobal" } },
    configurations: {
      desk: { provider: "home" },
      cloud: { provider: "away" },
      trial: { provider: "away", enforcement: "observe" },
    },
    callers: {
      any: caller("key", "*", "asserted"),
      plain: caller("plain", ["desk"]),
      root: caller("root", ["desk"], "always"),
    },
    ...extra,
  });
}
