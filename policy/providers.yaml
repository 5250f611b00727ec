# yaml-language-server: $schema=../schemas/json/policy.schema.json
version: 1

# A zone is our own judgement of where a provider runs. toolgate cannot verify it.
providers:
  ollama: { adapter: ollama, zone: local } # the GPU machine in the office
  vllm: { adapter: openai, zone: privateHosted } # our own cluster, in a rented data centre
  mistral: { adapter: mistral, zone: externalEu }
  openai: { adapter: openai, zone: externalGlobal }
