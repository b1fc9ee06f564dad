"""What the preset `secret-files` knows: where secrets lie, what they look like, and which calls would show them."""

MASK = "[masked-secret]"  # what the model gets in place of a secret in a tool's output
