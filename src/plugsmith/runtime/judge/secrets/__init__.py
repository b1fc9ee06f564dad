"""What the preset `secret-files` knows about secrets.

Start reading at ../presets/secret_files.py, which calls this package, and then names.py.

Where they lie:               names.py, survey.py, known.py
What they look like:          values.py, settings.py, tokens.py, in_calls.py
Which calls would show them:  indirect.py, environment.py, compose.py
  without naming the file:    searches.py, listings.py, diffs.py
  as the model sees them:     printed_files.py, pipes.py
  a quick first test:         programs.py
Which calls would not:        harmless.py
Which writes are stopped:     writes.py
What git knows of them:       in_git.py
"""

MASK = "[masked-secret]"  # what the model gets in place of a secret in a tool's output
