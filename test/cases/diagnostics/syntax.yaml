version: 2
providers:
	home: { zone: local }
---
version: 2
callers:
  bot:
    configurations: *
