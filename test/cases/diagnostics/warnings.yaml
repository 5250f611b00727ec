version: 2
providers:
  home: { zone: local }
  away: { adapter: ollama }
groups:
  acounts: { enabled: false }
  billing: { enabled: false }
skills:
  triage: { allowedTools: [fetch_log, get_env, read_records] }
configurations:
  cloud: { provider: away, allowedGroups: [], acceptCeiling: sourceCode }
  lowered: { provider: home, fallbacks: [cloud] }
  skilled: { provider: home, fallbacks: [cloud], skills: [triage], acceptCeiling: sourceCode }
  accepted: { provider: home, fallbacks: [cloud], acceptCeiling: editorContent }
  deep: { provider: home, fallbacks: [accepted], allowedGroups: content system }
  starred: { provider: home, allowedGroups: "*" }
