# yaml-language-server: $schema=../../../schemas/json/policy.schema.json
version: 2

# Nobody has a key yet, so a deployed Worker lets nobody in. `npx toolgate key` makes one;
# its hash goes under `keys`. `npx toolgate dev` brings a throwaway key of its own.
callers:
  support-bot:
    keys: {}
    configurations: [support]
    admin: asserted
