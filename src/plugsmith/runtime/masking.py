"""Hiding secret values in text, in the spellings that programs commonly give them."""

from __future__ import annotations

import base64
import functools
import re
from collections.abc import Iterable, Iterator

MASK = "[secret]"
DISTINCTIVE = 8  # a shorter piece of a secret could be any word

_BREAK = r"(?:\r?\n|\\n)?"  # base64 and hex come in wrapped lines
_BASE64 = r"(?:[A-Za-z0-9+/_-]|%2[BbFf])"
_BASE64_TWINS = {"+": r"(?:[-+]|%2[Bb])", "/": r"(?:[_/]|%2[Ff]|\\/)"}
_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "#x27"}


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _character(char: str) -> str:
    """Encoders differ in what they escape, so each character may come in any of its spellings."""
    if char.isascii() and char.isalnum():
        return f"(?:{char}|%(?i:{ord(char):x}))"
    units = char.encode("utf-16-be", "surrogatepass").hex()
    encoded = [
        "".join(f"%(?:25)?{byte:02x}" for byte in _bytes(char)),
        "".join(rf"\\x{byte:02x}" for byte in _bytes(char)),
        "".join(rf"\\u{units[at : at + 4]}" for at in range(0, len(units), 4)),
        rf"\\{re.escape(_ESCAPES.get(char, char))}",
        f"&(?:#{ord(char)}|{_ENTITIES.get(char, f'#x{ord(char):x}')});",
    ]
    plus = r"|\+" if char == " " else ""
    return f"(?:(?i:{'|'.join(encoded)})|{re.escape(char)}{plus})"


def _base64(raw: bytes) -> Iterator[str]:
    """Inside longer data, such as user:token, a secret starts at any of three offsets."""
    for offset in range(3):
        text = base64.b64encode(bytes(offset) + raw).decode()
        start, (end, spare_bits) = (0, 2, 3)[offset], divmod((offset + len(raw)) * 8, 6)
        if end - start >= 4:
            # The characters at either end share bits with the secret's neighbours.
            before, after = f"(?:{_BASE64}{_BREAK})?" * bool(offset), f"(?:{_BREAK}{_BASE64})?" * bool(spare_bits)
            yield before + _BREAK.join(_BASE64_TWINS.get(char, char) for char in text[start:end]) + after


@functools.cache
def _patterns(secret: str) -> list[re.Pattern[str]]:
    value = secret.strip()
    lines = [line.strip() for line in value.splitlines()]
    pieces = dict.fromkeys([value, *(line for line in lines if len(line) >= DISTINCTIVE)])
    spellings = ["".join(map(_character, piece)) for piece in pieces]
    spellings += _base64(_bytes(value))
    if len(value) >= DISTINCTIVE:
        spellings.append(f"(?i:{_BREAK.join(_bytes(value).hex())})")
    return [re.compile(spelling) for spelling in spellings]


def longest_spelling(secrets: Iterable[str]) -> int:
    """How far from the end of text that was cut off a piece of a secret can reach."""
    return 6 * max((len(_bytes(secret)) for secret in secrets), default=0)


def mask(text: str, secrets: Iterable[str]) -> str:
    # All are sought before any is replaced: one secret may overlap another, or be a part of the mask.
    spans = sorted(found.span() for secret in secrets for each in _patterns(secret) for found in each.finditer(text))
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
