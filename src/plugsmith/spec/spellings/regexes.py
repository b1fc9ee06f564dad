"""Reads a regular expression, and refuses habits from grep, JavaScript and JSON that break it."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Annotated

from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.regex_samples import sample_text

_PIPED_TO = "sh|bash|zsh|sudo|python3?|node|perl|iex|tee|xargs|base64|nc"
# Spellings that compile, and then miss what was meant. Each has what is wrong, and the fix.
_HABITS = {
    r"\[:\w+:\]": ("is grep's spelling", "Write [A-Za-z0-9], \\d or \\s."),
    rf"(?<=\w)\\\|(?=\w)(?!(?:{_PIPED_TO})\b)": (
        "is grep's spelling of |",
        "Write | for a choice, or [|] for the character.",
    ),
    r"^/[^/]+/[gims]{1,3}$|^/[^/]*[\\^$|][^/]*/$": (
        "is JavaScript's spelling",
        "Leave the slashes out, and start with (?i) to ignore letter case. For slashes that are meant, write [/].",
    ),
    r"(?<!\\)\\\\[sdw][+*{]|^\\\\b\w+\\\\b$": (
        "has its backslash doubled",
        "Outside double quotes, one backslash is enough. For a backslash that is meant, write [\\\\].",
    ),
}
# More of those, which are sought only outside escapes and classes.
_DEAD_SYNTAX = {
    r"\$(?=[\w{])": (
        "$ is the end of a line, so no text can follow it",
        "For the character, write \\$.",
    ),
    r"(?<=\w)\^": (
        "^ is the start of a line, so no text can precede it",
        "For the character, write \\^.",
    ),
    r"[*+?}]\+|\(\?>": (
        "it needs Python 3.11, and hooks may run on 3.9",
        "Do without ++, *+ and (?>...).",
    ),
}
# Syntax that may as well be meant as plain text. The last line only passes over escapes and classes.
_TWO_READINGS = re.compile(
    r"""(?P<doubled>(?<=\w)\\\\\.(?=\w))                     # os\\.system
      | (?P<space>(?<=\w\w)\xa0(?=[\w-]))                      # a no-break space, as pasted from the web
      | (?P<text>
            (?<=[\w)])[ ][*+?][ ]                              # SELECT * FROM
          | (?<=[\w\]])\[(?:"\w+"|'\w+'|\d)\](?![?*+{])        # environ["KEY"]
          | (?<=\w)\([\w'"\ ]+\)(?![\w?*+{])                   # eval(input)
        )
      | \\. | \[\^?\]?(?:\\.|[^\]])*\]""",
    re.VERBOSE,
)
_BETWEEN_SLASHES = re.compile(r"/([^/]+)/")
_FOLDER = re.compile(r"/\.?[A-Z]?[a-z0-9_-]+/")


def read_regex(text: str) -> str:
    """The pattern for a search in text. Where a spelling can be read in two ways, it finds both."""
    pattern = checked_regex(text)
    both = _TWO_READINGS.sub(_as_either, _without_slashes(pattern))
    try:
        _compile(both)
    except Problem:  # such as a look-behind, which takes no choice
        return pattern
    return both


def regex_remarks(text: str) -> Iterator[str]:
    if _FOLDER.fullmatch(text):
        yield f"{text} is sought with its slashes. For the word alone, write {text[1:-1]}"


def _without_slashes(pattern: str) -> str:
    """`/TODO/` is JavaScript's spelling, and `/tmp/` is a folder."""
    found = _BETWEEN_SLASHES.fullmatch(pattern)
    return found[1] if found and not _FOLDER.fullmatch(pattern) else pattern


def _as_text(found: re.Match[str]) -> str:
    if found["space"]:
        return " "
    if found["text"]:
        return re.sub(r"[][()*+?]", r"\\\g<0>", found[0])
    return found[0]


def _as_either(found: re.Match[str]) -> str:
    other = r"\." if found["doubled"] else _as_text(found)
    return found[0] if other == found[0] else f"(?:{found[0]}|{other})"


def checked_regex(text: str) -> str:
    """The pattern as it was meant, or a `Problem` if it is invalid or would miss its text."""
    pattern = unicodedata.normalize("NFC", text)
    pattern = pattern.replace("\b", "\\b")  # in double quotes, YAML turns \b into a backspace
    if re.search(r"[^\r\n]\n\Z", pattern):  # a block scalar ends with a newline
        pattern = pattern[:-1]
        if "\n" in pattern and not re.match(r"\(\?\w*x", pattern):
            fix = "Join alternatives with |, or write \\n where the text has a line break."
            raise Problem(
                "the pattern has several lines, which could be alternatives or one text.",
                fix,
            )
    _refuse_habits(pattern)
    _compile(pattern)
    return pattern


def _compile(pattern: str) -> None:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, Warning) as error:
        fix = "Put a backslash before a character that is meant literally, and write .* for any text."
        raise Problem(f"{pattern:.80} is not a regular expression: {error}.", fix) from None


def _refuse_habits(pattern: str) -> None:
    for habit, (what, fix) in _HABITS.items():
        found = re.search(habit, pattern)
        if found:
            raise Problem(f"{found[0]:.80} {what}, and would match other text.", fix)
    without_escapes = re.sub(r"\\.", "#", pattern)
    syntax = re.sub(r"\[\^?\]?[^\[\]]*\]", "#", without_escapes)
    for dead, (what, fix) in _DEAD_SYNTAX.items():
        if re.search(dead, syntax):
            raise Problem(f"{pattern:.80} would not match what it says: {what}.", fix)


def example_text(text: str) -> str | None:
    """A text that the written pattern matches, if we can think of one."""
    pattern = checked_regex(text)
    if read_regex(text) != pattern:
        # Of two readings, the plain text makes the better example: `eval(input)`, not `evalinput`.
        pattern = _TWO_READINGS.sub(_as_text, _without_slashes(pattern))
    return sample_text(pattern)


Regex = Annotated[Pattern, checked_by(read_regex)]
