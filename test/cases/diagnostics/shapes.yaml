version: 3
enforcement: Enforce
provider: {}
providers:
  home: { zone: locl, ceiling: secretAdjacent }
  away: [openai]
groups:
  system: { enabled: }
  content: false
  accounts:
  code: { enabled: maybe }
tools:
  get_env: { dataClass: publicContent, requiresAdmin: false }
skills:
  triage:
    allowedTools:
configurations:
  desk:
    provder: home
    allowedGroups:
callers:
  bot:
    keys: { main: tg_pasted_by_mistake }
    key: tg_0123456789012345678901234567890123456789012
