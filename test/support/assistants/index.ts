/**
 * One assistant for each way to use toolgate, each written as the docs say. It starts a conversation from:
 *   `url`, `compiled`  the gate as a server, and its policy
 *   `tools`            a function for each tool's name
 *   `model`            `(configuration, request) => { text, calls }`, which stands for every model
 * and returns three functions. Each resolves to the question that the user is asked next, if there is one:
 *   `say(configuration, text)`  the user writes to a model
 *   `approve()`, `decline(text)`  the user answers the question
 */
import { FORMATS } from "../proxy.ts";
import { withAiSdk } from "./ai-sdk.ts";
import { withApi } from "./api.ts";
import { withLangChain } from "./langchain.ts";
import { withOpenAiAgents } from "./openai-agents.ts";
import { withProxy } from "./proxy.ts";

export const ASSISTANTS = {
  ...Object.fromEntries(FORMATS.map((format) => [`the proxy in ${format}`, (scene) => withProxy(format, scene)])),
  "the API": withApi,
  "the AI SDK": withAiSdk,
  "OpenAI Agents": withOpenAiAgents,
  LangChain: withLangChain,
};
