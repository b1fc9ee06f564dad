# The pass mark and the gate are the person's to change.
- {name: changing the settings asks the person, write: .ai/harness.ini, expect: ask, guard: harness-settings}
- {name: the settings can be read, read: .ai/harness.ini, expect: allow, guard: harness-settings}
