"""Run a plugin on real Claude Code, against a scripted model, and say what held."""
