"""Hiding secret values in text, in the spellings that programs commonly give them."""

from __future__ import annotations

from binascii import b2a_base64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

MASK = "[secret]"
DISTINCTIVE = 8  # a shorter piece of a secret could be any word

_BREAK = r"(?:\r?\n|\\n)?"  # base64 and hex come in wrapped lines
_BASE64 = r"(?:[A-Za-z0-9+/_-]|%2[BbFf])"
_BASE64_TWINS = {"+": r"(?:[-+]|%2[Bb])", "/": r"(?:[_/]|%2[Ff]|\\/)"}
_ONLY_ALPHANUMERIC = bytes([byte if bytes([byte]).isalnum() else 32 for byte in range(256)])
_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "#x27"}


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _character_pattern(char: str) -> str:
    """A pattern for one character, plain or escaped. Encoders differ in which characters they escape."""
    import re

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


def secret_spans(text: str, secrets: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each place where the text holds one of the secrets."""
    unwrapped = text.replace("\r", "").replace("\n", "").replace("%", "").replace("\\n", "").lower()
    for secret in secrets:
        for form, pattern_for in _forms(secret):
            # Patterns are slow to compile, and `re` to import. No spelling changes letters and digits,
            # so a pattern is tried only if the text holds the longest run of them.
            run = max(_bytes(form).translate(_ONLY_ALPHANUMERIC).decode().split(), key=len, default="")
            if run.lower() in unwrapped or run in text:
                import re

                yield from (found.span() for found in re.finditer(pattern_for(form), text))


def _forms(secret: str) -> Iterator[tuple[str, Callable[[str], str]]]:
    """The secret as text, base64 and hex, each with the maker of a pattern for the ways in which it is written."""
    value = secret.strip()
    lines = [line.strip() for line in value.splitlines()]
    long_lines = [line for line in lines if len(line) >= DISTINCTIVE]
    for piece in dict.fromkeys([value, *long_lines]):
        yield piece, _text_pattern
    raw = _bytes(value)
    # Inside longer data, such as user:token, base64 meets a secret at any of three byte offsets.
    for offset, start in ((0, 0), (1, 2), (2, 3)):
        end, spare_bits = divmod((offset + len(raw)) * 8, 6)
        core = b2a_base64(bytes(offset) + raw).decode()[start:end]  # the characters that depend on the secret alone
        if len(core) >= 4:
            yield core, _base64_pattern_maker(shares_first=bool(offset), shares_last=bool(spare_bits))
    if len(value) >= DISTINCTIVE:
        yield raw.hex(), _hex_pattern


def _text_pattern(text: str) -> str:
    return "".join(map(_character_pattern, text))


def _hex_pattern(digits: str) -> str:
    return "(?i)" + _BREAK.join(f"%?{byte:02x}" for byte in bytes.fromhex(digits))


def _base64_pattern_maker(*, shares_first: bool, shares_last: bool) -> Callable[[str], str]:
    """The characters at either end may share bits with the secret's neighbours."""
    before = f"(?:{_BASE64}{_BREAK})?" if shares_first else ""
    after = f"(?:{_BREAK}{_BASE64})?" if shares_last else ""
    return lambda core: before + _BREAK.join(_BASE64_TWINS.get(char, char) for char in core) + after


def longest_spelling(secrets: Iterable[str]) -> int:
    """How many characters a secret can take up when escaped, and so how far back from a cut it can start."""
    return 6 * max((len(_bytes(secret)) for secret in secrets), default=0)


def mask(text: str, secrets: Iterable[str]) -> str:
    return covered(text, secret_spans(text, secrets), MASK)


def covered(text: str, spans: Iterable[tuple[int, int]], cover: str) -> str:
    # All are sought before any is replaced: one secret may overlap another, or be a part of the mask.
    parts = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], cover]
        done = max(done, end)
    return "".join([*parts, text[done:]])
