# yaml-language-server: $schema=../schemas/json/policy.schema.json
version: 2

# A mail or a web page can hold instructions that the model then follows. So once the model has read one, a person must
# approve each call that changes something or sends data. Nobody is asked if the data goes only to these places, or to
# an address that the user typed.
knownDestinations:
  mailDomains: [firm.example]
  hosts: [wiki.firm.example]

# A rule denies calls or puts them to a person, whichever model makes them.
rules:
  personnel files stay closed:
    deny: { tools: [list_files, read_file, write_file] }
    unless: { path: { under: [/, .], never: ["**/personnel", "**/personnel/**"] } }

  deleting a customer needs a yes:
    ask: { tools: [delete_customer] }
