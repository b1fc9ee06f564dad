- id: plugin-check
  name: plugin-check
  description: Find the traps in Claude Code plugins and marketplaces.
  entry: plugin-check
  language: python
  # A change to one file can break another, and a deleted file is never passed: so always check everything.
  pass_filenames: false
  always_run: true
