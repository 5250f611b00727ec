/** The tools that the suite calls. It fixes their names, and most of what they say. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";

const text = (value) => ({ type: "text", text: value });
const says = (value) => ({ content: [text(value)] });
const form = (properties) => ({ type: "object", properties });
const STRING = { type: "string" };
const IMAGE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
};
const AUDIO = {
  type: "audio",
  mimeType: "audio/wav",
  data: "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAAB9AAACABAAZGF0YQIAAAA=",
};
const RESOURCE = {
  type: "resource",
  resource: { uri: "test://embedded-resource", mimeType: "text/plain", text: "This is an embedded resource content." },
};

const question = (properties, message = "Please answer.") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: form(properties) },
});
const NAME = question({ name: STRING }, "What is your name?");
const CONFIRM = question({ ok: { type: "boolean" } });
const SAMPLING = {
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: text("What is the capital of France?") }], maxTokens: 100 },
};
const ROOTS = { method: "roots/list", params: {} };
const STATE = randomBytes(16).toString("hex");

/** Asks within the reply's stream, as the 2025 revisions do. */
const asksNow =
  (request) =>
  async ({ send }) =>
    says(`Answered: ${JSON.stringify(await send(request))}`);

/** Asks by ending the call, as 2026-07-28 does, until every answer is there. */
const asksFor = (inputRequests, requestState?) => (call) => {
  if (requestState && ![undefined, requestState].includes(call.requestState()))
    throw new ProtocolError(INVALID_PARAMS, "The state was changed.");
  return Object.keys(inputRequests).every((key) => call.inputResponses?.[key])
    ? says(`state-ok: ${JSON.stringify(call.inputResponses)}`)
    : { resultType: "input_required", inputRequests, requestState };
};

const titled = ["value1", "value2"].map((value) => ({ const: value, title: `Title of ${value}` }));
const options = { type: "string", enum: ["option1", "option2"] };

export const TOOLS = {
  test_simple_text: () => says("This is a simple text response for testing."),
  test_image_content: () => ({ content: [IMAGE] }),
  test_audio_content: () => ({ content: [AUDIO] }),
  test_embedded_resource: () => ({ content: [RESOURCE] }),
  test_multiple_content_types: () => ({ content: [text("Multiple content types test:"), IMAGE, RESOURCE] }),
  test_error_handling: () => ({ ...says("This tool intentionally returns an error for testing"), isError: true }),
  async test_tool_with_logging({ log }) {
    for (const line of ["Tool execution started", "Tool processing data", "Tool execution completed"]) {
      await log("info", line);
      await sleep(50);
    }
    return says("Logged.");
  },
  async test_tool_with_progress({ _meta: { progressToken } = {}, notify }) {
    for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
      await notify({ method: "notifications/progress", params: { progressToken, progress, total: 100 } });
      await sleep(50);
    }
    return says("Done.");
  },
  test_sampling: asksNow(SAMPLING),
  test_elicitation: asksNow(question({ username: STRING, email: STRING })),
  test_elicitation_sep1034_defaults: asksNow(
    question({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  ),
  test_elicitation_sep1330_enums: asksNow(
    question({
      untitledSingle: options,
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { ...options, enumNames: ["One", "Two"] },
      untitledMulti: { type: "array", items: options },
      titledMulti: { type: "array", items: { anyOf: titled } },
    }),
  ),
  json_schema_2020_12_tool: () => says("Valid."),
  test_custom_headers: () => says("The headers agree."),
  test_missing_capability: asksFor({ capital_question: SAMPLING }),
  test_streaming_elicitation: asksFor({ user_name: NAME }),
  test_logging_tool: (call) => TOOLS.test_tool_with_logging(call),
  test_input_required_result_elicitation: asksFor({ user_name: NAME }),
  test_input_required_result_sampling: asksFor({ capital_question: SAMPLING }),
  test_input_required_result_list_roots: asksFor({ client_roots: ROOTS }),
  test_input_required_result_request_state: asksFor({ confirm: CONFIRM }, STATE),
  test_input_required_result_tampered_state: asksFor({ confirm: CONFIRM }, STATE),
  test_input_required_result_multiple_inputs: asksFor(
    { user_name: NAME, greeting: SAMPLING, client_roots: ROOTS },
    STATE,
  ),
  test_input_required_result_multi_round: (call) =>
    call.requestState() === undefined
      ? { resultType: "input_required", inputRequests: { step1: NAME }, requestState: "first" }
      : call.requestState() === "first"
        ? {
            resultType: "input_required",
            inputRequests: { step2: question({ color: STRING }) },
            requestState: "second",
          }
        : says("Both steps are done."),
  test_input_required_result_capabilities(call) {
    const { sampling, elicitation } = call.envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? {};
    return asksFor({ ...(sampling && { greeting: SAMPLING }), ...(elicitation && { user_name: NAME }) })(call);
  },
};

const SCHEMAS = {
  test_custom_headers: form({ region: { type: "string", "x-mcp-header": "Region" } }),
  json_schema_2020_12_tool: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    $defs: { address: { $anchor: "addressDef", ...form({ street: STRING, city: STRING }) } },
    ...form({
      name: STRING,
      address: { $ref: "#/$defs/address" },
      contactMethod: STRING,
      phone: STRING,
      email: STRING,
    }),
    allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
    if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
    // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword
    then: { required: ["phone"] },
    else: { required: ["email"] },
    additionalProperties: false,
  },
};

export const DEFINITIONS = Object.keys(TOOLS).map((name) => ({
  name,
  description: `The suite's ${name}.`,
  inputSchema: SCHEMAS[name] ?? form({}),
}));
