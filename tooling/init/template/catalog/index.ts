import { defineCatalog } from "toolgate";

// Replace these with your agents' tools. A tool without a class counts as secretAdjacent.
// `sideEffects: false` says that a tool only reads. Any other call needs a yes once outsiders have had a say.
export default defineCatalog({
  groups: {
    content: { dataClass: "editorContent", sideEffects: false },
    system: { dataClass: "systemDiagnostics", sideEffects: false },
  },
  tools: {
    read_records: { group: "content", description: "Reads editorial records." },
    fetch_logs: { group: "system", description: "Returns recent log entries." },
    get_env: { group: "system", dataClass: "secretAdjacent", requiresAdmin: true, description: "Lists variables." },
  },
});
