import { defineCatalog } from "toolgate";

// Replace these with your agents' tools. A tool without a class counts as secretAdjacent.
export default defineCatalog({
  groups: {
    content: { dataClass: "editorContent" },
    system: { dataClass: "systemDiagnostics" },
  },
  tools: {
    read_records: { group: "content", description: "Reads editorial records." },
    fetch_logs: { group: "system", description: "Returns recent log entries." },
    get_env: { group: "system", dataClass: "secretAdjacent", requiresAdmin: true, description: "Lists variables." },
  },
});
