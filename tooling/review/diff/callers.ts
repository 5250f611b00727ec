/** Changes to who may ask. */
import type { CompiledCaller } from "../../../schemas/compiled.ts";
import { ADMIN_MODES } from "../../../schemas/vocabulary.ts";
import { shortList } from "../../compile/words.ts";
import { finding } from "../finding.ts";
import { added, indexByName, type OtherChange, pairUp, placeOfEdit, type Sides } from "./sides.ts";

type Caller = Omit<CompiledCaller, "name">;
type Say = (field: keyof Caller, widens: boolean, text: string, item?: string) => void;

const NO_CALLER: Caller = {
  keys: [],
  tokens: [],
  configurations: [],
  admin: "never",
  operator: false,
};

/**
 * The changes to callers' keys and rights. `isFresh` says whether a key's hash is also unknown to the base's other
 * environments.
 */
export function compareCallers(sides: Sides, isFresh: (hash: string) => boolean): OtherChange[] {
  const [had, has] = [sides.before.indexed.compiled.callers, sides.after.indexed.compiled.callers];
  const known = new Set(had.flatMap(hashesOf));
  return pairUp(indexByName(had), indexByName(has)).flatMap(([name, [was = NO_CALLER, now = NO_CALLER]]) => {
    const change = (...[field, widens, text, item]: Parameters<Say>): OtherChange => ({
      kind: `caller.${field}`,
      widens,
      ...finding(placeOfEdit(sides, "callers", name, field, item), `caller ${name} ${text}`),
    });
    const rights: OtherChange[] = [];
    compareRights(sides, was, now, (...details) => void rights.push(change(...details)));

    const canRotate = was.keys.length > 0 && now.keys.length > 0 && !rights.some(({ widens }) => widens);
    function keysOnlyIn(caller: Caller, other: Caller, widens: boolean): OtherChange[] {
      const common = new Set(hashesOf(other));
      return caller.keys
        .filter(({ hash }) => !common.has(hash))
        .map(({ name: key, hash }) => {
          // A key that comes from another caller or environment brings its holder along.
          const isRotation = canRotate && (!widens || (!known.has(hash) && isFresh(hash)));
          const found = change("keys", widens, `${widens ? "gains" : "loses"} key ${key}`, key);
          return isRotation ? { ...found, rotation: true } : found;
        });
    }
    return [...keysOnlyIn(now, was, true), ...keysOnlyIn(was, now, false), ...rights];
  });
}

/** The hashes of a caller's keys. */
export function hashesOf({ keys }: Caller): string[] {
  return keys.map(({ hash }) => hash);
}

/** All but the keys. */
function compareRights(sides: Sides, was: Caller, now: Caller, say: Say): void {
  for (const [from, to, widens] of [
    [was, now, true],
    [now, was, false],
  ] as const) {
    const verb = widens ? "gains" : "loses";
    const known = new Set(from.tokens.map((token) => JSON.stringify({ ...token, name: "" })));
    for (const token of to.tokens) {
      if (!known.has(JSON.stringify({ ...token, name: "" })))
        say("tokens", widens, `${verb} tokens from ${token.issuer}, as ${token.name} describes them`, token.name);
    }
    const more = to.configurations === "*" ? ["every configuration"] : added(from.configurations, to.configurations);
    if (from.configurations !== "*" && more.length > 0) say("configurations", widens, `${verb} ${shortList(more)}`);
    for (const field of ["roles", "assertRoles"] as const) {
      const [held = [], holds = []] = [from[field], to[field]];
      const roles = held === "*" ? [] : holds === "*" ? ["every role"] : added(held, holds);
      // A policy's first roles take away what everybody had.
      if (roles.length > 0)
        say(field, widens && sides.before.indexed.roles.size > 0, `${verb} ${shortList(roles)} under ${field}`);
    }
    if (to.operator && !from.operator) say("operator", widens, `${verb} the operator's view`);
  }
  const fresh =
    was.configurations === "*" && now.configurations === "*"
      ? added(sides.before.indexed.configurations.keys(), sides.after.indexed.configurations.keys())
      : [];
  if (fresh.length > 0) say("configurations", true, `gains ${shortList(fresh)}, through "*"`);
  if (was.admin !== now.admin)
    say(
      "admin",
      ADMIN_MODES.indexOf(now.admin) > ADMIN_MODES.indexOf(was.admin),
      `now has admin: ${now.admin}, not ${was.admin}`,
    );
}
