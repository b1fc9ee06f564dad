"""Decodes backslash escapes, as `$'…'`, `echo -e` and `printf` do."""

from __future__ import annotations

_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?"))
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces: list[str] = []
    at = 0
    while True:
        backslash = text.find("\\", at)
        if backslash < 0:
            return "".join(pieces) + text[at:]
        pieces.append(text[at:backslash])
        char, at = _read_escape(text, backslash + 1)
        pieces.append(char)


def _read_escape(text: str, start: int) -> tuple[str, int]:
    """Decode the escape whose backslash is just before `start`.

    Returns its text and where it ends.
    """
    octal = _leading(text[start : start + 3], "01234567")
    if octal:
        return chr(int(octal, 8)), start + len(octal)
    end = start + 1
    letter = text[start:end]
    most_digits = _HEX_DIGITS.get(letter, 0)
    digits = _leading(text[end : end + most_digits], "0123456789abcdefABCDEF")
    if digits:
        return chr(min(int(digits, 16), 0x10FFFF)), end + len(digits)
    return _LETTERS.get(letter, "\\" + letter), end


def _leading(text: str, characters: str) -> str:
    return text[: len(text) - len(text.lstrip(characters))]
