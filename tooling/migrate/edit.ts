/** Changes YAML as text, so that comments, layout and line ends stay as they are. */
import { type Place, positionOf, type Source } from "../compile/source.ts";
import { type Member, memberOf } from "../compile/yaml.ts";

/** A place, and the text that replaces it. */
export interface Edit extends Place {
  readonly text: string;
}

/** Gives an entry a field that it lacks, whichever way the entry is written. */
export function addField(entry: Member, field: string, value: string): Edit {
  const pair = `${field}: ${value}`;
  const { place } = entry.value;
  const { text } = place.source;
  const bare = memberOf(entry.value, field);
  if (entry.alias)
    return { ...entry.alias, text: `{ <<: ${text.slice(entry.alias.start, entry.alias.end)}, ${pair} }` };
  if (bare && !bare.isMerged) return fill(bare, value);
  if (entry.value.kind !== "map") return fill(entry, `{ ${pair} }`);
  if (entry.value.flow) {
    if (/^\{\s*\}$/.test(text.slice(place.start, place.end))) return { ...place, text: `{ ${pair} }` };
    const start = place.start + 1;
    return { ...place, start, end: start, text: text[start] === " " ? ` ${pair},` : `${pair}, ` };
  }
  return { ...place, end: place.start, text: pair + startLineAt(place) };
}

/**
 * Gives an entry a field next to the member `neighbour`, in that member's style: on a line of its own if it has one, and
 * in double quotes if its key is, so that JSON stays JSON. If that member is written elsewhere, the field goes first.
 */
export function addFieldBeside(entry: Member, neighbour: Member, field: string, value: string): Edit {
  if (entry.alias || neighbour.isMerged) return addField(entry, field, value);
  const { source, start } = neighbour.key;
  const isJson = source.text[start] === '"';
  const pair = isJson ? `"${field}": ${value === "false" ? value : `"${value}"`}` : `${field}: ${value}`;
  const { end } = neighbour.alias ?? neighbour.value.place;
  if (entry.value.kind === "map" && entry.value.flow) {
    const { column, text: line } = positionOf(neighbour.key);
    if (line.slice(0, column - 1).trim() !== "") return { source, start: end, end, text: `, ${pair}` };
    // Above the member, the new line holds no comment and no closing brace, so it can be deleted whole.
    return { source, start, end: start, text: `${pair},${startLineAt(neighbour.key)}` };
  }
  // A block scalar, as in `zone: >-`, includes its last line end.
  const restOfLine = /[^\r\n]*/y;
  restOfLine.lastIndex = source.text.slice(start, end).trimEnd().length + start;
  restOfLine.test(source.text);
  const at = restOfLine.lastIndex;
  return { source, start: at, end: at, text: startLineAt(entry.value.place) + pair };
}

/** The file's line end, and the indentation that leads to the column of a place. */
function startLineAt(place: Place): string {
  const { column, text: line } = positionOf(place);
  const lineEnd = /\r\n?|\n/.exec(place.source.text)?.[0] ?? "\n";
  return lineEnd + line.slice(0, column - 1).replace(/[^\t]/g, " ");
}

/** Writes the value of a key that has none. */
function fill({ key, value }: Member, text: string): Edit {
  if (value.place.end > value.place.start) return { ...value.place, text };
  const colon = /^[ \t]*:/.exec(key.source.text.slice(key.end, key.end + 80))?.[0].length ?? 0;
  return { ...key, start: key.end, end: key.end + colon, text: `: ${text}` };
}

/** The file with each edit's place replaced by its text. The places must not overlap. */
export function applyEdits(source: Source, edits: readonly Edit[]): Source {
  let text = "";
  let done = 0;
  for (const edit of [...edits].sort((a, b) => a.start - b.start)) {
    text += source.text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return { path: source.path, text: text + source.text.slice(done) };
}
