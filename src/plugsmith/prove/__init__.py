"""Run a plugin on a real Claude Code build against a scripted model."""
