"""Hiding secret values in text, in the spellings that programs commonly give them."""

from __future__ import annotations

import base64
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
        return char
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


def _spellings(secret: str) -> Iterator[tuple[str, str]]:
    """Each form of the secret, with a pattern for the ways in which it is written."""
    value = secret.strip()
    lines = [line.strip() for line in value.splitlines()]
    for piece in dict.fromkeys([value, *(line for line in lines if len(line) >= DISTINCTIVE)]):
        yield piece, "".join(map(_character, piece))
    raw = _bytes(value)
    for offset in range(3):  # inside longer data, such as user:token, base64 meets a secret at any of three offsets
        end, spare_bits = divmod((offset + len(raw)) * 8, 6)
        core = base64.b64encode(bytes(offset) + raw).decode()[(0, 2, 3)[offset] : end]
        if len(core) >= 4:
            # The characters at either end share bits with the secret's neighbours.
            before, after = f"(?:{_BASE64}{_BREAK})?" * bool(offset), f"(?:{_BREAK}{_BASE64})?" * bool(spare_bits)
            yield core, before + _BREAK.join(_BASE64_TWINS.get(char, char) for char in core) + after
    if len(value) >= DISTINCTIVE:
        yield raw.hex(), "(?i)" + _BREAK.join(f"%?{byte:02x}" for byte in raw)


def _spans(text: str, secrets: Iterable[str]) -> Iterator[tuple[int, int]]:
    unwrapped = re.sub(r"[\r\n%]|\\n", "", text).lower()
    for secret in secrets:
        for form, pattern in _spellings(secret):
            # A long key's patterns are slow to compile. No spelling changes letters and digits, so those go first.
            run = max(re.split(r"[^A-Za-z0-9]", form), key=len)
            if run in text or run.lower() in unwrapped:
                yield from (found.span() for found in re.finditer(pattern, text))


def longest_spelling(secrets: Iterable[str]) -> int:
    """How far from the end of text that was cut off a piece of a secret can reach."""
    return 6 * max((len(_bytes(secret)) for secret in secrets), default=0)


def mask(text: str, secrets: Iterable[str]) -> str:
    # All are sought before any is replaced: one secret may overlap another, or be a part of the mask.
    parts, done = [], 0
    for start, end in sorted(_spans(text, secrets)):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
