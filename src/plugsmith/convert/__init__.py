"""Turns a project's `.claude/` folder and `.mcp.json` into the parts and files of a plugin."""
