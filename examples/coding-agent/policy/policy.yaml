version: 2
# Any file may hold a stranger's text, so the default would ask about every edit. The rules below ask about each command
# and fetch instead.
afterOutsideContent: allow
host: { zone: local }

# A zone is your own judgement of where a provider runs. Source code may go as far as externalEu.
providers:
  office: { zone: local, url: "http://127.0.0.1:11434/v1" }
  hosted:
    zone: externalEu
    url: https://models.example.com/v1
    headers: { Authorization: { secret: HOSTED_AUTH } }

# An agent names one of these as its model.
configurations:
  desk: { provider: office, model: local-model, guardedFallbacks: [cloud] }
  cloud: { provider: hosted, model: hosted-model }

callers:
  developer:
    keys: {} # name: "sha256:…", from `toolgate key`
    configurations: [desk, cloud]

# Narrow `under` to the folders that hold your projects.
x-file: &file { under: [/, .], never: ["**/.env*", "**/*.pem", "**/.ssh/**", "**/.aws/**"] }
# An edit goes unasked only in your own folders, and not where a program would later run or obey it.
x-plain-file: &plain-file
  under: [., /home, /Users, /tmp]
  never:
    - "**/.*/**" # .git, .gitattributes, .bashrc, .codex: every hidden file and folder
    - "**/*~?*/**" # their short names on Windows, such as GIT~1
    - "**/HEAD" # with these, git takes any folder for a repository
    - "**/config"
    - "**/commondir"
    - "**/*.git/**"
    - "**/bin/**" # programs, and what macOS starts at login
    - "**/node_modules/**"
    - "/Users/*/Library/**"
    - "**/opencode.json*" # the agents' settings and instructions
    - "**/AGENTS*.md"
    - "**/CLAUDE*.md"
    - "**/policy/**" # this policy
    - "**/catalog/**"
# git obeys the repository that it finds, and any subfolder may hold one. Add the full path of each project's top folder.
x-top-folder: &top-folder { oneOf: [.], optional: true }
x-routine: &routine { like: [pwd, ls, "ls *", "mkdir *", git status, git diff, git log] }
# This stops a slip. A command can reach the file without spelling its name.
x-no-env: &no-env { never: ["*.env*"] }

rules:
  no key files:
    deny: { tools: [read, edit, write] }
    unless: { filePath: *file }

  files that run later:
    ask: { tools: [edit, write] }
    unless: { filePath: *plain-file }
  # A patch names its files inside its text, where no rule can tell them from its lines.
  patches:
    ask: { tools: [apply_patch] }

  no .env in opencode's commands:
    deny: { tools: [bash] }
    unless: { command: *no-env }
  no .env in Codex's commands:
    deny: { tools: [exec_command] }
    unless: { cmd: *no-env }

  opencode's commands:
    ask: { tools: [bash] }
    unless: { command: *routine, workdir: *top-folder }
  Codex's commands:
    ask: { tools: [exec_command] }
    unless:
      cmd: *routine
      workdir: *top-folder
      shell: { oneOf: [bash, zsh, sh], optional: true }
      tty: { oneOf: [false], optional: true } # on a terminal, git starts a pager
      sandbox_permissions: { oneOf: [use_default], optional: true }
  typing into a command:
    ask: { tools: [write_stdin] }
    unless: { chars: { never: ["?*"], optional: true } }
  scripts and fetches:
    ask: { tools: [exec, webfetch] }
