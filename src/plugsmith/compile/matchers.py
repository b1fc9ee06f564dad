"""Sets of tools, written as the host's matchers: plain names joined by `|`, or else a JavaScript regex."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Syntax that Python and JavaScript read alike when the text is a tool's name.
_PORTABLE = re.compile(
    r"(?:[\w.|^$)*?+-](?<![*?+]\+)|\((?!\?)|\(\?[:=!]|\\[wWdD._-]|\[\^?[\w-]+\]|\{\d+,?\d*\}(?!\+))*", re.ASCII
)


@dataclass(frozen=True)
class ToolSet:
    """The tools that one of `patterns` matches whole; with no pattern, all but those that `unless` matches."""

    patterns: tuple[str, ...] = ()
    unless: str = ""

    @classmethod
    def of(cls, watched: Iterable[Iterable[str]]) -> "ToolSet":
        """The union of lists of Python patterns, where an empty list stands for every tool.

        A pattern that the host might read differently widens it to every tool: the runtime still judges exactly.
        """
        lists = [list(patterns) for patterns in watched]
        patterns = [pattern for each in lists for pattern in each]
        if not all(lists) or not all(map(_PORTABLE.fullmatch, patterns)):
            return cls()
        parts = (part for each in patterns for part in (each.split("|") if _is_plain(each) else [each]))
        return cls(tuple(dict.fromkeys(parts)))

    @property
    def regex(self) -> str:
        return "|".join(self.patterns)

    @property
    def text(self) -> str:
        """Empty for every tool."""
        if self.unless:
            return f"^(?!(?:{self.unless})$)"
        return self.regex if _is_plain(self.regex) else f"^(?:{self.regex})$"

    def without(self, other: "ToolSet | None") -> "ToolSet | None":
        """What is left of these names, or of every tool; None if nothing is."""
        if other is None:
            return self
        if not other.patterns:
            return None
        if not self.patterns:
            return ToolSet(unless=other.regex)
        left = tuple(name for name in self.patterns if not re.fullmatch(other.regex, name))
        return ToolSet(left) if left else None


def _is_plain(pattern: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_|]*", pattern))
