"""The two layers of conventions: rules/ always apply, patterns/ where one of their keywords appears."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .refusal import Refusal
from .text import read_text

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
# `keywords: a, b`, `keywords: [a, b]`, or one `- a` a line.
_KEYWORDS = re.compile(r"^keywords[ \t]*:(.*(?:\n+[ \t-].*)*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Convention:
    name: str  # its path in the plugin
    text: str
    keywords: list[str]


@dataclass(frozen=True)
class Conventions:
    rules: list[Convention]
    patterns: list[Convention]

    def choose(self, text: str) -> list[str]:
        """The names of the patterns for work that is described by this text."""
        text = _fold(text)
        return [pattern.name for pattern in self.patterns if any(_occurs(word, text) for word in pattern.keywords)]

    def quote(self, patterns: list[str]) -> str:
        """Every rule and the named patterns, in full."""
        chosen = self.rules + [pattern for pattern in self.patterns if pattern.name in patterns]
        return "\n\n".join(f'<convention name="{entry.name}">\n{entry.text}\n</convention>' for entry in chosen)


def load_conventions(plugin: Path) -> Conventions:
    conventions = Conventions(_read_folder(plugin, "rules"), _read_folder(plugin, "patterns"))
    for pattern in conventions.patterns:
        if not pattern.keywords:
            fix = "Have the person start it with the three lines `---`, `keywords: one, two` and `---`."
            raise Refusal(f"{plugin / pattern.name} has no keywords, so it would never be chosen.", fix)
    return conventions


def _read_folder(plugin: Path, folder: str) -> list[Convention]:
    found = []
    for path in sorted((plugin / folder).rglob("*.[mM][dD]")):
        if path.stem.lower() != "readme" and not path.name.startswith("."):
            text = read_text(path)
            header = _FRONTMATTER.match(text)
            body, keywords = (text[header.end() :], _keywords(header[1])) if header else (text, [])
            found.append(Convention(path.relative_to(plugin).as_posix(), body.strip(), keywords))
    return found


def _keywords(frontmatter: str) -> list[str]:
    listed = _KEYWORDS.search(frontmatter)
    words = re.split(r"[,\n]", re.sub(r"\s#.*", "", listed[1])) if listed else []
    return list(filter(None, (_fold(word.strip(" \t-[]\"'")) for word in words)))


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _occurs(keyword: str, text: str) -> bool:
    """A Latin word matches whole or in the plural, so `api` is not in `rapid`. Korean takes particles, so any part."""
    before = r"(?<![a-z0-9])" if re.match("[a-z0-9]", keyword) else ""
    after = r"(?:e?s)?(?![a-z0-9])" if re.match("[a-z0-9]", keyword[-1]) else ""
    word = re.escape(keyword[:-1]) + "(?:y|ies)" if keyword.endswith("y") else re.escape(keyword)
    return re.search(before + word + after, text) is not None
