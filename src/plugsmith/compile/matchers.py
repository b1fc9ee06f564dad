"""Writes a set of tools as a hook's matcher: plain names joined by `|`, or a JavaScript regex."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Syntax that Python and JavaScript read alike when the text is a tool's name.
_PORTABLE = re.compile(
    r"""
    (?: [\w.|^$)*?+-] (?<![*?+]\+)  # a plain character or an operator, but no possessive one
      | \( (?!\?)                   # a group
      | \(\? [:=!]                  # a group that does not capture, or a lookahead
      | \\ [wWdD._-]                # a simple escape
      | \[ \^? [\w-]+ \]            # a simple character class
      | \{ \d+,?\d* \} (?!\+)       # a count
    )*
    """,
    re.ASCII | re.VERBOSE,
)


@dataclass(frozen=True)
class ToolSet:
    """The tools whose whole name one of `patterns` matches.

    With no patterns, it holds every tool but those that the regex `unless` matches.
    """

    patterns: tuple[str, ...] = ()
    unless: str = ""

    @classmethod
    def of(cls, patterns: Iterable[str]) -> "ToolSet":
        """Join Python patterns, of which an empty one stands for every tool.

        So does one that JavaScript might read differently. The runtime then picks the tools itself.
        """
        parts: list[str] = []
        for pattern in dict.fromkeys(patterns):
            if not pattern or not _PORTABLE.fullmatch(pattern):
                return cls()
            if re.search(r"[(\[\\]", pattern):  # Its `|` may be nested or escaped.
                parts.append(pattern)
            else:
                parts += pattern.split("|")
        return cls(tuple(dict.fromkeys(parts)))

    @property
    def regex(self) -> str:
        return "|".join(self.patterns)

    @property
    def text(self) -> str:
        """The matcher, which is empty for every tool."""
        if self.unless:
            return f"^(?!(?:{self.unless})$)"
        if re.fullmatch(r"[A-Za-z0-9_|]*", self.regex):
            return self.regex
        return f"^(?:{self.regex})$"

    def without(self, other: "ToolSet") -> "ToolSet | None":
        """Subtract `other`, and return None if no tool is left."""
        if not other.patterns:
            return None
        if not self.patterns:
            return ToolSet(unless=other.regex)
        left = tuple(name for name in self.patterns if not re.fullmatch(other.regex, name))
        return ToolSet(left) if left else None
