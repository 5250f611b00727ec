# yaml-language-server: $schema=../../node_modules/toolgate/schemas/json/tests.schema.json
version: 2

# Under `enforcement: observe`, the first two fail, since the tools then do run. See node_modules/toolgate/docs/logs.md.
examples:
  the cloud gets no logs:
    configuration: cloud
    tool: fetch_logs
    expect: denied
    reason: trustZone

invariants:
  no secretAdjacent tool reaches an external zone:
    for: { dataClasses: [secretAdjacent] }
    staysWithin: privateHosted

  desk stays local:
    for: { configurations: [desk] }
    staysWithin: local
