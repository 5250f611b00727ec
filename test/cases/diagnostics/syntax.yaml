version: 1
providers:
	home: { zone: local }
---
version: 1
callers:
  bot:
    configurations: *
