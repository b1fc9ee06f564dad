"""How a hook's matcher is tried: plain names are compared whole, and all else is an unanchored JavaScript regex."""

import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from plugsmith.host.tools import FORMER_NAMES

_PLAIN = re.compile(r"[A-Za-z0-9_|, -]+")
_PYTHON_ONLY = re.compile(r"\(\?(?:P|#|>|[aiLmsux]+\))|(?<!\\)[*+?]\+")
_INVALID_IN_BOTH = ("nothing to repeat", "multiple repeat", "unbalanced parenthesis", "missing ), unterminated")
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_MAX_REPEATS = 6
_MAX_LENGTH = 5_000


@dataclass(frozen=True)
class Matcher:
    """One of: `everything`, plain `names`, a `regex`, a regex that is `invalid`, or one that we cannot `read`."""

    everything: bool = False
    names: tuple[str, ...] = ()
    regex: re.Pattern[str] | None = None
    invalid: bool = False

    @property
    def is_understood(self) -> bool:
        return self.everything or self.invalid or bool(self.names or self.regex)

    def hits(self, name: str) -> bool:
        spellings = (name, *(former for former, now in FORMER_NAMES.items() if now == name))
        return self.everything or any(
            self.regex.search(spelling) if self.regex else spelling in self.names for spelling in spellings
        )

    def singles_out(self, name: str) -> bool:
        """Whether it hits the name, and not merely because it hits every name."""
        return self.hits(name) and not self.hits("\u2603")


@lru_cache(maxsize=1024)
def read_matcher(text: str) -> Matcher:
    if text in ("", "*"):
        return Matcher(everything=True)
    if _PLAIN.fullmatch(text):
        return Matcher(names=tuple(name.strip() for name in re.split("[|,]", text) if name.strip()))
    if len(text) > _MAX_LENGTH:
        return Matcher()
    if _PYTHON_ONLY.search(re.sub(r"\\.|\[[^\]]*\]", "x", text)):
        return Matcher(invalid=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            regex = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text))
    except re.error as error:
        unclosed = error.msg.startswith("unterminated character set") and "]" not in text
        return Matcher(invalid=unclosed or error.msg.startswith(_INVALID_IN_BOTH))
    except (OverflowError, RecursionError):
        return Matcher()
    # Trying a pattern that backtracks without bound would hang the check.
    repeats = len(re.findall(r"(?<!\()[*+{?]", re.sub(r"\bmcp__[\w.*+-]*", "", text))) + text.count(")(")
    return Matcher() if repeats > _MAX_REPEATS or _REPEATED_GROUP.search(text) else Matcher(regex=regex)
