/** A part of the page that waits for the Worker. */
import type { RequestFailure } from "./api.ts";
import { type Child, el, fill } from "./dom.ts";
import { restoreFocus } from "./focus.ts";
import { emptyNote } from "./parts.ts";

interface Loader {
  readonly element: HTMLElement;
  load<T>(ask: () => Promise<T>, show: (answer: T) => void): void;
}

/** Wraps content that waits for an answer. Only the latest answer is shown, and an error hides what it outdates. */
export function loader(...content: Child[]): Loader {
  const alert = el("div.alert", { role: "alert", hidden: true });
  const body = el("div", { hidden: true }, ...content);
  const waiting = emptyNote("Loading…");
  const element = el("div.loader", {}, alert, waiting, body);
  let latest = 0;

  async function load<T>(ask: () => Promise<T>, show: (answer: T) => void): Promise<void> {
    const attempt = ++latest;
    element.ariaBusy = "true";
    const [outcome] = await Promise.allSettled([ask()]);
    if (attempt !== latest) return;
    element.ariaBusy = "false";
    waiting.remove();
    alert.hidden = outcome.status === "fulfilled";
    body.hidden = !alert.hidden;
    if (outcome.status === "fulfilled") {
      fill(alert);
      show(outcome.value);
    } else {
      const { message, isAboutInput } = outcome.reason as RequestFailure;
      const retry = el("button", { click: () => void load(ask, show) }, "Try again");
      fill(alert, el("span", {}, message), !isAboutInput && retry);
    }
    restoreFocus();
  }
  return { element, load };
}
