"""What Claude Code does, as data, and reading any plugin as it does."""
