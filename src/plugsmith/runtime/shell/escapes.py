"""Backslash escapes, as in `$'…'`, `echo -e` and `printf`."""

from __future__ import annotations

_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?"))
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces, at = [], 0
    while (found := text.find("\\", at)) >= 0:
        pieces.append(text[at:found])
        letter = text[found + 1 : found + 2]
        at = found + 2
        if digits := _leading(text[found + 1 : found + 4], "01234567"):
            pieces.append(chr(int(digits, 8)))
            at += len(digits) - 1
        elif digits := _leading(text[at : at + _HEX_DIGITS.get(letter, 0)], "0123456789abcdefABCDEF"):
            pieces.append(chr(min(int(digits, 16), 0x10FFFF)))
            at += len(digits)
        else:
            pieces.append(_LETTERS.get(letter, "\\" + letter))
    return "".join(pieces) + text[at:]


def _leading(text: str, characters: str) -> str:
    return text[: len(text) - len(text.lstrip(characters))]
