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
    def of(cls, patterns: Iterable[str]) -> "ToolSet":
        """The union of Python patterns, where an empty one stands for every tool.

        A pattern that the host might read differently widens it to every tool: the runtime still judges exactly.
        """
        parts: list[str] = []
        for pattern in dict.fromkeys(patterns):
            if not pattern or not _PORTABLE.fullmatch(pattern):
                return cls()
            parts += [pattern] if re.search(r"[(\[\\]", pattern) else pattern.split("|")
        return cls(tuple(dict.fromkeys(parts)))

    @property
    def regex(self) -> str:
        return "|".join(self.patterns)

    @property
    def text(self) -> str:
        """Empty for every tool."""
        if self.unless:
            return f"^(?!(?:{self.unless})$)"
        is_plain = re.fullmatch(r"[A-Za-z0-9_|]*", self.regex)
        return self.regex if is_plain else f"^(?:{self.regex})$"

    def without(self, other: "ToolSet") -> "ToolSet | None":
        """What is left of these names, or of every tool; None if nothing is."""
        if not other.patterns:
            return None
        if not self.patterns:
            return ToolSet(unless=other.regex)
        left = tuple(name for name in self.patterns if not re.fullmatch(other.regex, name))
        return ToolSet(left) if left else None
