"""Writes docs/commands.md from the commands' own help: `python -m plugsmith.cli.reference`."""

import importlib
from pathlib import Path
from typing import Any

import typer.main

from plugsmith.cli.plugsmith import COMMANDS

_INTRODUCTION = """# Commands

Generated from each command's `--help` by `python -m plugsmith.cli.reference`. `plugsmith new` is the same as
`plugin-new`, and so on. Every command also takes `--version`, and `--install-completion` for your shell.

| Exit status | Meaning |
|---|---|
| 0 | All is well |
| 1 | There are findings, conflicts or failed tests, or `--check` found a difference |
| 2 | The command or a file is wrong. The message says how to mend it |
| 3 | plugsmith crashed, and wrote `crash.log` to its cache folder |
| 130 | You pressed Ctrl-C |
"""
_SHARED_OPTIONS = {"version", "install_completion", "show_completion"}
_WIDTH = 100


def page() -> str:
    sections = [_INTRODUCTION]
    for word in COMMANDS:
        command = typer.main.get_command(importlib.import_module(f"plugsmith.cli.{word}").app)
        sections.append(_section("##", f"plugin-{word}", command))
        for kind, subcommand in getattr(command, "commands", {}).items():
            sections.append(_section("###", f"plugin-{word} {kind}", subcommand))
    return "\n".join(sections)


def _section(level: str, name: str, command: Any) -> str:
    command.params = [each for each in command.params if each.name not in _SHARED_OPTIONS]
    context = command.context_class(command, info_name=name, terminal_width=_WIDTH, help_option_names=[])
    return f"{level} {name}\n\n```text\n{command.get_help(context)}\n```\n"


if __name__ == "__main__":
    Path("docs/commands.md").write_text(page(), encoding="utf-8")
