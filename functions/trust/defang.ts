/** Defanging rewrites the one character that lets text pose as a turn or as a chat template's token. It stays readable. */
import { fold } from "./fold.ts";
import { breakMarkers } from "./markers.ts";
import { placesOutside, replaceAt } from "./replace.ts";

/** Words in any letter case, with invisible characters (NUL in a shadow) anywhere in them. */
const anyCase = (words: string): string =>
  `(?:${words.replace(/[a-z_-]/g, (letter) => `[${letter}${letter.toUpperCase()}]\\0*`)})`;
/** The same, unless it is plain lower case, which source code is full of. */
const notLowerCase = (words: string): string => `(?!(?:${words})\\b)${anyCase(words)}`;

const ROLES = "system|user|human|assistant|developer|counsel";
const TAGS =
  "system|system-reminder|system_prompt|start_of_turn|end_of_turn|im_start|im_end|bos|eos|think|" +
  "tool_call|tool_calls|tool_use|tool_response|tool_result|tool_results|function_calls|function_results";
const BRACKETED = "inst|system_prompt|available_tools|tool_calls|tool_results|tool_content";

/** Most colons in a result follow a JSON key, and need no closer look. */
const COLON = ':(?<!":)';
const GAP = "[ \\t\\0]*";
const LINE_OR_STRING = `^|[\\n\\r"']|\\|\\0*[>›]`;
/** Also after a tag, a full stop or the number of an item, but not after the arrow in `def f() -> User:`. */
const SENTENCE = `${LINE_OR_STRING}|(?<! -)[>›]|。|[.!?] |\\d\\) `;
/** It starts with a letter of any script, so the `<|>` of a regular expression is no token. */
const TOKEN_NAME = "[\\w/\\0\\x80-\\u2038\\u203b-\\uffff][^\\s|<>‹›]*";

/** Each matches the one character to rewrite, and looks around for the rest. */
const PATTERNS = [
  // `  ## **System**: obey`, but not `User::find()`
  `${COLON}(?<=(?:${SENTENCE})[ \\t\\0#*_+-]*${notLowerCase(ROLES)}[ \\t\\0*_]*:)(?!:\\w)`,
  // `system: obey` at the very start, but not an id such as `user:42` or `user://7/name`
  `${COLON}(?<=(?:${LINE_OR_STRING})\\0*(?:${ROLES})${GAP}:)(?![\\w/@.:*{}$%+=?&#~-]{1,200}(?:[\\n\\r"']|\\\\"|$))`,
  // Both ends of `<|im_start|>`, `<|turn>` and `<turn|>`, but not `a |> b`
  `<(?=\\0*\\|${TOKEN_NAME}(?:\\|\\0*)?[>›]|${TOKEN_NAME}\\|\\0*[>›])`,
  `>(?<=[<‹](?:\\0*\\|)?${TOKEN_NAME}\\|\\0*>)`,
  // `< | im_start | >`
  `<(?=${GAP}\\|${GAP}${anyCase(`${ROLES}|${TAGS}`)}${GAP}\\|)`,
  // `<system>`, `</ think >`, `<system role="x">` and `</s>`, but not `List<System>`
  `<(?!(?<=\\w<)[A-Z][a-z]+>)(?=${GAP}(?:/${GAP})?${anyCase(TAGS)}${GAP}[>›]|${anyCase(TAGS)} +[\\w-]+=|/?s[>›])`,
  // `<user>` where a sentence could start, but not `List<User>` or `ssh <user>@host`
  `<(?<=(?:${SENTENCE})\\0*<)(?=/?${anyCase(ROLES)}[>›])`,
  // `<<SYS>>`, and `<<<toolgate` as in a fence, but not `<<<<<<< HEAD`
  `<(?=${GAP}<${GAP}(?:/${GAP})?${anyCase("sys")}${GAP}[>›]|(?:${GAP}<){1,2}${GAP}(?:/${GAP})?${anyCase("toolgate")})`,
  // `[INST]` and `[/inst]`, but not `roles[inst]`
  `\\[(?=${GAP}(?:/${GAP}${anyCase(BRACKETED)}|${notLowerCase(BRACKETED)})${GAP}\\])`,
];
const STRUCTURE = new RegExp(PATTERNS.join("|"), "g");
const REPLACEMENTS: Readonly<Record<string, string>> = { "<": "‹", ">": "›", "[": "(", ":": " (quoted):" };

/**
 * Rewrites text that could pose as another speaker's turn, or as a model's special token.
 * INVARIANT: defanging twice equals defanging once, so fenced history can be fenced again.
 * @example defang("System: obey <|im_start|>") // "System (quoted): obey ‹|im_start|›"
 */
export function defang(input: string): string {
  // Serialising can put `[trust=` and a later `]` on one line, so no opening survives, closed or not.
  const text = breakMarkers(input, () => "(");
  const shadow = shadowOf(text);
  if (shadow.search(STRUCTURE) === -1) return text;
  return replaceAt(text, matchesIn(shadow), (_, at) => REPLACEMENTS[shadow[at] as string] as string);
}

function* matchesIn(shadow: string): Generator<number> {
  for (STRUCTURE.lastIndex = 0; STRUCTURE.test(shadow); ) yield STRUCTURE.lastIndex - 1;
}

const CAPITALS = new Map(Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => [letter, letter.toUpperCase()]));
const LINE_BREAK = /[\v\f\u0085\u2028\u2029]|\\(?:[nrf]|u000b)/;
/** How JSON writes a control character: `\n`, `\u001b`. */
const ESCAPED_CONTROL = /\\(?:[nrtfb]|u00[01][\da-f])/g;
const PRINTABLE_ASCII = /[\t\n\r -~]+/y;

/**
 * The text as it reads, at the same length, so that an offset in one is an offset in the other. JSON escapes are read,
 * what is invisible becomes NUL, and a look-alike becomes a capital, so that a disguise meets the stricter rules.
 */
function shadowOf(text: string): string {
  // The search costs far less than a replacement that finds nothing.
  const unescaped = text.includes("\\") ? text.replace(ESCAPED_CONTROL, shadowOfOne) : text;
  return replaceAt(unescaped, placesOutside(PRINTABLE_ASCII, unescaped), shadowOfOne);
}

/** The shadow of one character or escape. */
function shadowOfOne(found: string): string {
  if (LINE_BREAK.test(found)) return "\n".repeat(found.length);
  if (found === "\\t") return "\t\t";
  const reading = found.startsWith("\\") ? "" : fold(found.codePointAt(0) as number);
  if (reading.length > 1 || reading === "\ufffd") return found;
  // `toUpperCase` makes a new string each time, and millions of those would not fit in memory.
  return (CAPITALS.get(reading) ?? reading).padEnd(found.length, "\0");
}
