"""Prove a plugin on Codex and on Copilot CLI."""
