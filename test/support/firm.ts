import { hashOf } from "./project.ts";

const open = { dataClass: "publicContent" };

/** A small firm that uses roles, rules and outside content. */
export const firmCatalog = () => ({
  groups: {
    files: { ...open, sideEffects: false, outsideContent: false },
    mail: open,
    money: { ...open, sideEffects: true },
    web: open,
  },
  tools: {
    read_file: { group: "files" },
    read_inbox: { group: "mail", sideEffects: false },
    send_mail: { group: "mail", outsideContent: false, destinations: { to: "email", cc: "email" } },
    post: { group: "mail", outsideContent: false, destinations: { channel: "text" } },
    fetch_page: { group: "web", destinations: { url: "url" } },
    pay: { group: "money", outsideContent: false, sideEffects: false },
    shred: { group: "money", dataClass: "secretAdjacent" },
  },
});

export const firmPolicy = () => ({
  onWithheld: "remove",
  providers: { home: { zone: "local" }, away: { zone: "externalGlobal" } },
  configurations: {
    desk: { provider: "home" },
    cloud: { provider: "away" },
    trial: { provider: "away", enforcement: "observe" },
  },
  roles: {
    everyone: { groups: ["web"] },
    paralegal: { groups: ["files"] },
    lawyer: { extends: ["paralegal"], groups: ["mail", "money"] },
    partner: { extends: ["lawyer"] },
  },
  rules: {
    "docs only": { deny: { tools: ["read_file"] }, unless: { path: { under: ["/srv/docs"], never: ["**/.env*"] } } },
    "large payments": { ask: { tools: ["pay"] }, unless: { amount: { min: 0, max: 100 } }, exceptRoles: ["partner"] },
    shredding: { ask: { tools: ["shred"] } },
  },
  afterOutsideContent: "ask",
  knownDestinations: { mailDomains: ["firm.example"], hosts: ["wiki.firm.example"], values: { channel: ["general"] } },
  callers: {
    portal: {
      keys: { a: hashOf("key") },
      configurations: "*",
      assertRoles: ["paralegal", "lawyer"],
      admin: "asserted",
    },
    bot: { keys: { a: hashOf("bot") }, configurations: ["desk"], roles: ["paralegal"] },
  },
});

/** The firm with values set at dotted paths, as `[policy, catalog]`. Paths into the catalog start with `catalog.`. */
export function firmWith(edits = {}) {
  const all = JSON.parse(JSON.stringify({ ...firmPolicy(), catalog: firmCatalog() }));
  for (const [path, value] of Object.entries(edits)) {
    const keys = path.split(".");
    keys.slice(0, -1).reduce((at, key) => at[key], all)[keys.at(-1)] = value;
  }
  const { catalog, ...policy } = JSON.parse(JSON.stringify(all));
  return [policy, catalog];
}
