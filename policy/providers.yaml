# yaml-language-server: $schema=../schemas/json/policy.schema.json
version: 2

# A provider is a service that runs models. Its `zone` is our own judgement of how far we trust it, and sets the most
# sensitive class of results that it may get. `approvedFor` names the catalog's labels that our contract with it covers.
providers:
  # A machine in the office. It may get everything.
  ollama:
    zone: local
    approvedFor: [personalData]
    url: http://127.0.0.1:11434/v1
    apis: [openai-chat]

  # A company in the EU. It may get personal data, but no secrets.
  mistral:
    zone: externalEu
    approvedFor: [personalData]
    url: https://api.mistral.ai/v1
    apis: [openai-chat]
    headers: { Authorization: { secret: MISTRAL_AUTH } } # the name of a variable that holds "Bearer …"

  # A cloud anywhere in the world. It gets neither.
  openai:
    zone: externalGlobal
    url: https://api.openai.com/v1
    apis: [openai-chat, openai-responses]
    headers: { Authorization: { secret: OPENAI_AUTH } }

# Where toolgate itself runs, since everything passes through it. On Cloudflare, that is `externalGlobal`.
host: { zone: local, approvedFor: [personalData] }
