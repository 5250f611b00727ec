import type { Route, Station } from "../../../gate/explain.ts";
import { el } from "../dom.ts";

const MOST_STATIONS = 8;
const DEEPEST_INDENT = 3;

/** A configuration's provider and fallbacks, as a tree. A long one is cut, but never at the provider that sets the ceiling. */
export function routePicture({ stations, path }: Route): HTMLElement {
  const onPath = new Set(path);
  const worst = stations.find(({ configuration }) => configuration === path.at(-1));
  const shown = stations.filter((station, index) => index < MOST_STATIONS || station === worst);
  const names = new Set(shown.map(({ configuration }) => configuration));

  function rows(station: Station, depth: number): HTMLElement[] {
    const { configuration, from, provider, zone } = station;
    const row = el(
      `li.station.${zone}.depth-${Math.min(depth, DEEPEST_INDENT)}${station === worst ? ".worst" : ""}${onPath.has(configuration) ? ".on-path" : ""}`,
      {},
      el("small", {}, from === null ? "runs as" : `fallback of ${from}`),
      el("strong", {}, configuration),
      el("span", {}, `${provider} `, el("span.zone", {}, zone)),
      station === worst && el("em", {}, "▲ sets the ceiling"),
    );
    const next = shown.filter(
      (other) => other.from === configuration || (depth === 0 && other.from !== null && !names.has(other.from)),
    );
    return [row, ...next.flatMap((other) => rows(other, depth + 1))];
  }
  const hidden = stations.length - shown.length;
  return el(
    "ol.route",
    {},
    ...shown.slice(0, 1).flatMap((first) => rows(first, 0)),
    hidden > 0 && el("li.muted", {}, `and ${hidden} more within reach`),
  );
}
