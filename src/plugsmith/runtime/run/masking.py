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


def _character_pattern(char: str) -> str:
    """A pattern for one character, plain or escaped. Encoders differ in which characters they escape."""
    if char.isascii() and char.isalnum():
        return char
    utf16 = char.encode("utf-16-be", "surrogatepass").hex()
    entity = _ENTITIES.get(char, f"#x{ord(char):x}")
    escaped = [
        "".join(f"%(?:25)?{byte:02x}" for byte in _bytes(char)),  # in a URL, once or twice
        "".join(rf"\\x{byte:02x}" for byte in _bytes(char)),
        "".join(rf"\\u{utf16[at : at + 4]}" for at in range(0, len(utf16), 4)),
        rf"\\{re.escape(_ESCAPES.get(char, char))}",
        f"&(?:#{ord(char)}|{entity});",
    ]
    choices = [f"(?i:{'|'.join(escaped)})", re.escape(char)]
    if char == " ":
        choices.append(r"\+")
    return f"(?:{'|'.join(choices)})"


def _spellings(secret: str) -> Iterator[tuple[str, str]]:
    """Each form of the secret (text, base64, hex), with a pattern for the ways in which it is written."""
    value = secret.strip()
    lines = [line.strip() for line in value.splitlines()]
    long_lines = [line for line in lines if len(line) >= DISTINCTIVE]
    for piece in dict.fromkeys([value, *long_lines]):
        yield piece, "".join(map(_character_pattern, piece))
    raw = _bytes(value)
    yield from _base64_spellings(raw)
    if len(value) >= DISTINCTIVE:
        yield raw.hex(), "(?i)" + _BREAK.join(f"%?{byte:02x}" for byte in raw)


def _base64_spellings(raw: bytes) -> Iterator[tuple[str, str]]:
    """Inside longer data, such as user:token, base64 meets a secret at any of three byte offsets."""
    for offset, start in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        end, spare_bits = divmod((offset + len(raw)) * 8, 6)
        core = encoded[start:end]  # the characters that depend on the secret alone
        if len(core) < 4:
            continue
        pattern = _BREAK.join(_BASE64_TWINS.get(char, char) for char in core)
        # The characters at either end share bits with the secret's neighbours.
        if offset:
            pattern = f"(?:{_BASE64}{_BREAK})?{pattern}"
        if spare_bits:
            pattern = f"{pattern}(?:{_BREAK}{_BASE64})?"
        yield core, pattern


def _spans(text: str, secrets: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each place where the text holds one of the secrets."""
    unwrapped = re.sub(r"[\r\n%]|\\n", "", text).lower()
    for secret in secrets:
        for form, pattern in _spellings(secret):
            # A long key's patterns are slow to compile. No spelling changes letters and digits,
            # so a pattern is tried only if the text holds the longest run of them.
            run = max(re.split(r"[^A-Za-z0-9]", form), key=len)
            if run in text or run.lower() in unwrapped:
                yield from (found.span() for found in re.finditer(pattern, text))


def longest_spelling(secrets: Iterable[str]) -> int:
    """How many characters a secret can take up when escaped, and so how far back from a cut it can start."""
    return 6 * max((len(_bytes(secret)) for secret in secrets), default=0)


def mask(text: str, secrets: Iterable[str]) -> str:
    # All are sought before any is replaced: one secret may overlap another, or be a part of the mask.
    parts = []
    done = 0
    for start, end in sorted(_spans(text, secrets)):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
