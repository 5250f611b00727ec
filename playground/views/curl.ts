/** A run as a request to the API. */
import { el } from "../dom.ts";
import { card } from "../parts.ts";

/** Without the variable, the shell stops and says so. The key itself never goes to the clipboard. */
const KEY = `\${TOOLGATE_KEY:?is not set. Run export TOOLGATE_KEY=your_key first}`;

/** A card with the `curl` command for whichever run `show` was given last. */
export function curlCard(): { element: HTMLElement; show(run: object): void } {
  const [command, copied] = [el("pre.short", { tabindex: "0" }), el("span.muted", { role: "status" })];

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(command.textContent ?? "");
      copied.textContent = "Copied.";
    } catch {
      getSelection()?.selectAllChildren(command);
      copied.textContent = "Selected: copy it with your keyboard.";
    }
  }

  function show(run: object): void {
    const body = JSON.stringify({ ...run, explain: true }).replaceAll("'", "'\\''");
    command.textContent = `curl ${location.origin}/v1/tools \\\n  -H "Authorization: Bearer ${KEY}" \\\n  -d '${body}'`;
    copied.textContent = "";
  }

  const hint =
    "Set TOOLGATE_KEY to the key that toolgate dev printed, or to that of a caller who may use this configuration and user.";
  const buttons = el("div.buttons", {}, el("button", { click: copy }, "Copy as curl"), copied);
  return { element: card("Request for these tools", el("p.muted", {}, hint), command, buttons), show };
}
