"""Regular expressions."""

import re
import unicodedata
import warnings
from typing import Annotated

from plugsmith.spec.base import Pattern, Problem, checked_by

# Habits from elsewhere that compile, and then miss what was meant.
_HABITS = {
    r"\[:\w+:\]": ("is grep's spelling", "Write [A-Za-z0-9], \\d or \\s."),
    r"(?<=\w)\\\|(?=\w)": ("is grep's spelling of |", "Write | for a choice, or [|] for the character."),
    r"^/[^/]+/[gims]{1,3}$|^/[^/]*[\\^$|][^/]*/$": (
        "is JavaScript's spelling",
        "Leave the slashes out, and start with (?i) to ignore letter case. For slashes that are meant, write [/].",
    ),
    r"(?<!\\)\\\\[sdw][+*{]|^\\\\b\w+\\\\b$|\w\\\\\.\w": (
        "has its backslash doubled",
        "Outside double quotes, one backslash is enough.",
    ),
}
# The same, sought once escapes and classes are set aside.
_DEAD_SYNTAX = {
    r"\$(?=[\w{])": ("$ is the end of a line, so no text can follow it", "For the character, write \\$."),
    r"(?<=\w)\^": ("^ is the start of a line, so no text can precede it", "For the character, write \\^."),
    r"\w\([\w'\" ]+\)(?![?*+{])": ("brackets only group", "For the characters, write \\( and \\)."),
    r"[*+?}]\+|\(\?>": ("it needs Python 3.11, and hooks may run on 3.9", "Do without ++, *+ and (?>...)."),
}


def read_regex(text: str) -> str:
    pattern = unicodedata.normalize("NFC", text).replace("\b", "\\b")  # in double quotes, YAML makes \b a backspace
    if re.search(r"[^\r\n]\n\Z", pattern):  # a block scalar ends with a newline
        pattern = pattern[:-1]
        if "\n" in pattern and not re.match(r"\(\?\w*x", pattern):
            fix = "Join alternatives with |, or write \\n where the text has a line break."
            raise Problem("the pattern has several lines, which could be alternatives or one text.", fix)
    _refuse_habits(pattern)
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, Warning) as error:
        fix = "Put a backslash before a character that is meant literally, and write .* for any text."
        raise Problem(f"{pattern:.80} is not a regular expression: {error}.", fix) from None
    return pattern


def _refuse_habits(pattern: str) -> None:
    for habit, (what, fix) in _HABITS.items():
        if found := re.search(habit, pattern):
            raise Problem(f"{found[0]:.80} {what}, and would match other text.", fix)
    syntax = re.sub(r"\[\^?\]?[^\[\]]*\]", "#", re.sub(r"\\.", "#", pattern))
    for dead, (what, fix) in _DEAD_SYNTAX.items():
        if re.search(dead, syntax):
            raise Problem(f"{pattern:.80} would not match what it says: {what}.", fix)


def example_text(pattern: str) -> str | None:
    """A text that the pattern matches, where it is little more than that text."""
    first = re.sub(r"^\(\?[aims]+\)", "", pattern).split("|")[0]
    first = re.sub(r"\\s[+*]?", " ", re.sub(r"^\^(?:\\s\*)?|(?<!\\)\$$|\\b", "", first))
    if re.search(r"[\\[(*+?{^$]", re.sub(r"\\\W", "", first)) or not first.strip():
        return None
    return re.sub(r"\\(\W)", r"\1", first)


Regex = Annotated[Pattern, checked_by(read_regex)]
