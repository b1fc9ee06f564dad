"""What the readers of all patterns share: cleaning pasted text, splitting lists, expanding braces."""

import re
import unicodedata

from plugsmith.runtime.shell.braces import expand_braces
from plugsmith.runtime.shell.limits import TooLarge
from plugsmith.spec.base import Problem

MAX_ALTERNATIVES = 1000

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\u200e\u200f]")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_ODD_HYPHENS = re.compile("[\u2010\u2011]")
_MARKDOWN_CODE = re.compile(r"(?P<ticks>`+)(?:\w*\n)?(?P<code>[^`]+)(?P=ticks)")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def as_typed(text: str) -> str:
    """The text without what a chat window or a word processor adds."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    text = _ODD_HYPHENS.sub("-", _ODD_SPACES.sub(" ", text)).strip()
    markdown = _MARKDOWN_CODE.fullmatch(text)
    return markdown["code"].strip() if markdown else text


def split_at(separators: str, text: str) -> list[str]:
    """Split at each of these characters, except inside brackets or after a backslash."""
    pieces: list[list[str]] = [[]]
    open_brackets: list[str] = []  # for each, the character that closes it
    for token in re.findall(r"\\[^][{}()]|.", text, re.DOTALL):
        if token in _CLOSERS:
            open_brackets.append(_CLOSERS[token])
        elif open_brackets and token == open_brackets[-1]:
            open_brackets.pop()
        if token in separators and not open_brackets:
            pieces.append([])
        else:
            pieces[-1].append(token)
    texts = ["".join(piece).strip() for piece in pieces]
    return [text for text in texts if text]


def alternatives(text: str) -> list[str]:
    """Expand braces as a shell does: `x{a, b}` gives `xa` and `xb`."""
    if text.count("{") != text.count("}"):
        raise Problem(
            f"a brace in {text:.80} is not closed.",
            "Write {one,other}, and put the value in quotes.",
        )
    text = re.sub(r"\{[^{}]*\}", lambda group: re.sub(r" *, *", ",", group[0]), text)
    try:
        found = expand_braces(text)
    except TooLarge:
        found = []
    if not 0 < len(found) <= MAX_ALTERNATIVES:
        raise Problem(
            f"{text:.80} stands for over {MAX_ALTERNATIVES:,} patterns.",
            "Use * in place of some braces.",
        )
    if not any(choice.strip() for choice in found):
        raise Problem(
            f"{text:.80} stands for nothing.",
            "Write the choices between the braces, as in {one,other}.",
        )
    return [choice for choice in found if choice.strip()]


def groups_as_braces(regex: str) -> str:
    """`(a|b)` gives `{a,b}`."""
    return regex.translate(str.maketrans("(|)", "{,}"))
