/** Changes YAML as text, so that comments, layout and line ends stay as they are. */
import { type Place, positionOf, type Source } from "./source.ts";
import { type Member, memberOf } from "./yaml.ts";

interface Edit extends Place {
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
  if (bare && bare.key.start >= place.start && bare.key.start < place.end) return fill(bare, value);
  if (entry.value.kind !== "map") return fill(entry, `{ ${pair} }`);
  if (entry.value.flow) {
    if (/^\{\s*\}$/.test(text.slice(place.start, place.end))) return { ...place, text: `{ ${pair} }` };
    const start = place.start + 1;
    return { ...place, start, end: start, text: text[start] === " " ? ` ${pair},` : `${pair}, ` };
  }
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  return { ...place, end: place.start, text: pair + lineEnd + " ".repeat(positionOf(place).column - 1) };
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
