"""Finds secret values in text and masks them, also where a program has escaped or encoded them.

A span is the start and the end of a secret in a text.
"""

from __future__ import annotations

from binascii import b2a_base64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    Span = tuple[int, int]
    PatternMaker = Callable[[str], str]

MASK = "[secret]"
MIN_DISTINCTIVE_LENGTH = 8  # a shorter piece of a secret could be any word

_MIN_BASE64_LENGTH = 4
_LINE_BREAK = r"(?:\r?\n|\\n)?"  # base64 and hex come in wrapped lines
_BASE64_CHARACTER = r"(?:[A-Za-z0-9+/_-]|%2[BbFf])"
_BASE64_VARIANTS = {"+": r"(?:[-+]|%2[Bb])", "/": r"(?:[_/]|%2[Ff]|\\/)"}
_BACKSLASH_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_HTML_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "#x27"}
# A table for `bytes.translate`, which turns all but letters and digits into spaces.
_ONLY_ALPHANUMERIC = bytes([byte if bytes([byte]).isalnum() else 32 for byte in range(256)])


def mask(text: str, secrets: Iterable[str]) -> str:
    return replace_spans(text, secret_spans(text, secrets), MASK)


def replace_spans(text: str, spans: Iterable[Span], replacement: str) -> str:
    parts = []
    position = 0
    for start, end in merge_spans(spans):
        parts += [text[position:start], replacement]
        position = end
    return "".join([*parts, text[position:]])


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Sort the spans, and join those that overlap."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def secret_spans(text: str, secrets: Iterable[str]) -> Iterator[Span]:
    """Find each place where the text holds one of the secrets."""
    unwrapped = text.replace("\r", "").replace("\n", "").replace("%", "").replace("\\n", "").lower()
    for secret in secrets:
        for encoded, make_pattern in _encodings(secret):
            # Patterns are slow to compile, and `re` to import. No escape changes letters and
            # digits, so a pattern is tried only if the text holds the longest run of them.
            run = _longest_alphanumeric_run(encoded)
            if run.lower() in unwrapped or run in text:
                import re

                for found in re.finditer(make_pattern(encoded), text):
                    yield found.span()


def longest_spelling(secrets: Iterable[str]) -> int:
    """Return the most characters that one of the secrets can take up when it is escaped."""
    return 6 * max((len(_to_bytes(secret)) for secret in secrets), default=0)


def _to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _longest_alphanumeric_run(text: str) -> str:
    runs = _to_bytes(text).translate(_ONLY_ALPHANUMERIC).decode().split()
    return max(runs, key=len, default="")


def _encodings(secret: str) -> Iterator[tuple[str, PatternMaker]]:
    """Yield the secret as text, base64 and hex, each with the function that makes its pattern."""
    value = secret.strip()
    lines = [line.strip() for line in value.splitlines()]
    long_lines = [line for line in lines if len(line) >= MIN_DISTINCTIVE_LENGTH]
    for piece in dict.fromkeys([value, *long_lines]):
        yield piece, _text_pattern
    raw = _to_bytes(value)
    # Inside longer data, such as user:token, base64 meets a secret at any of three byte offsets.
    for offset, start in ((0, 0), (1, 2), (2, 3)):
        end, spare_bits = divmod((offset + len(raw)) * 8, 6)
        # These characters depend on the secret alone, and not on what stands around it.
        core = b2a_base64(bytes(offset) + raw).decode()[start:end]
        if len(core) >= _MIN_BASE64_LENGTH:
            yield core, _base64_pattern_maker(shares_first=offset > 0, shares_last=spare_bits > 0)
    if len(value) >= MIN_DISTINCTIVE_LENGTH:
        yield raw.hex(), _hex_pattern


def _text_pattern(text: str) -> str:
    return "".join(map(_character_pattern, text))


def _character_pattern(char: str) -> str:
    """Match one character, plain or escaped. Encoders differ in which characters they escape."""
    import re

    if char.isascii() and char.isalnum():
        return char
    utf8 = _to_bytes(char)
    utf16 = char.encode("utf-16-be", "surrogatepass").hex()
    entity = _HTML_ENTITIES.get(char, f"#x{ord(char):x}")
    escaped = [
        "".join(f"%(?:25)?{byte:02x}" for byte in utf8),  # in a URL, once or twice
        "".join(rf"\\x{byte:02x}" for byte in utf8),
        "".join(rf"\\u{utf16[start : start + 4]}" for start in range(0, len(utf16), 4)),
        rf"\\{re.escape(_BACKSLASH_ESCAPES.get(char, char))}",
        f"&(?:#{ord(char)}|{entity});",
    ]
    choices = [f"(?i:{'|'.join(escaped)})", re.escape(char)]
    if char == " ":
        choices.append(r"\+")
    return f"(?:{'|'.join(choices)})"


def _hex_pattern(digits: str) -> str:
    return "(?i)" + _LINE_BREAK.join(f"%?{byte:02x}" for byte in bytes.fromhex(digits))


def _base64_pattern_maker(*, shares_first: bool, shares_last: bool) -> PatternMaker:
    """The character before or after the secret's own may hold some of its bits, and is masked too."""

    def make_pattern(core: str) -> str:
        pattern = _LINE_BREAK.join(_BASE64_VARIANTS.get(char, char) for char in core)
        if shares_first:
            pattern = f"(?:{_BASE64_CHARACTER}{_LINE_BREAK})?{pattern}"
        if shares_last:
            pattern += f"(?:{_LINE_BREAK}{_BASE64_CHARACTER})?"
        return pattern

    return make_pattern
