"""Reads and writes the JSON that a hook exchanges with its agent.

Importing `json` takes longer than starting Python, so CPython's private `_json` is tried first.
Where that is missing or has changed, `json` takes over.
"""

from __future__ import annotations

from ..errors import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAX_INPUT = 64 * 2**20

_BINARY_FIELDS = ("base64", "data")
_BINARY_STARTS = ("iVBOR", "/9j/", "JVBER", "UklGR")  # of PNG, JPEG, PDF and WebP in base64


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def dumps(value: object) -> str:
    """Write JSON as one line of ASCII, which no locale can garble."""
    if isinstance(value, dict):
        entries = [f"{dumps(key)}: {dumps(item)}" for key, item in value.items()]
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if value is None:
        return "null"
    if isinstance(value, (bool, int, float)):
        return repr(value).lower()
    try:
        from _json import encode_basestring_ascii

        return encode_basestring_ascii(value)  # type: ignore[arg-type]
    except Exception:
        import json

        return json.dumps(value)


def decode_start(text: str) -> tuple[Any, int]:
    """Return the JSON value at the start of the text, and the position at which it ends."""
    try:
        from _json import make_scanner

        return make_scanner(_ScannerSettings)(text, 0)  # type: ignore[arg-type]
    except Exception:
        import json

        return json.JSONDecoder().raw_decode(text)


def input_line(payload: dict[str, Any]) -> str:
    """Spell a hook's input exactly as Claude Code does, because shell scripts search it as text."""
    import json

    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def read_payload() -> dict[str, Any]:
    """Read the JSON object on standard input."""
    try:
        text = _read_stdin().decode().lstrip("\ufeff \t\r\n")
        payload, end = decode_start(text)
    except (ValueError, RecursionError):
        raise Failure("its input is not JSON") from None
    if text[end:].strip() or not isinstance(payload, dict):
        raise Failure("its input is not one JSON object")
    return payload


def _read_stdin() -> bytearray:
    content = bytearray()
    with open(0, "rb", closefd=False) as stdin:
        while len(content) <= MAX_INPUT:
            chunk = stdin.read(2**16)
            if not chunk:
                return content
            content += chunk
    raise Failure(f"its input is larger than {MAX_INPUT // 2**20} MB. Work in smaller parts")


def texts_in(value: object) -> Iterator[str]:
    """Yield every string in a JSON value, except keys and the content of images and PDFs."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not _is_binary(key, item):
                yield from texts_in(item)


def map_texts(value: object, change: Callable[[str], str]) -> object:
    """Copy a JSON value, with `change` applied to each string that `texts_in` would yield."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    changed = dict(value)
    for key, item in value.items():
        if not _is_binary(key, item):
            changed[key] = map_texts(item, change)
    return changed


def _is_binary(key: str, value: object) -> bool:
    return key in _BINARY_FIELDS and isinstance(value, str) and value.startswith(_BINARY_STARTS)
