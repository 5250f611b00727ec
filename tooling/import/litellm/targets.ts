/** The models that a setting names, to which a request may be passed on. */
import type { Node } from "../../compile/yaml.ts";
import { at, entriesOf, itemsOf, textOf } from "./config.ts";
import { HARMLESS_PARAMETER, TARGET_PARAMETERS } from "./known.ts";
import { fingerprint } from "./settings.ts";

/** What a complexity router without `tiers` picks from. */
const DEFAULT_TIERS = ["gpt-4o-mini", "gpt-4o", "claude-sonnet-4-20250514"];

/**
 * The names of the models in a setting. A target is a name or `{model: name}`. The other fields of such a map may be
 * secrets, and are not shown.
 */
export function targetsOf(node: Node | undefined): string[] {
  return itemsOf(node).flatMap((item) => {
    if (item.kind === "list") return targetsOf(item);
    if (item.kind !== "map") return textOf(item) ?? [];
    const model = at(item, "model");
    if (!model) return entriesOf(item).flatMap(([, value]) => (value.kind === "list" ? targetsOf(value) : []));
    // A target that may have an address of its own is none of the deployments, so it must stay unresolved.
    const moving = entriesOf(item)
      .filter(([path]) => path !== "model" && !HARMLESS_PARAMETER.test(path))
      .map(([path, value]) => ({ path, value }));
    const suffix = moving.length > 0 ? ` at another address ${fingerprint(moving, () => undefined)}` : "";
    return targetsOf(model).map((name) => name + suffix);
  });
}

/** A deployment's fallbacks, the model that it mirrors to, and the models that it picks from. */
export function targetsIn(parameters: Node | undefined): string[] {
  const config = at(parameters, "complexity_router_config");
  const tiers = at(config, "tiers");
  const picksByComplexity = textOf(at(parameters, "model"))?.startsWith("auto_router/complexity_router");
  return [
    ...TARGET_PARAMETERS.flatMap((name) => targetsOf(at(parameters, name))),
    ...entriesOf(tiers).flatMap(([, tier]) => targetsOf(tier)),
    ...targetsOf(at(config, "default_model")),
    ...(picksByComplexity && tiers?.kind !== "map" ? DEFAULT_TIERS : []),
  ];
}
