"""What all patterns have in common: pasted text, lists in one value, and braces."""

import re
import unicodedata

from plugsmith.runtime.shell.braces import expand_braces
from plugsmith.runtime.shell.limits import TooLarge
from plugsmith.spec.base import Problem

MAX_ALTERNATIVES = 1000

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\u200e\u200f]")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_ODD_HYPHENS = re.compile("[\u2010\u2011]")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def as_typed(text: str) -> str:
    """The text without what a chat window or a word processor adds."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    text = _ODD_HYPHENS.sub("-", _ODD_SPACES.sub(" ", text)).strip()
    code_span = re.fullmatch(r"(`+)(?:\w*\n)?([^`]+)\1", text)
    return code_span[2].strip() if code_span else text


def split_at(separators: str, text: str) -> list[str]:
    """The pieces between these characters. One in brackets or after a backslash separates nothing."""
    pieces: list[list[str]] = [[]]
    awaited: list[str] = []
    for token in re.findall(r"\\[^][{}()]|.", text, re.DOTALL):
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif awaited and token == awaited[-1]:
            awaited.pop()
        if token in separators and not awaited:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return list(filter(None, ("".join(piece).strip() for piece in pieces)))


def alternatives(text: str) -> list[str]:
    """`a` and `b` for `{a,b}`, also with a space after the comma."""
    if text.count("{") != text.count("}"):
        raise Problem(f"a brace in {text:.80} is not closed.", "Write {one,other}, and put the value in quotes.")
    text = re.sub(r"\{[^{}]*\}", lambda group: re.sub(r" *, *", ",", group[0]), text)
    try:
        found = expand_braces(text)
    except TooLarge:
        found = []
    if not 0 < len(found) <= MAX_ALTERNATIVES:
        raise Problem(f"{text:.80} stands for over {MAX_ALTERNATIVES:,} patterns.", "Use * in place of some braces.")
    if not any(choice.strip() for choice in found):
        raise Problem(f"{text:.80} stands for nothing.", "Write the choices between the braces, as in {one,other}.")
    return [choice for choice in found if choice.strip()]
