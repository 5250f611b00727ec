# yaml-language-server: $schema=../schemas/json/policy.schema.json
version: 2

# A configuration is a model with what it may use. An agent names one in place of a model: `model: "desk"`.
configurations:
  # The local model, with every tool. When it fails, `cloud` takes over. That fallback is "guarded": it is skipped
  # once the conversation holds a result that `cloud` may not get.
  desk:
    provider: ollama
    model: llama3.3
    guardedFallbacks: [cloud]

  # For work with mail and customers that needs a stronger model.
  eu:
    provider: mistral
    model: mistral-large-latest

  # For research and drafting.
  cloud:
    provider: openai
    model: gpt-5
