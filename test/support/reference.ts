import { compiledOf, hashOf, migrated, readCase } from "./project.ts";

const LETTERS = {
  ".": [true, "none", false],
  o: [true, "trustZone", true],
  R: [false, "notRegistered", false],
  D: [false, "toolDisabled", false],
  A: [false, "requiresAdmin", false],
  G: [false, "configurationGroup", false],
  Z: [false, "trustZone", false],
};
const USERS = { admin: { admin: true }, nonAdmin: { admin: false }, none: undefined };

const referenceCatalog = readCase("reference-catalog.json");

export const anyCaller = { any: { keys: { main: hashOf("key") }, configurations: "*", admin: "asserted" } };

/** Each reference installation, migrated and compiled, with its requests and the answers that they must get. */
export const installations = readCase("decisions.json").map(({ name, extraTools, policy, expected }) => {
  const catalog = { groups: referenceCatalog.groups, tools: { ...referenceCatalog.tools, ...extraTools } };
  const tools = [...Object.keys(catalog.tools), "no_such_tool", "GET_ENV"];
  const cases = Object.entries(expected).flatMap(([configuration, row]) =>
    Object.entries(USERS).flatMap(([role, user]) =>
      tools.map((tool, index) => {
        const letter = row[role][index];
        return {
          request: { configuration, tool, user },
          answer: [tool, ...LETTERS[letter], ".oZ".includes(letter) ? row.zone : undefined],
        };
      }),
    ),
  );
  return {
    name,
    cases,
    compiled: compiledOf(migrated(JSON.stringify({ ...policy, log: "denied", callers: anyCaller })), catalog),
  };
});

export const answerOf = ({ tool, allowed, reason, observedOnly, zone }) => [tool, allowed, reason, observedOnly, zone];
