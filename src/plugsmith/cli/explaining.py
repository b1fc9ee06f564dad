"""Prints what the guards say to one call, for `plugin-explain COMMAND`, as text or as JSON."""

import json
import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any

from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.report.explanation import ConditionRow, Explanation
from plugsmith.report.guard_set import GuardSet
from plugsmith.runtime.judge.verdict import without_password
from plugsmith.runtime.shell.command import Command
from plugsmith.words import cut

_COLORS = {"block": "red", "ask": "yellow", "warn": "yellow", "log": "cyan", "allow": "green"}
_MAX_ROWS = 40
_MAX_WORD_LENGTH = 200
_TITLE_WIDTH = 10
_INDENT = " " * _TITLE_WIDTH


def show_explanations(explanations: list[Explanation], guards: GuardSet, top: Path | None, *, as_json: bool) -> None:
    """`top` is the plugin in which the command is run. Any other is named beside its verdict."""
    notes = list(dict.fromkeys(guards.notes))
    if as_json:
        calls = [_as_data(each) for each in explanations]
        say(json.dumps({"calls": calls, "notes": notes}, indent=2))
    else:
        own_plugin = next((each.name for each in guards.plugins if Path(each.root) == top), "")
        for index, explanation in enumerate(explanations):
            if index:
                say()
            _show_call(explanation)
            _show_verdicts(explanation, own_plugin)
    for note in notes:
        say(wrap(f"note: {note}"), err=True)


def _show_call(explanation: Explanation) -> None:
    event = explanation.event
    conditions: defaultdict[Command | None, list[str]] = defaultdict(list)
    for row in explanation.conditions:
        conditions[row.command].append(_condition_line(row))
    commands = []
    for command in event.commands:
        indent = "  " * len(command.via)
        commands.append(indent + _command_line(command, event.places.shown(command.cwd)))
        commands += [f"{indent}  {line}" for line in conditions[command]]

    _show_section("Call", [plain(explanation.title)])
    _show_section("Commands", commands)
    _show_section("Where", conditions[None])
    _show_section("Files", [f"{mode} {_quote(path)}" for mode, path in explanation.files])
    if event.skill:
        _show_section("Skill", [plain(event.skill)])


def _show_verdicts(explanation: Explanation, own_plugin: str) -> None:
    _show_section("Verdict", [paint(explanation.action, _COLORS[explanation.action], bold=True)])
    for verdict, plugin in zip(explanation.verdicts, explanation.plugins, strict=True):
        heading = f"guard {verdict.guard}"
        if verdict.rule != verdict.guard:
            heading += f", rule {verdict.rule}"
        heading += f": {verdict.action}"
        if plugin != own_plugin:
            heading += f" (from {plugin})"
        say(_INDENT + paint(heading, _COLORS[verdict.action]))
        say(wrap(verdict.reason, _INDENT + "  "))
    if explanation.note:
        say(wrap(explanation.note, _INDENT))


def _show_section(title: str, rows: list[str]) -> None:
    if len(rows) > _MAX_ROWS:
        rows = [*rows[:_MAX_ROWS], f"and {len(rows) - _MAX_ROWS} more"]
    for row in rows:
        say(paint(title.ljust(_TITLE_WIDTH), bold=True) + row)
        title = ""  # only the first row has it


def _command_line(command: Command, folder: str) -> str:
    words = [_quote(word) for word in command.words]
    words += [f"{operator} {_quote(file)}" for operator, file in command.redirects]
    line = " ".join(words)
    if folder != ".":
        line += paint(f"  (in {folder})", dim=True)
    return line


def _condition_line(row: ConditionRow) -> str:
    if row.value.names:
        return paint(f"{row.key} {row.value.names[0]}, from {row.value.source}", dim=True)
    return paint(f"{row.key} undetermined: {row.value.source}", dim=True)


def _quote(word: str) -> str:
    """Make a word of a command fit to print, with quotes only if it would not read as one word."""
    word = cut(_without_passwords(word), _MAX_WORD_LENGTH)
    if not word or any(char.isspace() or char in "'\";|&<>" for char in word):
        word = shlex.quote(word)
    return plain(word).replace("\n", "\\n")


def _without_passwords(text: str) -> str:
    return " ".join(without_password(word) for word in text.split(" "))


def _as_data(explanation: Explanation) -> dict[str, Any]:
    commands = explanation.event.commands
    verdicts = zip(explanation.verdicts, explanation.plugins, strict=True)
    return {
        "call": explanation.title,
        "commands": [_command_data(command) for command in commands],
        "files": [{"access": mode, "path": path} for mode, path in explanation.files],
        "conditions": [_condition_data(row, commands) for row in explanation.conditions],
        "verdict": explanation.action,
        "rules": [vars(verdict) | {"plugin": plugin} for verdict, plugin in verdicts],
    }


def _command_data(command: Command) -> dict[str, Any]:
    words = [_without_passwords(word) for word in command.words]
    return {"words": words, "cwd": command.cwd, "via": command.via}


def _condition_data(row: ConditionRow, commands: list[Command]) -> dict[str, Any]:
    return {
        "command": commands.index(row.command) if row.command else None,
        "key": row.key,
        "value": next(iter(row.value.names), None),
        "source": row.value.source,
    }
