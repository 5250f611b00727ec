export default {
  groups: { crm: { dataClass: "editorContent", labels: ["personalData"] }, system: { dataClass: "systemDiagnostics" } },
  tools: {
    customer: { group: "crm", description: "Reads a customer." },
    env: { group: "system", dataClass: "secretAdjacent", requiresAdmin: true, enabledByDefault: false },
    logs: { group: "system" },
    issue: { group: "github", dataClass: "publicContent", mcp: { server: "github", name: "get_issue", pin: `sha256:${"0".repeat(64)}` } },
    users: { group: "accounts" },
  },
};
