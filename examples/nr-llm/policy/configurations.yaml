# yaml-language-server: $schema=../../../schemas/json/policy.schema.json
version: 1

# Log what the ceilings would deny. A configuration moves to enforce once its log is quiet.
enforcement: observe
# Our router tries a configuration's own fallbacks, and never theirs.
fallbackReach: direct

configurations:
  # Public drafting, on the strongest model.
  cloud:
    provider: openai
    enforcement: enforce

  # The administrators' desk. It may see anything, so it has no fallback.
  desk:
    provider: ollama
    enforcement: enforce

  # Local first. The cloud takes over when it is busy, so the cloud's ceiling applies.
  editor:
    provider: ollama
    fallbacks: [cloud]
    acceptCeiling: editorContent
    allowedGroups: [content, files, rag, structure]

  research:
    provider: mistral
    allowedGroups: [content, files, matters, rag, structure]

  support:
    provider: vllm
    skills: [triage]
    enforcement: enforce

  # A coding agent on a cloud model in the EU. Source code may go there, and secrets may not.
  workshop:
    provider: mistral
    allowedGroups: [workspace]
    enforcement: enforce
