import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterAll } from "vitest";

export type Tap = Awaited<ReturnType<typeof startTap>>;

const closers = [];
afterAll(() => {
  for (const close of closers) close();
});

/** Passes bytes to a server and back unchanged, and records them: `sent` went to the server, and `received` came from it. */
export async function startTap(origin) {
  const { hostname, port } = new URL(origin);
  const tap = { origin: "", sent: "", received: "" };

  function carry(from, to, record) {
    const decoder = new TextDecoder();
    from.pipe(to);
    from.on("data", (bytes) => {
      tap[record] += decoder.decode(bytes, { stream: true });
    });
    from.on("error", () => to.end());
    closers.push(() => from.destroy());
  }

  const listener = createServer((client) => {
    const server = connect(Number(port), hostname);
    carry(client, server, "sent");
    carry(server, client, "received");
  });
  closers.push(() => listener.close());
  await once(listener.listen(0, "127.0.0.1"), "listening");
  tap.origin = `http://127.0.0.1:${listener.address().port}`;
  return tap;
}
