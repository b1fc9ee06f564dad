"""What the preset `secret-files` knows about secrets.

Where they lie:               names.py, survey.py, known.py
What they look like:          values.py, settings.py, tokens.py, in_calls.py
Which calls would show them:  indirect.py, environment.py, compose.py, writes.py
Which calls would not:        harmless.py
"""

MASK = "[masked-secret]"  # what the model gets in place of a secret in a tool's output
