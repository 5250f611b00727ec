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

# Put the full path of each of your projects here. Anything may lie elsewhere, so every file outside them is asked about.
x-projects: &projects [., /home/ann/app]
x-key-files: &key-files
  ["**/.env*", "**/.dev.vars*", "**/*.pem", "**/*.key", "**/.npmrc", "**/.ssh/**", "**/.aws/**", "**/.git-credentials", "/proc/**"]
x-file: &file { under: [/, .], never: *key-files }
# An edit goes unasked only in your projects, and not where a program would later run or obey it.
x-plain-file: &plain-file
  under: *projects
  never:
    - "**/.*/**" # .git, .gitattributes, .bashrc, .codex: every hidden file and folder
    - "**/*~?*/**" # their short names on Windows, such as GIT~1
    - "**/HEAD" # with these, git takes any folder for a repository
    - "**/config"
    - "**/commondir"
    - "**/*.git/**"
    - "**/bin/**" # programs, and what they load
    - "**/githooks/**"
    - "**/site-packages/**"
    - "**/node_modules/**"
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

  no search in key files:
    deny: { tools: [grep] }
    unless: { path: { <<: *file, optional: true }, include: { <<: *no-env, optional: true } }
  files outside the projects:
    ask: { tools: [read] }
    unless: { filePath: { under: *projects } }
  searches and images outside the projects:
    ask: { tools: [grep, glob, view_image] }
    unless: { path: { under: *projects, optional: true } }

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
