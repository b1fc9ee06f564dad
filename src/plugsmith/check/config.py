"""Reads `.plugin-check.yaml`, which switches rules off for the folder that it lies in, or for paths below it."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from plugsmith.check.rule import Finding
from plugsmith.check.rules import RULES
from plugsmith.errors import UserError, shown, suggest
from plugsmith.git import folders_to_top
from plugsmith.spec import yamlfile
from plugsmith.words import near_word, same_word

FILE = ".plugin-check.yaml"
EVERY_RULE = "all"
_EXAMPLE = 'Write `ignore: [RULE]`, or `paths: {"skills/old/**": [RULE]}`.'


@dataclass(frozen=True)
class IgnoreEntry:
    """The `rules` are off for the files and folders that `pattern` matches below `folder`."""

    folder: Path
    pattern: str
    rules: frozenset[str]

    def covers(self, finding: Finding) -> bool:
        if finding.rule not in self.rules and EVERY_RULE not in self.rules:
            return False
        if not finding.path.is_relative_to(self.folder):
            return False
        path = finding.path.relative_to(self.folder).as_posix()
        patterns = {self.pattern, self.pattern.replace("**/", "")}  # `**/` also stands for no folder at all
        return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in patterns)


def ignore_entries_for(root: Path) -> list[IgnoreEntry]:
    """Read the file in `root` and in each folder above it, up to the top of the repository."""
    entries = []
    for folder in folders_to_top(root):
        if os.path.isfile(folder / FILE):
            entries += _read_entries(folder / FILE)
    return entries


def rule_id(word: str, where: str) -> str:
    """Return the id of the rule that the user means, whatever its letter case and separators."""
    known = same_word(word, [*RULES, EVERY_RULE])
    if known:
        return known
    near = near_word(word, RULES, cutoff=0.6)
    fix = f"Did you mean {near}?" if near else "See plugin-check --rules."
    raise UserError(f"there is no rule {word[:80]}.", where=where, fix=fix)


def _read_entries(path: Path) -> list[IgnoreEntry]:
    document = yamlfile.read(path, shown(path))
    entries = []
    for key, value in _as_mapping(document, document.data, ()).items():
        if yamlfile.key_form(key) == "ignore":
            entries.append(IgnoreEntry(path.parent, "*", _as_rule_ids(document, value, (key,))))
        elif yamlfile.key_form(key) == "paths":
            for pattern, rules in _as_mapping(document, value, (key,)).items():
                ids = _as_rule_ids(document, rules, (key, pattern))
                entries.append(IgnoreEntry(path.parent, _normalize_pattern(pattern), ids))
        else:
            fix = suggest(key, ["ignore", "paths"])
            raise UserError(f"unknown key {key}.", where=document.where((key,)), fix=fix)
    return entries


def _normalize_pattern(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./").strip("/ ")


def _as_mapping(document: yamlfile.Document, value: Any, place: tuple[str, ...]) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise UserError("keys with values are expected here.", where=document.where(place), fix=_EXAMPLE)
    return value


def _as_rule_ids(document: yamlfile.Document, value: Any, place: tuple[str, ...]) -> frozenset[str]:
    """Take a list of rules, or one text with commas or spaces between them."""
    if value is None:
        return frozenset()
    items = value if isinstance(value, list) else [value]
    ids = set()
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise UserError("a list of rules is expected here.", where=document.where(place), fix=_EXAMPLE)
        for word in item.replace(",", " ").split():
            ids.add(rule_id(word, document.where((*place, index))))
    return frozenset(ids)
