export default {
  tools: {
    fetch_page: { group: "web", dataClass: "publicContent", destinations: { url: "url" } },
    read_inbox: { group: "mail", dataClass: "editorContent", sideEffects: false },
    send_mail: { group: "mail", dataClass: "editorContent", outsideContent: false, destinations: { to: "email" } },
    get_password: { group: "vault", dataClass: "secretAdjacent", sideEffects: false, outsideContent: false },
  },
};
