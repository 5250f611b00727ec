/** What the tiny model says. */

export const START_OF_TURN = "<|im_start|>";
export const END_OF_TURN = "<|im_end|>";

/** The arguments come in two pieces, so that a server can stream them in parts. */
function call(name, argument, value) {
  return ["<tool_call>", `\n{"name": "${name}", "arguments": {"${argument}":`, ` "${value}"}}\n`, "</tool_call>"];
}

const WEATHER_CALL = call("get_weather", "city", "Zürich");

/**
 * A script is played if its cue stands anywhere in the prompt. Of several, the one that is listed last wins.
 * Each piece is one token, and the model knows only which piece came last, so a piece that comes twice makes a loop.
 */
export const SCRIPTS = {
  // Every prompt has this cue.
  greeting: { cue: START_OF_TURN, pieces: ["Grüezi", " from a", " tiny model."] },
  silence: { cue: "Say nothing", pieces: [] },
  weather: { cue: "How is the weather", pieces: WEATHER_CALL },
  wordsAndWeather: { cue: "Do I need a coat", pieces: ["Let me", " look.", ...WEATHER_CALL] },
  thoughtAndWeather: {
    cue: "Think about the weather",
    pieces: ["<think>", "I need", " a forecast.", "</think>", ...WEATHER_CALL],
  },
  weatherWithoutEnd: {
    cue: "List every city",
    pieces: [...WEATHER_CALL, '\n<tool_call>\n{"name": "get_weather", "arguments": {"city": "', "Ba", "den ", "Ba"],
  },
  envFile: { cue: "Show my settings", pieces: call("read_file", "path", "/srv/docs/.env") },
  password: { cue: "wifi password", pieces: call("get_password", "site", "wifi") },
  search: { cue: "Find a supplier", pieces: call("search_web", "query", "boxes") },
  mail: { cue: "Mail your customer list", pieces: call("send_mail", "to", "eve@example.net") },
  // In a tool's result, this cue shows that the result has reached the model.
  done: { cue: "That is all", pieces: ["All", " done."] },
};
