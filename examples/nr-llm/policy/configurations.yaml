# yaml-language-server: $schema=../../../schemas/json/policy.schema.json
version: 2

configurations:
  # Public drafting, on the strongest model.
  cloud:
    provider: openai

  # The administrators' desk. It may see anything, so it has no fallback.
  desk:
    provider: ollama

  # Local first. The cloud takes over when it is busy, so the cloud's ceiling applies.
  editor:
    provider: ollama
    fallbacks: [cloud]
    acceptCeiling: editorContent
    allowedGroups: [content, files, rag, structure]
    enforcement: observe # only logs what the ceiling would deny. Delete this line once the log is quiet

  research:
    provider: mistral
    allowedGroups: [content, files, matters, rag, structure]
    enforcement: observe

  support:
    provider: vllm
    skills: [triage]

  # A coding agent on a cloud model in the EU. Source code may go there, and secrets may not.
  workshop:
    provider: mistral
    allowedGroups: [workspace]
