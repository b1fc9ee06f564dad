"""Tries a hook's matcher as Claude Code does.

Plain names, such as `Write|Edit`, are compared whole. Any other text is a JavaScript regular
expression that may match anywhere in the name. We try it with Python's engine where the two agree.
"""

import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from plugsmith.host.tools import FORMER_NAMES

_PLAIN_NAMES = re.compile(r"[A-Za-z0-9_|, -]+")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[[^\]]*\]")
_PYTHON_ONLY = re.compile(
    r"""
    \(\? (?: P | \# | > | [aiLmsux]+\) )  # a named group, a comment, an atomic group or flags
    | (?<!\\) [*+?]\+                     # a possessive repeat
    """,
    re.VERBOSE,
)
_INVALID_IN_BOTH = (
    "nothing to repeat",
    "multiple repeat",
    "unbalanced parenthesis",
    "missing ), unterminated",
)
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_MAX_REPEATS = 6
_MAX_LENGTH = 5_000


@dataclass(frozen=True)
class Matcher:
    """At most one field is set. If none is, we cannot tell what the matcher selects."""

    everything: bool = False
    names: tuple[str, ...] = ()
    regex: re.Pattern[str] | None = None
    invalid: bool = False

    @property
    def is_understood(self) -> bool:
        return self.everything or self.invalid or bool(self.names or self.regex)

    def hits(self, name: str) -> bool:
        """Whether it matches the name, or a former name of that tool."""
        if self.everything:
            return True
        spellings = [name, *(former for former, now in FORMER_NAMES.items() if now == name)]
        if self.regex:
            return any(self.regex.search(spelling) for spelling in spellings)
        return any(spelling in self.names for spelling in spellings)

    def singles_out(self, name: str) -> bool:
        """Whether it hits the name, and not merely because it hits every name."""
        return self.hits(name) and not self.hits("\N{SNOWMAN}")


@lru_cache(maxsize=1024)
def read_matcher(text: str) -> Matcher:
    if text in ("", "*"):
        return Matcher(everything=True)
    if _PLAIN_NAMES.fullmatch(text):
        names = [name.strip() for name in re.split("[|,]", text)]
        return Matcher(names=tuple(filter(None, names)))
    if len(text) > _MAX_LENGTH:
        return Matcher()
    return _read_regex(text)


def _read_regex(text: str) -> Matcher:
    if _PYTHON_ONLY.search(_ESCAPE_OR_CLASS.sub("x", text)):
        return Matcher(invalid=True)
    in_python = re.sub(r"\(\?<(?=\w)", "(?P<", text)  # named groups are spelled differently
    try:
        with warnings.catch_warnings(action="ignore"):
            regex = re.compile(in_python)
    except re.error as error:
        unclosed = error.msg.startswith("unterminated character set") and "]" not in text
        return Matcher(invalid=unclosed or error.msg.startswith(_INVALID_IN_BOTH))
    except (OverflowError, RecursionError):
        return Matcher()
    if _may_be_slow(text):
        return Matcher()
    return Matcher(regex=regex)


def _may_be_slow(pattern: str) -> bool:
    """Whether trying the pattern could backtrack for so long that a check would hang."""
    without_mcp_tools = re.sub(r"\bmcp__[\w.*+-]*", "", pattern)
    repeats = len(re.findall(r"(?<!\()[*+{?]", without_mcp_tools))
    adjacent_groups = pattern.count(")(")
    return repeats + adjacent_groups > _MAX_REPEATS or bool(_REPEATED_GROUP.search(pattern))
