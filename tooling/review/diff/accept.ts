/** Marks the changes that `--accept` lets pass. They stay in the diff, and still count for its `widens`. */
import type { Diff } from "./diff.ts";
import { KEY_ROTATION } from "./kinds.ts";
import type { OtherChange } from "./sides.ts";

/** The diff, with each change of these kinds marked as accepted. */
export function accepting(diff: Diff, kinds: readonly string[]): Diff {
  const isAccepted = ({ kind, rotation }: OtherChange): boolean =>
    kinds.includes(kind) || (rotation === true && kinds.includes(KEY_ROTATION));
  return { ...diff, other: diff.other.map((change) => (isAccepted(change) ? { ...change, accepted: true } : change)) };
}

/** The changes that `--fail-on` looks at. A changed outcome has no kind, and so is always among them. */
export function notAccepted({ groups, other }: Diff): { readonly widens: boolean }[] {
  return [...groups, ...other.filter(({ accepted }) => !accepted)];
}
