# A key is a scenario, or scenario:check. A reason starts with the refused feature.

# These pass directly, and fail through the gateway.
gateway:
  completion-complete: "completion: the method is refused"
  prompts-list: "prompts: the method is refused"
  resources-list: "resources: the method is refused"
  caching:sep-2549-prompts-list-caching-hints: "prompts: the method is refused"
  caching:sep-2549-resources-list-caching-hints: "resources: the method is refused"
  caching:sep-2549-resources-templates-list-caching-hints: "resources: the method is refused"
  input-required-result-basic-list-roots: "roots: the client's capability is withheld from the upstream"
  input-required-result-basic-sampling: "sampling: the client's capability is withheld from the upstream"
  input-required-result-capability-check: "sampling: the client's capability is withheld from the upstream"
  input-required-result-multiple-input-requests: "sampling: the client's capability is withheld from the upstream"

# These fail directly too.
fixture:
  prompts-get-embedded-resource: "prompts: the fixture lacks what this needs"
  prompts-get-simple: "prompts: the fixture lacks what this needs"
  prompts-get-with-args: "prompts: the fixture lacks what this needs"
  prompts-get-with-image: "prompts: the fixture lacks what this needs"
  resources-read-binary: "resources: the fixture lacks what this needs"
  resources-read-text: "resources: the fixture lacks what this needs"
  resources-templates-read: "resources: the fixture lacks what this needs"
  input-required-result-non-tool-request: "prompts: the fixture lacks what this needs"
  tasks-capability-negotiation: "tasks: the fixture lacks what this needs"
  tasks-dispatch-and-envelope: "tasks: the fixture lacks what this needs"
  tasks-lifecycle: "tasks: the fixture lacks what this needs"
  tasks-mrtr-composition: "tasks: the fixture lacks what this needs"
  tasks-mrtr-input: "tasks: the fixture lacks what this needs"
  tasks-request-headers: "tasks: the fixture lacks what this needs"
  tasks-request-state-removal: "tasks: the fixture lacks what this needs"
  tasks-required-task-error: "tasks: the fixture lacks what this needs"
  tasks-wire-fields: "tasks: the fixture lacks what this needs"
