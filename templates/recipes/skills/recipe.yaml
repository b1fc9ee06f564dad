description: Skills for Claude Code.
default_guards: false

skills:
  - name: summarize
    description: Summarize a file, a folder or the uncommitted changes. Use when the person asks for a summary.
    argument_hint: "[path]"
    body: |
      # Summarize

      What to summarize: $ARGUMENTS

      1. Read it. If nothing is named, take the uncommitted changes.
      2. Say in one sentence what it is for.
      3. List at most five points that a colleague must know, each with its file.

      Change nothing.
