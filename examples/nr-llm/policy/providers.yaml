# yaml-language-server: $schema=../../../schemas/json/policy.schema.json
version: 2

# A zone is our own judgement of where a provider runs. toolgate cannot verify it.
# `approvedFor` names the catalog's labels that our contract with the provider covers.
providers:
  ollama: { adapter: ollama, zone: local, approvedFor: [personalData] } # the GPU machine in the office
  vllm: { adapter: openai, zone: privateHosted, approvedFor: [personalData] } # our own cluster, in a rented data centre
  mistral: { adapter: mistral, zone: externalEu, approvedFor: [personalData] }
  openai: { adapter: openai, zone: externalGlobal }
