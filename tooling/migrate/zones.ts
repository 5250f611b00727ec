/** Gives each provider without a zone one. This is the only place where an adapter suggests a zone. */
import { DEFAULT_ZONE, type Zone } from "../../schemas/vocabulary.ts";
import type { Report } from "../compile/diagnostic.ts";
import { readPolicy } from "../compile/policy.ts";
import { positionOf, type Source, topOf } from "../compile/source.ts";
import { addField, applyEdits } from "./edit.ts";

interface ZonePlan {
  readonly before: Source;
  readonly after: Source;
  readonly providers: { provider: string; zone: Zone; file: string; line: number }[];
}

/** One file's text with the zones added, and the providers that got one. Nothing is written. */
export function planZones(before: Source, report: Report): ZonePlan {
  const withoutZone = [...readPolicy([before], report).providers]
    .filter(([, entry]) => entry.data.zone === undefined)
    .map(
      ([provider, entry]) =>
        ({ provider, entry, zone: entry.data.adapter === "ollama" ? "local" : DEFAULT_ZONE }) as const,
    );
  const after = applyEdits(
    before,
    withoutZone.map(({ entry, zone }) => addField(entry, "zone", zone)),
  );

  // An anchor can carry an edit to places that it was not meant for, so the result is read back.
  let hasFault = false;
  const { providers } = readPolicy([after], (code) => {
    hasFault ||= code !== "empty-file";
  });
  const hasEveryZone = withoutZone.every(({ provider, zone }) => providers.get(provider)?.data.zone === zone);
  if (withoutZone.length > 0 && (hasFault || !hasEveryZone)) {
    report(
      "invalid-value",
      topOf(before),
      "Zones cannot be added to this file safely.",
      "Mend its errors, or add `zone:` by hand.",
    );
  }
  return {
    before,
    after,
    providers: withoutZone.map(({ provider, zone, entry }) => ({
      provider,
      zone,
      file: before.path,
      line: positionOf(entry.key).line,
    })),
  };
}
