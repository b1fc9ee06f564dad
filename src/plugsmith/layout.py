"""Where the runtime lies in a generated plugin."""

from plugsmith.runtime import bundle

RUNTIME = "hooks/plugsmith/"
COMPILED_RULES = RUNTIME + bundle.RULES
