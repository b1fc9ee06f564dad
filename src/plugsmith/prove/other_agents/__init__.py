"""Runs plugin-test on Codex and on Copilot CLI. Start reading at proof.py."""
