version: 1
enforcement: enforce
fallbackReach: chained
log: denied
playground: true
providers:
  home: { adapter: ollama, zone: local, approvedFor: [personalData] }
  away: { zone: externalGlobal }
groups:
  accounts: { enabled: false }
tools:
  env: { enabled: true }
skills:
  triage: { allowedTools: [logs, customer] }
configurations:
  cloud: { provider: away, allowedGroups: [crm, github] }
  desk: { provider: home }
  trial: { provider: home, fallbacks: [cloud], skills: [triage], enforcement: observe, acceptCeiling: editorContent }
servers:
  github: { url: "https://mcp.example.com/", headers: { Authorization: { secret: GITHUB_AUTH } }, fence: false, timeout: 10 }
callers:
  bot:
    keys: { main: "sha256:2c70e12b7a0646f92279f427c7b38e7334d8e5389cff167a1dc30e73f826b683" }
    tokens:
      sso: { issuer: "https://id.example.com", audience: [gate], jwks: "https://id.example.com/keys", claims: { azp: bot }, adminClaims: { roles: admin } }
    configurations: "*"
    admin: asserted
    operator: true
