import { describe, expect, it } from "vitest";
import { createGate } from "../../functions/index.ts";
import { readCase } from "../support/project.ts";
import { answerOf, installations } from "../support/reference.ts";
import { onWorkerd } from "../support/workerd.ts";

const stamps = readCase("stamps.json");

describe("in process", () => {
  it("gives all 17,343 reference decisions", () => {
    for (const { compiled, cases } of installations) {
      const gate = createGate(compiled);
      expect(cases.map(({ request }) => answerOf(gate.decide(request)))).toEqual(cases.map(({ answer }) => answer));
    }
    expect(installations.flatMap(({ cases }) => cases)).toHaveLength(17_343);
  });

  it.each(stamps)("$name", ({ input, output }) => {
    const { results } = createGate(installations[0].compiled).stamp({ results: [JSON.parse(input)] });
    expect(JSON.stringify(results[0])).toBe(output);
  });
});

describe("the built Worker on workerd", async () => {
  // The requests of one installation are made inside workerd, which spares 17,343 trips over loopback.
  const entry = `const workers = compiled.map((policy) => createWorker(policy));
    export default { async fetch(request) {
      const index = new URL(request.url).pathname.match(/^\\/(\\d+)$/)?.[1];
      if (!index) return workers[0].fetch(request);
      const replies = [];
      for (const body of await request.json()) {
        const inner = new Request("https://gate.test/v1/decide", { method: "POST", headers: { authorization: "Bearer key" }, body: JSON.stringify(body) });
        replies.push(await (await workers[index].fetch(inner)).json());
      }
      return Response.json(replies);
    } };`;
  const { post } = await onWorkerd(
    installations.map(({ compiled }) => compiled),
    { entry },
  );

  it("gives all reference decisions", async () => {
    for (const [index, { cases }] of installations.entries()) {
      const { json } = await post(
        `/${index}`,
        cases.map(({ request }) => request),
      );
      expect(json.map(answerOf)).toEqual(cases.map(({ answer }) => answer));
    }
  });

  it.each(stamps)("$name", async ({ input, output }) => {
    expect((await post("/v1/stamp", `{"results":[${input}]}`)).text).toBe(`{"results":[${output}]}`);
  });
});
