import { expect, it } from "vitest";
import { historyOf } from "../../../functions/conversation/history.ts";
import { imaginedHistory } from "../../../functions/conversation/imagined.ts";
import { indexPolicy } from "../../../functions/gate/policy.ts";
import { compiledOf } from "../../support/project.ts";
import { proxyCatalog } from "../../support/proxy.ts";

const policy = indexPolicy(
  compiledOf({ providers: { own: { zone: "local" } }, configurations: { desk: { provider: "own" } } }, proxyCatalog),
);

it("takes a user's text parts for the user's words, and no other part that has a text", () => {
  const historyWith = (type) =>
    historyOf(policy, "openai-responses", [{ role: "user", content: [{ type, text: "ann@x.test" }] }]);
  expect(historyWith("input_text")).toMatchObject({ hasOutsideContent: false, userTexts: ["ann@x.test"] });
  expect(historyWith("document")).toMatchObject({ hasOutsideContent: true, userTexts: [""] });
});

it("takes no words from a message that it cannot read", () => {
  const content = [{ type: "text", text: "ann@x.test" }];
  const messages = [{ role: "user", type: "tool", content }, { role: "system" }, { role: "user", content: "Hi" }];
  expect(historyOf(policy, "anthropic", messages)).toEqual({
    hasOutsideContent: true,
    userTexts: ["Hi"],
    systemTexts: [],
  });
});

it.each([
  ["read", false],
  ["read_inbox", true],
])("imagines the user's words, and after %s outside content: %s", (tool, hasOutsideContent) => {
  expect(imaginedHistory(policy, "Hi", [tool])).toEqual({ hasOutsideContent, userTexts: ["Hi"], systemTexts: [] });
});
