import { bodyOf, codeIn, user, WIRE } from "../proxy.ts";
import { officialClient } from "../sdks.ts";

/** An agent that knows nothing of toolgate but its URL. The proxy calls the models. */
export function withProxy(format, { url, tools }) {
  const [create, wire] = [officialClient(format, url), WIRE[format]];
  let last = { messages: [] };

  async function say(configuration, text) {
    const messages = [...last.messages, user(text)];
    for (;;) {
      const reply = await create(bodyOf(format, configuration, messages, Object.keys(tools)));
      messages.push(...wire.turnOf(reply));
      const calls = wire.callsOf(reply);
      for (const call of calls) messages.push(...wire.results([call], tools[call.name](call.arguments)));
      if (calls.length > 0) continue;
      last = { configuration, messages, code: codeIn(wire.textOf(reply)) };
      return last.code && wire.textOf(reply);
    }
  }

  return {
    say,
    approve: () => say(last.configuration, `approve ${last.code}`),
    decline: (text) => say(last.configuration, text),
  };
}
