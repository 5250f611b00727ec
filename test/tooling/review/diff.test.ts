import fc from "fast-check";
import { expect, it } from "vitest";
import { createGate } from "../../../functions/index.ts";
import { CEILINGS, DATA_CLASSES } from "../../../schemas/vocabulary.ts";
import { diffAsAnnotations, diffAsJson, diffAsMarkdown } from "../../../tooling/cli/render/diff.ts";
import { compareProjects } from "../../../tooling/review/diff/diff.ts";
import {
  CALLS,
  CONFIGURATIONS,
  catalogs,
  catalogsWithEffects,
  freedomOf,
  outcomeOf,
  policies,
  policiesWithRules,
  ROLES,
  rules,
  TOOLS,
} from "../../support/arbitraries.ts";
import { hashOf, LENIENT, projectOf } from "../../support/project.ts";

const asJson = (before, after) => JSON.parse([...diffAsJson(compareProjects({ before, after }))].join(""));

/** Takes each entry from one of two worlds, so that the sides differ in a few edits or in many. */
function mix(first, second, picks, depth = 0) {
  const pick = (key) => {
    if (depth === 0 && typeof first[key] === "object" && key !== "host" && key !== "knownDestinations")
      return mix(first[key], second[key], picks, 1);
    return picks.next().value ? second[key] : first[key];
  };
  return Object.fromEntries(Object.keys(first).map((key) => [key, pick(key)]));
}

/** Whether a result is withheld, or refused with all that came with it. */
function isKept(stamp) {
  try {
    return stamp().withheld.length > 0;
  } catch (error) {
    expect(error.code).toBe("history_refused");
    return true;
  }
}

/** What really happens in a project: the decision on each of a few calls, and whom each result reaches that may not have it. */
function behaviourOf({ indexed }, policy) {
  const gate = createGate(indexed.compiled);
  const [decisions, exposures] = [new Map(), new Set()];
  for (const configuration of [...CONFIGURATIONS, "extra"]) {
    const exists = indexed.configurations.has(configuration);
    for (const role of [undefined, ...ROLES]) {
      for (const admin of [false, true]) {
        const user = { admin, roles: indexed.roles.has(role) ? [role] : [] };
        for (const tool of TOOLS) {
          const answers = CALLS.map((call) => (exists ? gate.decide({ configuration, tool, user, ...call }) : {}));
          decisions.set([configuration, role ?? (admin ? "admin" : "user"), admin, tool].join(), answers);
        }
      }
    }
    const reached = new Set(exists ? [configuration] : []);
    for (const from of reached)
      if (from === configuration || policy.fallbackReach === "chained")
        for (const to of policy.configurations[from].fallbacks ?? []) reached.add(to);
    for (const tool of exists ? TOOLS : []) {
      if (isKept(() => gate.stamp({ configuration, results: [{ tool }] }))) continue;
      exposures.add([configuration, tool].join());
      const { dataClass = "secretAdjacent", labels = [] } = indexed.tools.get(tool) ?? {};
      for (const provider of Array.from(reached, (name) => policy.configurations[name].provider)) {
        const { zone = "externalGlobal", approvedFor = [] } = policy.providers[provider];
        const isAbove = DATA_CLASSES.indexOf(dataClass) > DATA_CLASSES.indexOf(CEILINGS[zone]);
        const wasThere = [configuration, tool, provider].join();
        exposures.add(
          isAbove || labels.some((label) => !approvedFor.includes(label)) ? wasThere : `${wasThere} rightly`,
        );
      }
    }
  }
  return { decisions, exposures };
}

it.each([
  ["without roles and rules", policies.map((policy) => ({ ...policy, ...LENIENT })), catalogs, false],
  ["with them", policiesWithRules, catalogsWithEffects, true],
])(
  "%s, equals a brute-force comparison, gives every change a cause, and misses no widening",
  (_, somePolicies, someCatalogs, hasRoles) => {
    const picks = fc.infiniteStream(fc.integer({ min: 0, max: 11 }).map((pick) => pick === 11));
    function prospect(answers) {
      const outcomes = [...new Set(answers.map(outcomeOf))];
      if (outcomes.length === 1) return outcomes[0];
      return answers.every(({ allowed }) => allowed) ? "observed" : "conditional";
    }
    fc.assert(
      fc.property(
        somePolicies,
        someCatalogs,
        somePolicies,
        someCatalogs,
        picks,
        fc.nat(5),
        (policy, catalog, other, otherCatalog, chosen, change) => {
          // A lone edit cannot hide behind another that widens.
          const [edited, editedCatalog] =
            change === 5
              ? structuredClone([policy, catalog])
              : [mix(policy, other, chosen), mix(catalog, otherCatalog, chosen)];
          if (change === 5) editedCatalog.tools.t1.group = otherCatalog.tools.t1.group;
          if (change === 1) delete editedCatalog.tools.t5;
          if (change === 2) edited.configurations.extra = { provider: "p0" };
          if (change === 3) Object.assign(edited, { roles: undefined, rules: undefined });
          const sides = [
            [policy, catalog],
            [edited, editedCatalog],
          ].map((source) => {
            const project = projectOf(...source);
            return { project, ...behaviourOf(project, source[0]) };
          });
          for (const [before, after] of [sides, sides.toReversed()]) {
            const diff = asJson(before.project, after.project);
            const cases = [...before.decisions].filter(([key]) => hasRoles || !/,r\d,/.test(key));
            const expected = cases.flatMap(([key, was]) => {
              const [from, to] = [prospect(was), prospect(after.decisions.get(key))];
              return from === to ? [] : [[key, from, to].join()];
            });
            const found = diff.changes.map((each) =>
              [each.configuration, each.role, each.admin, each.tool, each.before, each.after].join(),
            );
            expect(found.sort()).toEqual(expected.sort());
            expect(diff.changes.filter(({ causes }) => causes.length === 0)).toEqual([]);

            const runsMoreFreely = cases.some(([key, was]) =>
              after.decisions.get(key).some((now, index) => freedomOf(now) > freedomOf(was[index])),
            );
            const isNew = (exposure) => !before.exposures.has(exposure) && !before.exposures.has(`${exposure} rightly`);
            const travelsFurther = [...after.exposures].some(
              (exposure) => !exposure.endsWith("rightly") && isNew(exposure),
            );
            if (runsMoreFreely || travelsFurther) expect(diff.widens).toBe(true);
          }
        },
      ),
      { numRuns: fc.readConfigureGlobal().numRuns / 2 },
    );
  },
);

it("a new rule never widens", () => {
  fc.assert(
    fc.property(policiesWithRules, catalogsWithEffects, rules, (policy, catalog, rule) => {
      const stricter = { ...policy, rules: { ...policy.rules, more: rule } };
      expect(asJson(projectOf(policy, catalog), projectOf(stricter, catalog)).widens).toBe(false);
    }),
    { numRuns: fc.readConfigureGlobal().numRuns / 2 },
  );
});

const world = () => ({
  catalog: {
    groups: { g: { dataClass: "sourceCode", labels: ["pii"] } },
    tools: { t: { group: "g", mcp: { server: "gh", pin: hashOf("old") } } },
  },
  afterOutsideContent: "allow",
  fallbackReach: "chained",
  host: { zone: "privateHosted", approvedFor: ["pii"] },
  providers: { home: { zone: "local", approvedFor: ["pii"] }, spare: { zone: "externalGlobal" } },
  groups: { later: { enabled: false } },
  tools: { soon: { enabled: false } },
  skills: { s: { allowedTools: ["t"] }, future: { allowedTools: ["unborn"] } },
  configurations: { a: { provider: "home", allowedGroups: ["g"], skills: ["s"] }, b: { provider: "home" } },
  servers: { gh: { url: "https://a.test/mcp" } },
  callers: { bot: { keys: { one: hashOf("1") }, configurations: ["a"] } },
});
const project = ({ catalog, ...policy }) => projectOf(policy, catalog);

it.each([
  ["catalog.groups.g.dataClass", "publicContent", "dataClass"],
  ["catalog.tools.t.dataClass", "publicContent", "dataClass"],
  ["providers.spare.zone", "externalEu", "zone"],
  ["providers.spare.approvedFor", ["pii"], "approvedFor"],
  ["catalog.groups.g.labels", undefined, "label"],
  ["enforcement", "observe", "enforcement"],
  ["configurations.b.enforcement", "observe", "enforcement"],
  ["fallbackReach", "direct", "fallbackReach"],
  ["groups.later", undefined, "group"],
  ["tools.soon", undefined, "tool"],
  ["skills.s.allowedTools", ["t", "unborn"], "skill"],
  ["configurations.a.allowedGroups", ["g", "unborn"], "allowedGroups"],
  ["configurations.a.allowedGroups", undefined, "allowedGroups"],
  ["configurations.a.skills", undefined, "skills"],
  ["configurations.a.skills", ["s", "future"], "skills"],
  ["callers.bot.keys.one", hashOf("2"), "caller.keys", true],
  ["callers.bot.configurations", "*", "caller.configurations"],
  ["servers.gh.url", "https://b.test/mcp", "server", true],
  ["servers.gh.fence", false, "server"],
  ["servers.more", { url: "https://b.test/mcp" }, "server"],
  ["catalog.tools.t.mcp.pin", hashOf("new"), "pin", true],
  ["catalog.tools.t.mcp.pin", undefined, "pin"],
  [
    "callers.bot.tokens",
    { sso: { issuer: "https://id.test", audience: "a", jwks: "https://id.test/keys" } },
    "caller.tokens",
  ],
  ["callers.bot.admin", "asserted", "caller.admin"],
  ["callers.bot.operator", true, "caller.operator"],
  ["catalog.tools.t.aliases", ["u"], "alias", true],
  ["catalog.groups.g.verbatim", true, "verbatim"],
  ["onWithheld", "remove", "onWithheld"],
  ["configurations.b.onWithheld", "remove", "onWithheld"],
  ["configurations.b.passTypes", ["tool"], "passTypes"],
  ["host", undefined, "host"],
  ["host.zone", "local", "host"],
  ["host.approvedFor", ["pii", "later"], "host"],
])("%s = %j widens without changing a decision", (path, value, kind, bothWays = false) => {
  const edited = world();
  const keys = path.split(".");
  keys.slice(0, -1).reduce((at, key) => at[key], edited)[keys.at(-1)] = value;
  const opened = asJson(project(world()), project(edited));
  expect(opened).toMatchObject({ widens: true, changes: [] });
  expect(opened.other).toContainEqual(expect.objectContaining({ kind, widens: true }));
  // Undoing it is a change too, and narrows, except that a replaced key, address or pin is always a new one.
  const closed = asJson(project(edited), project(world()));
  expect([closed.widens, closed.other.length > 0]).toEqual([bothWays, true]);
});

it("names stay text in Markdown and in annotations, and a comment fits GitHub's limit", () => {
  const name = "<img src=x> @team [a](https://x.test) `|\n::error::100%";
  const configurations = Object.fromEntries(
    Array.from({ length: 900 }, (_, index) => [`${name}${index}`, { provider: "home" }]),
  );
  const diff = compareProjects({
    before: project(world()),
    after: project({ ...world(), configurations: { ...world().configurations, ...configurations } }),
  });
  const markdown = diffAsMarkdown(diff);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/Not shown: \d+ changes/);
  expect(markdown.split("Not shown")[0]).not.toMatch(/<img|@team|https:\/\/|[^\\][`[|]|^::/m);
  const commands = diffAsAnnotations(diff, process.cwd()).match(/^\s*::.*/gm);
  expect(commands).toHaveLength(10);
  expect(commands[0]).toMatch(
    /^::warning file=policy\/p.yaml,line=\d+,title=Widens::<img.*100%250 gains 1 tool.*%0Aeveryone: t$/,
  );
});
