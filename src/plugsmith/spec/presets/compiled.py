"""Turns a YAML preset into what rules.json holds: its rules as they were written, and an index.

The index lets the runtime skip the preset for most calls without building any pattern. For each
program it lists texts, of which every call that a rule matches must hold at least one.
"""

import itertools
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any, cast

from plugsmith.runtime.judge.command_preset import words_of
from plugsmith.runtime.judge.presets import PresetRule
from plugsmith.runtime.shell.command_patterns import program_of
from plugsmith.runtime.shell.match import NO_OPERAND
from plugsmith.runtime.shell.values import PLACEHOLDER_START
from plugsmith.spec.presets import Preset
from plugsmith.spec.spellings.statements import read_statement

if TYPE_CHECKING:
    from plugsmith.runtime.judge.command_preset import WrittenRule


def command_preset_keys(preset: Preset, rules_off: list[str]) -> dict[str, Any]:
    rules_on = [rule for rule in preset.rules if rule.id not in rules_off]
    rules = [written_rule(rule, preset.guards[rule.id]) for rule in rules_on]
    return {"index": _index(rules), "rules": rules}


def written_rule(rule: PresetRule, guard: dict[str, Any]) -> "WrittenRule":
    keys = {key: value for key, value in guard.items() if key not in ("name", "message", "except")}
    if "except" in guard:
        keys["exceptions"] = guard["except"]
    if "statement" in guard:
        keys["statement"] = [read_statement(entry) for entry in guard["statement"]]
    texts = {"id": rule.id, "reason": rule.reason, "instead": rule.instead}
    return cast("WrittenRule", texts | keys)


def _index(rules: "list[WrittenRule]") -> dict[str, str]:
    """Such as `{"docker podman": "prune rm"}`. With an empty value, every call of the program is judged."""
    texts_by_program: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        operand_texts = []
        for [glob] in words_of(rule.get("operands", [])):
            operand_texts += _operand_texts(glob)
        for words in words_of(rule["command"]):
            texts = _subcommand_texts(words) or operand_texts or [""]
            texts_by_program[program_of(words)].update(texts)

    programs_by_texts = defaultdict(list)
    for program, needed in texts_by_program.items():
        joined = "" if "" in needed else " ".join(sorted(needed))
        programs_by_texts[joined].append(program)
    return {" ".join(programs): joined for joined, programs in programs_by_texts.items()}


def _subcommand_texts(words: list[str]) -> list[str]:
    """A matching call holds the last subcommand, or a value that is unknown until it runs."""
    # A word after an option may be that option's value, which has other spellings.
    subcommands = itertools.takewhile(lambda word: not word.startswith("-"), words[1:])
    literals = list(filter(None, map(_longest_literal, subcommands)))
    return [literals[-1], PLACEHOLDER_START] if literals else []


def _operand_texts(glob: str) -> list[str]:
    """A matching call holds a part of the operand's path, or an unknown value in its folder."""
    if glob == NO_OPERAND or "/" not in glob or glob.startswith("~"):
        return [""]
    path = glob[glob.index("/") :].lower()
    top, slash, _ = path[1:].partition("/")
    top_folder = f"/{top}/" if slash else "/"
    return [_longest_literal(path), top_folder + PLACEHOLDER_START]


def _longest_literal(glob: str) -> str:
    return max(re.split(r"[*?]|\[.*?\]", glob.lower()), key=len)
