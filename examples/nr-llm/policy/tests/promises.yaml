# yaml-language-server: $schema=../../../../schemas/json/tests.schema.json
version: 2

examples:
  editors see table layouts only until we enforce:
    configuration: editor
    tool: get_tca
    expect: observed
    reason: trustZone

  the cloud gets no source code:
    configuration: cloud
    tool: read_source
    role: admin
    expect: denied
    reason: trustZone

invariants:
  no secretAdjacent tool ever reaches an external zone:
    for: { dataClasses: [secretAdjacent] }
    staysWithin: privateHosted
    replayed: false # while editor and research observe, a result from elsewhere would reach them

  personal data stays in the EU:
    for: { labels: [personalData] }
    staysWithin: externalEu
    replayed: false

  desk stays local:
    for: { configurations: [desk] }
    staysWithin: local

  non-admins never get the accounts group:
    for: { roles: [user], groups: [accounts] }
    expect: [denied]

  support always keeps fetch_logs:
    for: { configurations: [support], tools: [fetch_logs], roles: [admin] }
    expect: [allowed]
