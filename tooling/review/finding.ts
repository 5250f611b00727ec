import { type Place, positionOf } from "../compile/source.ts";

/** A sentence about a line of the policy or the catalog. */
export interface Finding {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** A finding about the line on which a place starts. */
export function finding(place: Place, message: string): Finding {
  return { file: place.source.path, line: positionOf(place).line, message };
}
