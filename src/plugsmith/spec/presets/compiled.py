"""A preset of `command` guards as the runtime gets it: the rules as they were written, and an index."""

import itertools
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any, cast

from plugsmith.runtime.judge.command_preset import words_of
from plugsmith.runtime.judge.presets import PresetRule
from plugsmith.runtime.shell.command_patterns import program_of
from plugsmith.runtime.shell.match import NO_OPERAND
from plugsmith.runtime.shell.values import OPEN
from plugsmith.spec.presets import Preset
from plugsmith.spec.spellings.statements import read_statement

if TYPE_CHECKING:
    from plugsmith.runtime.judge.command_preset import WrittenRule


def command_preset_keys(preset: Preset, rules_off: list[str]) -> dict[str, Any]:
    rules = [written_rule(rule, preset.guards[rule.id]) for rule in preset.rules if rule.id not in rules_off]
    return {"index": _index(rules), "rules": rules}


def written_rule(rule: PresetRule, guard: dict[str, Any]) -> "WrittenRule":
    keys = {key: value for key, value in guard.items() if key not in ("name", "message", "except")}
    if "except" in guard:
        keys["exceptions"] = guard["except"]
    if "statement" in guard:
        keys["statement"] = [read_statement(entry) for entry in guard["statement"]]
    return cast("WrittenRule", {"id": rule.id, "reason": rule.reason, "instead": rule.instead, **keys})


def _index(rules: "list[WrittenRule]") -> dict[str, str]:
    """For each program, texts of which every matching call holds one. Programs with the same texts share an entry."""
    texts: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        operands = [text for [glob] in words_of(rule.get("operands", [])) for text in _operand_texts(glob)]
        for words in words_of(rule["command"]):
            texts[program_of(words)].update(_subcommand_texts(words) or operands or [""])
    programs = defaultdict(list)
    for program, needed_texts in texts.items():
        programs["" if "" in needed_texts else " ".join(sorted(needed_texts))].append(program)
    return {" ".join(names): joined for joined, names in programs.items()}


def _subcommand_texts(words: list[str]) -> list[str]:
    """The last subcommand, or an unknown in its place. After an option, a word may be a value with other spellings."""
    subcommands = itertools.takewhile(lambda word: not word.startswith("-"), words[1:])
    literals = list(filter(None, map(_longest_literal, subcommands)))
    return [literals[-1], OPEN] if literals else []


def _operand_texts(glob: str) -> list[str]:
    """A part of the operand's absolute path, or an unknown in its folder."""
    if glob == NO_OPERAND or "/" not in glob or glob.startswith("~"):
        return [""]
    path = glob[glob.index("/") :].lower()
    folder = path[: path.index("/", 1) + 1] if "/" in path[1:] else "/"
    return [_longest_literal(path), folder + OPEN]


def _longest_literal(glob: str) -> str:
    return max(re.split(r"[*?]|\[.*?\]", glob.lower()), key=len)
