version: 2
providers:
  ollama: { zone: local }
  ollama: { zone: externalEu }
configurations:
  desk: { provider: olama, fallbacks: [ollama, dsk], skills: [triage], colour: red }
callers:
  one:
    keys: { a: "sha256:00000000000000000000000000000000000000000000000000000000000000aa" }
    configurations: ["*"]
  two:
    keys: { b: "sha256:00000000000000000000000000000000000000000000000000000000000000AA" }
    configurations: "*"
