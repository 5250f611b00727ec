import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { diffAsText } from "../../../tooling/cli/render/diff.ts";
import { compareProjects } from "../../../tooling/review/diff/diff.ts";
import { after } from "../../support/arbitraries.ts";
import { firmCatalog, firmWith } from "../../support/firm.ts";
import { inNode, logged } from "../../support/in-node.ts";
import { catalogFile, compiledOf, folderWith, projectOf, toolgate, tryCompile } from "../../support/project.ts";

function folderOf(edits = {}, files = {}) {
  const [policy, catalog] = firmWith(edits);
  return folderWith({
    "policy/p.yaml": JSON.stringify({ version: 2, ...policy }, null, 1),
    "catalog/index.ts": catalogFile(catalog),
    ...files,
  });
}
const PATH = "rules.docs only.unless.path";
const token = { issuer: "https://id.test", audience: "a", jwks: "https://id.test/keys" };

describe("check", () => {
  const imported = {
    "catalog.tools.read_file.mcp": { server: "s", arguments: ["options", "paths", "range", "range.start"] },
    servers: { s: { url: "https://s.test" } },
  };

  it.each([
    [{}],
    [{ [PATH]: { oneOf: [], optional: true } }],
    [{ [PATH]: { under: ["/", "../docs", "//host/share"], never: ["/*.pem", "../docs/*", "//host/share/a/**"] } }],
    [{ ...imported, "rules.docs only.unless": { "options.depth": { max: 1 }, "range.start": { min: 0 } } }],
  ])("has nothing to say about %j", (edits) => {
    expect(tryCompile(...firmWith(edits)).diagnostics).toEqual([]);
  });

  it.each([
    [{ [PATH]: { min: 2, max: 1 } }, "rule-never-holds", /min is above max/],
    [{ [PATH]: { max: 1, under: ["a"] } }, "rule-never-holds", /both a number and a text/],
    [{ [PATH]: { oneOf: ["/etc"], under: ["/srv"] } }, "rule-never-holds", /no value in oneOf/],
    [{ [PATH]: { hosts: [] } }, "rule-never-holds", /hosts is empty/],
    [{ [`${PATH}.never`]: [".env*"] }, "rule-never-holds", /matches no path.*\*\*\//],
    [{ [PATH]: { under: ["docs"], never: ["*.pem"] } }, "rule-never-holds", /whole path/],
    [{ [PATH]: { under: ["docs"], like: ["docs2/*"] } }, "rule-never-holds", /whole path/],
    [{ [PATH]: { under: ["docs"], never: ["docs/private/"] } }, "rule-never-holds", /ends in a slash/],
    [{ [PATH]: { under: ["."], never: ["./.env"] } }, "rule-never-holds", /resolved paths/],
    [{ [PATH]: { under: ["docs/**"] } }, "invalid-value", /takes folders/],
    [{ [`${PATH}.never`]: ["**/*.{pem,key}"] }, "invalid-value", /letter for letter/],
    [{ [`${PATH}.never`]: "**/a, **/b" }, "invalid-value", /comma/],
    [{ [`${PATH}.never`]: null }, "missing-value", /"never"/],
    [{ [`${PATH}.under`]: ["/srv/docs", "~/docs"] }, "invalid-value", /No path is inside/],
    [{ [PATH]: { max: "1,000" } }, "invalid-value", /without a unit or a separator/],
    [{ [PATH]: { hosts: ["a.test", "https://b.test"] } }, "invalid-value", /without a scheme/],
    [{ [PATH]: { optional: true } }, "missing-value", /no matcher/],
    [{ "rules.docs only.unless": {} }, "missing-value", /excuse every call/],
    [{ "rules.shredding.deny": { tools: ["shred"] } }, "missing-key", /either deny or ask/],
    [{ "rules.shredding.ask": { tools: ["shred", "shredd"] } }, "empty-selector", /Did you mean "shred"/],
    [{ "rules.shredding.ask": { tools: ["shred"], groups: ["web"] } }, "empty-selector", /selector matches nothing/],
    [{ "rules.shredding.ask": { configurations: ["dsk"] } }, "undefined-reference", /"desk"/],
    [{ "rules.shredding.exceptRoles": ["partners"] }, "undefined-reference", /"partner"/],
    [imported, "unknown-argument", /no argument "path".*"paths"/],
    [
      { "catalog.tools.post.mcp": { server: "s", arguments: ["room"] }, servers: imported.servers },
      "unknown-argument",
      /"channel"/,
    ],
    [{ "callers.bot.roles": undefined }, "caller-without-role", /"bot".*only what everyone grants/],
    [{ "callers.bot.tokens": { sso: { ...token, roleClaims: { lawyer: {} } } } }, "missing-value", /no claims/],
    [
      { "callers.bot.tokens": { sso: { ...token, roleClaims: { judge: { a: "b" } } } } },
      "undefined-reference",
      /"judge"/,
    ],
    [{ "roles.Admin": {} }, "invalid-value", /reserved/],
    [{ "roles.a,b": {} }, "invalid-value", /comma/],
    [{ "roles.partner.extends": ["partner"] }, "invalid-value", /extends itself/],
    [{ "roles.partner.groups": ["mails"] }, "near-miss", /"mail"/],
  ])("reports %j as %s", (edits, code, text) => {
    const found = tryCompile(...firmWith(edits)).diagnostics.map((each) => [each.code, `${each.message} ${each.fix}`]);
    expect(found).toEqual([[code, expect.stringMatching(text)]]);
  });

  it("refuses an empty roles section, which would open every tool", () => {
    expect(tryCompile({ roles: {} }, firmCatalog()).diagnostics).toMatchObject([{ code: "missing-value" }]);
  });
});

describe("diff", () => {
  const compare = (before, after) =>
    compareProjects({ before: projectOf(...firmWith(before)), after: projectOf(...firmWith(after)) });

  it.each([
    ["rules.docs only", undefined],
    [`${PATH}.under`, ["/srv"]],
    [`${PATH}.never`, undefined],
    [`${PATH}.optional`, true],
    ["rules.docs only.enforcement", "observe"],
    ["rules.docs only.deny.configurations", ["desk"]],
    ["rules.large payments.unless.amount.max", 101],
    ["rules.large payments.exceptRoles", ["partner", "paralegal"]],
    ["rules.shredding.unless", { a: { oneOf: ["a"] } }],
    ["roles.paralegal.tools", ["later"]],
    ["roles.paralegal.groups", ["files", "mail"]],
    ["callers.bot.roles", ["paralegal", "partner"]],
    ["callers.portal.assertRoles", "*"],
    ["afterOutsideContent", "observe"],
    ["configurations.cloud.afterOutsideContent", "allow"],
    ["groups", { later: { afterOutsideContent: "allow" } }],
    ["tools", { send_mail: { afterOutsideContent: "observe" } }],
    ["knownDestinations.hosts", ["wiki.firm.example", "*.firm.example"]],
    ["knownDestinations.values.channel", ["general", "guests"]],
    ["catalog.tools.read_inbox.outsideContent", false],
    ["catalog.tools.shred.sideEffects", false],
    ["catalog.tools.shred.destinations", { to: "text" }],
  ])("%s = %j widens, and undoing it does not", (path, value) => {
    const undone = compare({ [path]: value }, {});
    expect([
      compare({}, { [path]: value }).widens,
      undone.widens,
      undone.groups.length + undone.other.length > 0,
    ]).toEqual([true, false, true]);
  });

  it("renaming a rule does not widen, but forgetting a destination or trusting prompts does", () => {
    const renamed = { "rules.shredding": undefined, "rules.paper": { deny: { groups: undefined, tools: ["shred"] } } };
    expect(compare({}, renamed).widens).toBe(false);
    expect(compare({}, { "catalog.tools.send_mail.destinations": { to: "email" } }).widens).toBe(true);
    expect(compare({ "configurations.desk.trustPrompts": false }, {}).widens).toBe(true);
  });

  it("sees a tool leave a rule by moving to another group, though it stays conditional", () => {
    const limit = (group, max) => ({ deny: { groups: [group] }, unless: { amount: { max } } });
    const rules = { "rules.small": limit("money", 1), "rules.large": limit("web", 9) };
    const open = { ...rules, "roles.everyone.groups": ["money", "web"], "catalog.tools.refund": { group: "money" } };
    const moved = { ...open, "catalog.tools.pay.group": "web" };
    expect(compare(open, moved).other.filter(({ kind }) => kind === "rule")).toMatchObject([
      { widens: true, message: expect.stringContaining('rule "small" no longer holds it') },
    ]);
    expect(compare(moved, open).other.filter(({ kind }) => kind === "rule")).toEqual([]);
  });

  it("says which role gains what, and why", () => {
    const text = diffAsText(compare({}, { "roles.paralegal.tools": ["pay"] }));
    expect(text).toMatch(
      /desk gains 1 tool, only for some arguments or conversations: role paralegal has changed, policy\/p.yaml:\d+\n +paralegal: pay/,
    );
  });

  it("sees a result that is newly delivered, though no call changes", () => {
    const labelled = { "catalog.tools.shred.labels": ["pii"] };
    const gone = { "catalog.tools.shred": undefined, "rules.shredding": undefined };
    expect(diffAsText(compare(labelled, gone))).toContain(
      "widens  desk now gets earlier results of 1 tool (shred): shred left the catalog",
    );
    const observing = { ...labelled, enforcement: "observe" };
    expect(diffAsText(compare(observing, { ...observing, "configurations.desk.fallbacks": ["cloud"] }))).toMatch(
      /widens {2}desk sends 1 observed tool \(shred\) further than before: its new fallback cloud/,
    );
  });
});

describe("test", () => {
  async function run(tests, edits?) {
    const root = folderOf(edits, { "policy/tests/t.yaml": `version: 2\n${tests}` });
    const { json, stdout } = await toolgate(root, "test", "--format", "json");
    return json().tests ?? stdout;
  }

  it("decides an example with its role, its typed arguments and its history", async () => {
    const examples = [
      "tool: pay, role: lawyer, arguments: { amount: 50 }, expect: allowed",
      'tool: pay, role: lawyer, arguments: { amount: "50" }, expect: asks',
      "tool: pay, role: lawyer, expect: conditional",
      "tool: pay, role: [partner, Admin], expect: allowed",
      "tool: shred, role: lawyer, expect: asks, reason: needsApproval",
      "tool: send_mail, role: lawyer, arguments: { to: [a@x.test] }, expect: allowed",
      "tool: send_mail, role: lawyer, arguments: { to: [a@x.test] }, after: read_inbox, expect: asks",
      "tool: pay, role: lawyer, arguments: { amount: 500 }, expect: allowed",
    ];
    const tests = await run(
      `examples:\n${examples.map((text, index) => `  e${index}: { configuration: desk, ${text} }\n`).join("")}`,
    );
    expect(tests.map(({ passed }) => passed)).toEqual([...Array(7).fill(true), false]);
    expect(tests[7].counterexample.message).toBe("in desk, for role lawyer, pay asks (needsApproval), not allowed");
    expect(
      await run("examples:\n  e: { configuration: desk, tool: pay, role: lawer, after: [inbox], expect: denied }"),
    ).toMatch(/no role \\"lawer.*no tool \\"inbox/s);
  });

  it("checks an invariant for each role, and for what a caller or a provider can be part of", async () => {
    const invariants = {
      "for: { roles: [paralegal], groups: [mail] }, expect: [denied]": [true, 18],
      "for: { roles: [user], groups: [mail] }, expect: [denied]": [false, 36],
      "for: { callers: [bot], groups: [mail] }, expect: [denied]": [true, 3],
      "for: { callers: [portal], tools: [pay] }, expect: [denied, conditional]": [true, 18],
      "for: { providers: [away], tools: [shred] }, except: { configurations: [trial] }, expect: [denied]": [true, 8],
      "for: { tools: [read_file] }, staysWithin: local": [false, 24],
    };
    const tests = await run(
      `invariants:\n${Object.keys(invariants)
        .map((text, index) => `  i${index}: { ${text} }\n`)
        .join("")}`,
    );
    expect(tests.map(({ passed, cases }) => [passed, cases])).toEqual(Object.values(invariants));
  });

  it("does not let a rule that only observes pass for one that holds", async () => {
    const tests = `invariants:
  a: { for: { tools: [read_file], configurations: [desk] }, expect: [conditional, denied] }
  b: { for: { tools: [send_mail], configurations: [desk] }, expect: [conditional, denied] }`;
    const inside = { deny: { tools: ["send_mail"] }, unless: { to: { mailDomains: ["firm.example"] } } };
    expect(await run(tests, { "rules.inside": inside })).toMatchObject([{ passed: true }, { passed: true }]);
    const observing = {
      "rules.docs only.enforcement": "observe",
      "rules.inside": { ...inside, enforcement: "observe" },
    };
    expect((await run(tests, observing)).map(({ counterexample }) => counterexample.message)).toEqual([
      expect.stringContaining("read_file is observed"),
      expect.stringContaining("send_mail is conditional, and partly observed"),
    ]);
  });

  it("counts replayed results unless told not to, and then says that they would break it", async () => {
    const invariant = "for: { tools: [shred] }, staysWithin: local";
    const tests = await run(`invariants:\n  a: { ${invariant}, replayed: false }\n  b: { ${invariant} }\n`, {
      "configurations.trial.allowedGroups": ["web"],
    });
    const message = expect.stringMatching(/in trial, shred is denied, but a result of it from elsewhere is delivered/);
    expect(tests).toMatchObject([
      { passed: true, ifReplayed: { message } },
      { passed: false, counterexample: { message } },
    ]);
  });
});

it("explain takes a role, arguments and a history, and says where those decide", async () => {
  const root = folderOf();
  const explain = (...flags) => toolgate(root, "explain", "desk", "send_mail", ...flags);
  const eve = ["--role", "lawyer", "--arguments", '{"to":"eve@evil.test"}'];
  const replies = await Promise.all([
    explain(),
    explain("--role", "paralegal,lawyer"),
    explain(...eve),
    explain(...eve, "--after", "read_inbox"),
    explain(...eve, "--after", "read_inbox", "--said", "Tell eve@evil.test"),
  ]);
  expect(replies.map(({ stdout }) => /: (\w+)/.exec(stdout)[1])).toEqual([
    "denied",
    "conditional",
    "allowed",
    "asks",
    "allowed",
  ]);
  expect(replies[0].stdout).toMatch(/role +FAILS .* role everyone/);
  expect(replies[1].stdout).toMatch(/askAfterOutsideContent maybe .*destinations \(cc, to\).* policy\/p.yaml:\d+/);
  for (const flags of [
    ["--role", "judge"],
    ["--arguments", "[]"],
    ["--after", "inbox"],
  ])
    expect((await explain(...flags)).code).toBe(2);
});

it("matrix says who gets what", async () => {
  const root = folderOf();
  expect((await toolgate(root, "matrix", "--format", "csv")).stdout).toContain(
    'pay,money,publicContent,"allowed (partner); conditional (lawyer)",',
  );
  const { tools, configurations } = (await toolgate(root, "matrix", "--format", "json")).json();
  const shred = tools.findIndex(({ name }) => name === "shred");
  expect(configurations.map(({ user, roles }) => [user[shred], roles.lawyer.admin[shred]])).toEqual([
    ["denied", "denied"],
    ["denied", "asks"],
    ["denied", "asks"],
  ]);
  expect(tools).toHaveLength(Object.keys(firmCatalog().tools).length);
});

it("impact counts what rules that only observe would have held, and does not call safe what it cannot replay", async () => {
  const observing = {
    "rules.docs only.enforcement": "observe",
    "rules.large payments.enforcement": "observe",
    afterOutsideContent: "observe",
  };
  const { post } = inNode(compiledOf(...firmWith(observing)));
  const calls = [
    ["pay", { amount: 500 }],
    ["pay", { amount: 600 }],
    ["pay", { amount: 5 }],
    ["read_file", { path: "/etc" }],
    ["send_mail", {}],
  ];
  for (const [tool, input] of calls)
    await post("/v1/decide", {
      configuration: "desk",
      user: { roles: ["lawyer"] },
      tool,
      arguments: input,
      ...after("read_inbox"),
    });
  const impact = async (edits, ...flags) => {
    const root = folderOf(edits, { log: logged.join("\n") });
    return toolgate(root, "impact", join(root, "log"), ...flags);
  };
  const { stdout } = await impact(observing);
  for (const text of [
    '"docs only" would have denied 1 call',
    '"large payments" would have asked about 2 calls',
    "or denied, 1 call",
    "enforces already: desk",
  ])
    expect(stdout).toContain(text);
  const desk = async (edits) => (await impact(edits, "--format", "json")).json().configurations[1];
  expect(await desk({})).toMatchObject({ verdict: "undecided", undecided: 5 });
  expect(await desk({ "roles.lawyer.groups": ["mail"] })).toMatchObject({
    verdict: "breaks",
    broken: [{ tool: "pay", reason: "requiresRole", count: 3 }],
  });
});
