/** One call with its arguments, after chosen tools. */
import type { Session } from "../api.ts";
import { field, lastingControl, picker } from "../controls.ts";
import { el, fill } from "../dom.ts";
import { loader } from "../loader.ts";
import { card, remark } from "../parts.ts";
import { conditionList } from "./explanation.ts";

/** The tools whose results came before. Like the open list of conditions, they outlive a reload of the policy. */
const after = new Set<string>();
const details = el("details");

/** The card "Try one call". `run` gives the configuration, user and selection that the call is made in. */
export function trialCard({ policy, ask }: Session, run: () => object): { element: HTMLElement; update(): void } {
  const names = policy.tools.map(({ name }) => name);
  const tool = picker("tool", "Tool", names, update);
  const input = lastingControl(
    "arguments",
    el("textarea", { rows: "2", spellcheck: "false", placeholder: "{}" }),
    update,
  );
  const said = lastingControl("said", el("input", { type: "text" }), update);
  const earlier = picker("earlier", "After a result of", names, update, "Choose…");
  const add = el("button", { click: () => change(keepEarlier) }, "Add another");
  const [chips, verdict, conditions] = [el("div.buttons"), el("div", { role: "status" }), el("div")];
  fill(details, el("summary", {}, "Conditions"), conditions);
  const result = loader(verdict, details);

  /** The chosen tool counts at once. This makes room for choosing one more. */
  function keepEarlier(): void {
    if (earlier.value() !== "") after.add(earlier.value());
    earlier.clear();
  }

  function change(edit: () => void): void {
    edit();
    update();
    add.focus();
  }

  function update(): void {
    const chip = (name: string): HTMLElement => {
      const label = names.includes(name) ? name : `${name} (gone from the catalog)`;
      const click = (): void => change(() => after.delete(name));
      return el("button.chip", { "aria-label": `Remove ${label}`, click }, `${label} ✕`);
    };
    fill(chips, ...[...after].map(chip));
    const call = { arguments: input.value, after: [...after, earlier.value()].filter(Boolean), said: said.value };
    const request = { ...run(), tool: tool.value(), call };
    result.load(
      () => ask("explain", request),
      (answer) => {
        fill(verdict, remark(answer.outcome, answer.outcome, answer.decision.message));
        fill(conditions, conditionList(answer));
      },
    );
  }

  const form = el(
    "div.stack.trial",
    {},
    tool.element,
    field("Arguments, as JSON", input),
    el("div.adder", {}, earlier.element, add),
    chips,
    field("The user said", said),
    result.element,
  );
  return { element: card("Try one call", form), update };
}
