"""Names that the host refuses."""

RESERVED_PLUGIN_PREFIXES = ("claude-", "anthropic-", "cc-plugin-")
OPTION_KEY = r"[A-Za-z_][A-Za-z0-9_]*"
