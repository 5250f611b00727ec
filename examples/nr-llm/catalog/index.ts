import { defineCatalog } from "toolgate";

// Every group but `matters` and `workspace` takes its tools and their classification from the TYPO3 extension
// nr-llm (netresearch/t3x-nr-llm). Those two show how a third party adds groups of its own.
// The labels and `sideEffects` are ours.
export default defineCatalog({
  groups: {
    content: { dataClass: "editorContent", sideEffects: false },
    files: { dataClass: "editorContent", sideEffects: false },
    rag: { dataClass: "publicContent", sideEffects: false },
    structure: { dataClass: "internalConfiguration", sideEffects: false },
    configuration: { dataClass: "internalConfiguration", sideEffects: false },
    code: { dataClass: "sourceCode", sideEffects: false },
    system: { dataClass: "systemDiagnostics", sideEffects: false },
    accounts: { dataClass: "secretAdjacent", labels: ["personalData"], sideEffects: false },
    matters: { dataClass: "editorContent", labels: ["personalData"], sideEffects: false },
    workspace: { dataClass: "sourceCode", sideEffects: false },
  },
  tools: {
    read_file: {
      group: "workspace",
      verbatim: true,
      description: "Returns a source file exactly, so that it can be edited.",
    },
    write_file: { group: "workspace", sideEffects: true, description: "Replaces a source file." },

    get_page_content: { group: "content", description: "Returns the content elements of one page." },
    get_record_history: { group: "content", description: "Shows how a record has changed over time." },
    read_records: { group: "content", description: "Reads editorial records." },
    search_records: { group: "content", description: "Searches editorial records for a phrase." },

    browse_fal_folder: { group: "files", description: "Lists the files and subfolders of one media folder." },
    find_missing_files: { group: "files", description: "Finds file records whose file is gone from storage." },
    get_fal_references: { group: "files", description: "Lists the records that use a media file." },
    list_fal_storages: { group: "files", description: "Lists the media storages." },
    search_fal_files: { group: "files", description: "Searches media files by name and metadata." },

    site_fetch_source: { group: "rag", description: "Returns the full text of one published page." },
    site_rag_query: { group: "rag", description: "Finds published passages that answer a question." },

    get_flexform_schema: { group: "structure", description: "Describes the fields of a FlexForm." },
    get_full_tca: { group: "structure", description: "Lists every table that has editing configuration." },
    get_pagetree: { group: "structure", description: "Returns the tree of pages below a root." },
    get_table_schema: { group: "structure", description: "Describes the columns and relations of a table." },
    get_tca: { group: "structure", description: "Returns the editing configuration of one table." },
    read_fal_asset_meta: {
      group: "structure",
      requiresAdmin: true,
      description: "Returns the metadata of one media file.",
    },
    resolve_url: { group: "structure", description: "Says which page and language a URL leads to." },
    validate_tca: { group: "structure", description: "Reports mistakes in the editing configuration of tables." },

    check_typoscript: {
      group: "configuration",
      requiresAdmin: true,
      description: "Reports syntax errors in the site's TypoScript.",
    },
    fluid_resolve: { group: "configuration", description: "Says which Fluid template file a name resolves to." },
    get_site_config: {
      group: "configuration",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      description: "Returns a site's settings, which may hold credentials.",
    },
    get_tsconfig: {
      group: "configuration",
      requiresAdmin: true,
      description: "Returns the TSconfig in force on a page.",
    },
    get_typoscript: {
      group: "configuration",
      requiresAdmin: true,
      description: "Returns the TypoScript in force on a page.",
    },

    get_last_exception: {
      group: "code",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      description: "Returns the latest exception with its stack trace.",
    },
    read_source: { group: "code", requiresAdmin: true, description: "Returns lines of one source file." },
    search_code: { group: "code", requiresAdmin: true, description: "Searches the source code for a pattern." },

    fetch_logs: { group: "system", requiresAdmin: true, description: "Returns recent entries of the system log." },
    get_env: {
      group: "system",
      requiresAdmin: true,
      description: "Lists environment variables, with likely secrets masked.",
    },
    get_env_raw: {
      group: "system",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      enabledByDefault: false,
      description: "Lists environment variables with their real values.",
    },
    get_php_info: { group: "system", requiresAdmin: true, description: "Summarises the PHP runtime and its limits." },
    get_php_info_raw: {
      group: "system",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      enabledByDefault: false,
      description: "Returns the whole, unfiltered phpinfo output.",
    },
    get_system_status: {
      group: "system",
      requiresAdmin: true,
      description: "Reports versions and the health of the installation.",
    },
    list_deprecations: { group: "system", requiresAdmin: true, description: "Lists recent deprecation notices." },
    list_extensions: {
      group: "system",
      requiresAdmin: true,
      description: "Lists installed extensions and their versions.",
    },
    list_middlewares: {
      group: "system",
      requiresAdmin: true,
      description: "Lists the HTTP middlewares in the order they run.",
    },
    list_scheduler_tasks: {
      group: "system",
      requiresAdmin: true,
      description: "Lists scheduled tasks and how their last run ended.",
    },
    probe_url: {
      group: "system",
      sideEffects: true,
      requiresAdmin: true,
      description: "Requests one of the site's URLs and reports the reply.",
    },

    list_be_groups: {
      group: "accounts",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      description: "Lists backend user groups and their rights.",
    },
    list_be_users: {
      group: "accounts",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      description: "Lists backend users, without credentials.",
    },
    list_be_users_raw: {
      group: "accounts",
      dataClass: "secretAdjacent",
      requiresAdmin: true,
      enabledByDefault: false,
      description: "Lists backend users with every stored column.",
    },

    query_matters: { group: "matters", description: "Searches a law firm's matters by party, title or status." },
  },
});
