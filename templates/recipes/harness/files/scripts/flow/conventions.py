"""Reads the team's coding conventions, which are Markdown files in the plugin.

Those in rules/ always apply. Those in patterns/ list `keywords` in their frontmatter, and apply
to work whose description holds one of them.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .refusal import Refusal
from .text import printable, read_text

_FRONTMATTER = re.compile(
    r"""
    \s* --- [ \t]* \n
    (?P<fields> .*? \n)
    --- [ \t]* (?: \n | \Z)
    """,
    re.DOTALL | re.VERBOSE,
)
_KEYWORDS = re.compile(
    r"""
    ^ [ \t]* ["']? keywords ["']? [ \t]* :
    (?P<value>
        .*                                   # `a, b` or `[a, b]`
        (?: \n (?! [ \t]* [\w-]+ : ) .* )*   # and the lines up to the next key, such as `- a`
    )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"\s#.*")
_SEPARATOR = re.compile("[,;\n\N{IDEOGRAPHIC COMMA}]")
_PUNCTUATION = " \t-*>|[]\"'\u2018\u2019\u201c\u201d"  # YAML's, and curly quotes
_LATIN = "[a-z0-9]"


@dataclass(frozen=True)
class Convention:
    name: str  # its path in the plugin
    text: str
    keywords: list[str]

    def applies_to(self, work: str) -> bool:
        work = _normalize(work)
        return any(_contains_keyword(work, keyword) for keyword in self.keywords)


@dataclass(frozen=True)
class Conventions:
    rules: list[Convention]
    patterns: list[Convention]

    def choose(self, work: str) -> list[str]:
        """Return the names of the patterns that apply to the work that this text describes."""
        return [pattern.name for pattern in self.patterns if pattern.applies_to(work)]

    def render(self, pattern_names: list[str]) -> str:
        """Return the full text of every rule and of the named patterns."""
        patterns = [pattern for pattern in self.patterns if pattern.name in pattern_names]
        blocks = []
        for convention in self.rules + patterns:
            blocks.append(f'<convention name="{convention.name}">\n{convention.text}\n</convention>')
        return "\n\n".join(blocks)


def load_conventions(plugin: Path) -> Conventions:
    conventions = Conventions(_read_folder(plugin, "rules"), _read_folder(plugin, "patterns"))
    for pattern in conventions.patterns:
        if not pattern.keywords:
            raise Refusal(
                f"{plugin / pattern.name} has no keywords, so it would never be chosen.",
                "Have the person start it with the three lines `---`, `keywords: one, two` and `---`.",
            )
    return conventions


def _read_folder(plugin: Path, folder: str) -> list[Convention]:
    conventions = []
    for path in sorted((plugin / folder).rglob("*.[mM][dD]")):
        if path.stem.lower() == "readme" or path.name.startswith("."):
            continue
        text = printable(read_text(path))
        keywords = []
        frontmatter = _FRONTMATTER.match(text)
        if frontmatter:
            text = text[frontmatter.end() :]
            keywords = _parse_keywords(frontmatter["fields"])
        conventions.append(Convention(path.relative_to(plugin).as_posix(), text.strip(), keywords))
    return conventions


def _parse_keywords(frontmatter: str) -> list[str]:
    # NFKC turns no-break spaces and full-width commas and colons into the plain ones.
    found = _KEYWORDS.search(unicodedata.normalize("NFKC", frontmatter))
    if not found:
        return []
    words = _SEPARATOR.split(_COMMENT.sub("", found["value"]))
    keywords = [_normalize(word.strip(_PUNCTUATION)) for word in words]
    return [keyword for keyword in keywords if keyword]


def _normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _contains_keyword(text: str, keyword: str) -> bool:
    """A Latin keyword matches as a whole word or in the plural, so `api` is not found in `rapid`.

    Any other keyword also matches inside a word, because Korean joins particles to its nouns.
    """
    pattern = re.escape(keyword)
    if keyword.endswith("y"):
        pattern = pattern.removesuffix("y") + "(?:y|ies)"
    if re.match(_LATIN, keyword[0]):
        pattern = f"(?<!{_LATIN}){pattern}"
    if re.match(_LATIN, keyword[-1]):
        pattern = f"{pattern}(?:s|es)?(?!{_LATIN})"
    return re.search(pattern, text) is not None
