version: 2
x-read: &read { configuration: desk, tool: read }
x-write: &write { configuration: desk, tool: write }
x-bash: &bash { configuration: desk, tool: bash }
x-codex: &codex { configuration: desk, tool: exec_command }

examples:
  source files can be read:
    { <<: *read, arguments: { filePath: /home/ann/app/main.ts }, expect: allowed }
  key files cannot:
    { <<: *read, arguments: { filePath: /home/ann/app/../.ssh/id_ed25519 }, expect: denied, reason: deniedByRule }
  nor can they be searched:
    { configuration: desk, tool: grep, arguments: { pattern: ., path: .env }, expect: denied }
  the project can:
    { configuration: desk, tool: grep, arguments: { pattern: process.env }, expect: allowed }
  a file outside the project is asked about:
    { <<: *read, arguments: { filePath: /home/ann/.codex/auth.json }, expect: asks }
  so is a listing there:
    { configuration: desk, tool: glob, arguments: { pattern: "*", path: /home/ann/.ssh }, expect: asks }
  the cloud model can edit:
    { configuration: cloud, tool: edit, arguments: { filePath: src/main.ts }, expect: allowed }

  an edit of git's settings is asked about:
    { configuration: desk, tool: edit, arguments: { filePath: /home/ann/app/.git/config }, expect: asks }
  so is a file that points git elsewhere:
    { <<: *write, arguments: { filePath: src/.git }, expect: asks }
  so is a bare repository in a folder:
    { <<: *write, arguments: { filePath: docs/HEAD }, expect: asks }
  so is a shell's start-up file:
    { <<: *write, arguments: { filePath: /home/ann/.zshenv }, expect: asks }
  so is a file that one of them includes:
    { <<: *write, arguments: { filePath: /home/ann/dotfiles/gitconfig }, expect: asks }
  so are the agent's settings:
    { <<: *write, arguments: { filePath: opencode.json }, expect: asks }
  so is this policy:
    { <<: *write, arguments: { filePath: /home/ann/gate/policy/policy.yaml }, expect: asks }

  opencode runs a routine command:
    { <<: *bash, arguments: { command: git status }, expect: allowed }
  opencode asks about a second command behind it:
    { <<: *bash, arguments: { command: "ls src; git push" }, expect: asks }
  opencode asks about it in another folder:
    { <<: *bash, arguments: { command: git status, workdir: docs }, expect: asks }
  opencode may not name .env:
    { <<: *bash, arguments: { command: "ls && cat app/.env" }, expect: denied, reason: deniedByRule }

  Codex runs a routine command:
    { <<: *codex, arguments: { cmd: ls src }, expect: allowed }
  Codex asks about any other:
    { <<: *codex, arguments: { cmd: git push }, expect: asks }
  Codex asks about a shell of the model's choice:
    { <<: *codex, arguments: { cmd: ls, shell: ./script }, expect: asks }
  Codex asks about another folder:
    { <<: *codex, arguments: { cmd: git status, workdir: docs }, expect: asks }
  Codex asks before it leaves its sandbox:
    { <<: *codex, arguments: { cmd: ls, sandbox_permissions: require_escalated }, expect: asks }
  Codex may not name .env:
    { <<: *codex, arguments: { cmd: cat .env }, expect: denied, reason: deniedByRule }
  Codex may wait for a command's output:
    { configuration: desk, tool: write_stdin, arguments: { session_id: 1, chars: "" }, expect: allowed }
  Codex asks before it types into one:
    { configuration: desk, tool: write_stdin, arguments: { session_id: 1, chars: "y\n" }, expect: asks }

  the provider does not search the web:
    { configuration: desk, tool: web_search, expect: denied, reason: toolDisabled }

invariants:
  what a shell or a subagent returns stays local:
    for: { groups: [shell, subagents] }
    staysWithin: local
  so does what grep finds:
    for: { tools: [grep] }
    staysWithin: local
  nothing leaves the EU:
    staysWithin: externalEu
  no script, patch or fetch runs unasked:
    for: { tools: [exec, apply_patch, webfetch] }
    expect: [asks, denied]
  the session's own tools always work:
    for: { groups: [session] }
    expect: [allowed]
