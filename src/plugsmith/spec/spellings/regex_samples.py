"""Makes up a text that a regular expression matches, for the first scenarios of a guard or a hook."""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""
      (?P<position> \^ | \$ | \\[bBAZ] | \(\?[a-z]+\) )     # these, and flags, match no text
    | (?P<open> \( (?: \?[a-z-]*: | \?P<\w+> | \?<?[=!] )? )
    | (?P<close> \) )
    | (?P<bar> \| )
    | (?P<gap> \\s[*+]\?? | \.[*+]\?? )                     # what stands between two words
    | (?P<repeat> [*+?][?+]? | \{\d+,?\d*\}\?? )
    | (?P<character> \\. | \[\^?\]?(?:\\.|[^\]])*\] | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_USUAL_CHARACTERS = "a1A -_가\n\t"
_MAX_LENGTH = 200
# Trying a pattern that backtracks a lot on a longer text than this could hang the command.
_MAX_LENGTH_IF_SLOW = 24


@dataclass
class _RegexGroup:
    """A group that is still open, with a piece of text for each of its items so far."""

    is_negative: bool = False  # a look-around for text that must not be there
    is_finished: bool = False  # its first alternative has ended
    pieces: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        if not self.is_finished and not self.is_negative:
            self.pieces.append(text)

    def repeat_last(self, times: int) -> None:
        if self.pieces and not self.is_finished:
            self.pieces[-1] = (self.pieces[-1] * times)[:_MAX_LENGTH]


def sample_text(pattern: str) -> str | None:
    """A text in which the pattern is found, or None if our guess is wrong.

    The guess takes the first of each choice and the fewest of each repeat:
    `(fix|close)s?\\s+#\\d+` gives `fix #1`.
    """
    guess = _guess(pattern)
    if _may_be_slow(pattern):
        guess = guess[:_MAX_LENGTH_IF_SLOW]
    for text in (guess.strip(), guess, "example"):
        if text.strip() and re.search(pattern, text):
            return text
    return None


def _guess(pattern: str) -> str:
    groups = [_RegexGroup()]
    for token in _TOKEN.finditer(pattern):
        kind, text = token.lastgroup, token[0]
        if kind == "open":
            groups.append(_RegexGroup(is_negative=text.endswith("!")))
        elif kind == "close" and len(groups) > 1:
            inner = groups.pop()
            groups[-1].add("".join(inner.pieces))
        elif kind == "bar":
            groups[-1].is_finished = True
        elif kind == "repeat":
            groups[-1].repeat_last(_fewest_times(text))
        elif kind == "gap":
            groups[-1].add(" ")
        elif kind == "character":
            groups[-1].add(_matching_character(text))
    return "".join(groups[0].pieces)


def _fewest_times(repeat: str) -> int:
    number = re.search(r"\d+", repeat)
    if number:
        return min(int(number[0]), _MAX_LENGTH)
    return 1 if repeat.startswith("+") else 0


def _matching_character(token: str) -> str:
    """A character for a plain character, an escape or a class."""
    if len(token) == 1:
        return token
    try:
        return next((each for each in _USUAL_CHARACTERS + token if re.fullmatch(token, each)), "")
    except re.error:  # such as a reference to a group
        return ""


def _may_be_slow(pattern: str) -> bool:
    has_repeated_group = re.search(r"(?<!\\)\)[*+{]", pattern)
    open_repeats = re.findall(r"(?<!\\)(?<!\\s)[*+]|\{\d*,\d*\}", pattern)
    return bool(has_repeated_group) or len(open_repeats) > 4
