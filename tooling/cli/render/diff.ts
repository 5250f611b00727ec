/** A diff for people, for a pull request and for programs. */
import { ROLES } from "../../../schemas/vocabulary.ts";
import { count, some } from "../../compile/words.ts";
import type { Diff } from "../../review/diff/diff.ts";
import type { ChangeGroup } from "../../review/diff/outcomes.ts";
import type { Finding } from "../../review/finding.ts";
import { colour, printable } from "../terminal.ts";
import { annotation } from "./github.ts";
import { markdownText } from "./markdown.ts";

/** One thing to tell, once, however many environments it holds in. */
interface Item {
  readonly widens: boolean;
  readonly headline: string;
  readonly place: Finding | undefined;
  readonly details: string[];
}

const placed = ({ message, file, line }: Finding): string => `${message}, ${file}:${line}`;

function itemOf({ configuration, before, after, widens, causes, tools }: ChangeGroup): Item {
  const [admins, users] = [new Set(tools.admin), new Set(tools.user)];
  const amount = count(new Set([...admins, ...users]).size, "tool");
  let what = `${after === "denied" ? "loses" : "gains"} ${amount}`;
  if (after === "observed")
    what = before === "denied" ? `${what}, observed only` : `keeps ${amount}, now observed only`;
  if (before === "observed" && after === "allowed") what = `keeps ${amount}, no longer only observed`;
  const lists = {
    everyone: tools.user.filter((tool) => admins.has(tool)),
    admins: tools.admin.filter((tool) => !users.has(tool)),
    "non-admins": tools.user.filter((tool) => !admins.has(tool)),
  };
  const details = Object.entries(lists).flatMap(([who, names]) =>
    names.length > 0 ? [`${who}: ${some(names, 30)}`] : [],
  );
  return { widens, headline: `${configuration} ${what}: ${causes.map(placed).join("; ")}`, place: causes[0], details };
}

/** To a reader, losing an observed tool and losing an allowed one for the same reason are one loss. */
function joined(groups: readonly ChangeGroup[]): ChangeGroup[] {
  const all = new Map<string, ChangeGroup>();
  for (const group of groups) {
    const { environment, configuration, before, after, widens, causes, tools } = group;
    const key = JSON.stringify([environment, configuration, after === "denied" || before, after, widens, causes]);
    const { user = [], admin = [] } = all.get(key)?.tools ?? {};
    all.set(key, {
      ...group,
      tools: { user: user.concat(tools.user).sort(), admin: admin.concat(tools.admin).sort() },
    });
  }
  return [...all.values()];
}

/** Widening comes first, so that a size limit cuts the rest. */
function itemsOf({ groups, other }: Diff): Item[] {
  const merged = new Map<string, { item: Item; where: (string | undefined)[] }>();
  for (const change of [...joined(groups), ...other]) {
    const item =
      "causes" in change
        ? itemOf(change)
        : { widens: change.widens, headline: placed(change), place: change, details: [] };
    const key = JSON.stringify([item.widens, item.headline, item.details]);
    merged.set(key, { item, where: [...(merged.get(key)?.where ?? []), change.environment] });
  }
  return [...merged.values()]
    .map(({ item, where }) => {
      const named = where.filter((name) => name !== undefined).join(", ");
      return named
        ? { ...item, headline: `${item.headline} (${where.includes(undefined) ? "also in" : "in"} ${named})` }
        : item;
    })
    .sort((a, b) => Number(b.widens) - Number(a.widens));
}

function verdictOf(diff: Diff): string {
  if (diff.groups.length + diff.other.length === 0) return "No change.";
  return diff.widens ? "This change widens: data can go where it could not." : "This change does not widen.";
}

export function diffAsText(diff: Diff): string {
  const lines = itemsOf(diff).flatMap(({ widens, headline, details }) => [
    `${widens ? colour.red("widens ") : colour.green("changes")} ${printable(headline)}`,
    ...details.map((detail) => colour.dim(`          ${printable(detail)}`)),
  ]);
  return [...lines, ...(lines.length > 0 ? [""] : []), colour.bold(verdictOf(diff))].join("\n");
}

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;

/** The first line lets a workflow find its own comment again. */
export function diffAsMarkdown(diff: Diff): string {
  const items = itemsOf(diff);
  let text = `<!-- toolgate-diff -->\n### toolgate\n\n**${verdictOf(diff)}**\n`;
  for (const [index, { widens, headline, details }] of items.entries()) {
    const entry = `\n- **${widens ? "Widens" : "Changes"}:** ${markdownText(headline)}${details.map((detail) => `\n  - ${markdownText(detail)}`).join("")}`;
    if (Buffer.byteLength(text) + Buffer.byteLength(entry) > LONGEST_COMMENT) {
      const rest = items.slice(index);
      return `${text}\n\nNot shown: ${count(rest.length, "change")}, of which ${rest.filter((item) => item.widens).length} widen. Run \`toolgate diff\` for all.`;
    }
    text += entry;
  }
  return text;
}

/** GitHub shows ten annotations of each level for a step. The text that follows has everything. */
export function diffAsAnnotations(diff: Diff, root: string): string {
  const items = itemsOf(diff);
  const shown = [true, false].flatMap((level) => items.filter(({ widens }) => widens === level).slice(0, 10));
  const lines = shown.flatMap(({ widens, headline, place, details }) =>
    place
      ? [
          annotation(root, widens ? "warning" : "note", widens ? "Widens" : "Changes", {
            ...place,
            message: [headline, ...details].join("\n"),
          }),
        ]
      : [],
  );
  return [...lines, diffAsText(diff)].join("\n");
}

/** In pieces, since millions of changes would not fit one string. */
export function* diffAsJson({ widens, groups, other }: Diff): Generator<string> {
  yield `{"widens":${widens},"changes":[`;
  for (const [index, { tools, ...shared }] of groups.entries()) {
    const rest = JSON.stringify(shared).slice(1);
    const changes = ROLES.flatMap((role) =>
      tools[role].map((tool) => `\n{"role":"${role}","tool":${JSON.stringify(tool)},${rest}`),
    );
    yield (index > 0 ? "," : "") + changes.join(",");
  }
  yield `\n],"other":${JSON.stringify(other)}}\n`;
}
