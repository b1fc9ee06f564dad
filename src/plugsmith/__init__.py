"""Generate Claude Code plugins that are correct by construction, and prove it on the real host."""

__version__ = "0.2.0"
