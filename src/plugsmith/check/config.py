"""Switching rules off, with a `.plugin-check.yaml` in the checked folder or any above it in the repository."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from plugsmith.check.keys import same_word
from plugsmith.check.rule import Finding
from plugsmith.check.rules import RULES
from plugsmith.errors import UserError, shown, suggest
from plugsmith.spec import yamlfile

FILE = ".plugin-check.yaml"
EVERY_RULE = "all"
_EXAMPLE = 'Write `ignore: [RULE]`, or `paths: {"skills/old/**": [RULE]}`.'


@dataclass(frozen=True)
class Switch:
    """`rules` are off for what `pattern` names below `folder`."""

    folder: Path
    pattern: str
    rules: frozenset[str]

    def covers(self, finding: Finding) -> bool:
        if not self.rules & {finding.rule, EVERY_RULE} or not finding.path.is_relative_to(self.folder):
            return False
        path = finding.path.relative_to(self.folder).as_posix()
        patterns = {self.pattern, self.pattern.replace("**/", "")}  # `**/` also stands for no folder at all
        return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in patterns)


def switches_for(root: Path) -> list[Switch]:
    switches: list[Switch] = []
    for folder in (root, *root.parents):
        if os.path.isfile(folder / FILE):
            switches += _read(folder / FILE)
        if os.path.lexists(folder / ".git"):
            break
    return switches


def rule_id(word: str, where: str) -> str:
    if known := same_word(word, [*RULES, EVERY_RULE]):
        return known
    fix = suggest(word, RULES)
    raise UserError(
        f"there is no rule {word[:80]}.", where=where, fix=fix if "?" in fix else "See plugin-check --rules."
    )


def _read(path: Path) -> list[Switch]:
    document = yamlfile.read(path, shown(path))

    def table(value: Any, *place: str) -> dict[str, Any]:
        if value is not None and not isinstance(value, dict):
            raise UserError("keys with values are expected here.", where=document.where(place), fix=_EXAMPLE)
        return value or {}

    def switch(pattern: str, value: Any, *place: str) -> Switch:
        items = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(item, str) for item in items):
            raise UserError("a list of rules is expected here.", where=document.where(place), fix=_EXAMPLE)
        words = [(word, at) for at, item in enumerate(items) for word in item.replace(",", " ").split()]
        rules = frozenset(rule_id(word, document.where((*place, at))) for word, at in words)
        return Switch(path.parent, pattern.replace("\\", "/").removeprefix("./").strip("/ "), rules)

    switches = []
    for key, value in table(document.data).items():
        if yamlfile.key_form(key) == "ignore":
            switches.append(switch("*", value, key))
        elif yamlfile.key_form(key) == "paths":
            switches += [switch(pattern, rules, key, pattern) for pattern, rules in table(value, key).items()]
        else:
            raise UserError(f"unknown key {key}.", where=document.where((key,)), fix=suggest(key, ["ignore", "paths"]))
    return switches
