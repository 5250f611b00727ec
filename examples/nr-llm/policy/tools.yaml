# yaml-language-server: $schema=../../../schemas/json/policy.schema.json
version: 2

groups:
  # No agent needs to list user accounts.
  accounts: { enabled: false }

skills:
  triage:
    allowedTools: [fetch_logs, get_system_status, list_deprecations, probe_url, read_records, search_records]
