"""JSON to and from the host.

Importing `json` takes longer than starting Python, so CPython's private `_json` is tried first. Where that is missing
or has changed, `json` takes over.
"""

from __future__ import annotations

from ..errors import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAX_INPUT = 64 * 2**20
_ENCODED_FIELDS = ("base64", "data")  # of an image or a PDF


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def dumps(value: object) -> str:
    """One line of ASCII, which no locale can garble."""
    if isinstance(value, dict):
        entries = [f"{dumps(key)}: {dumps(item)}" for key, item in value.items()]
        return "{" + ", ".join(entries) + "}"
    try:
        from _json import encode_basestring_ascii

        return encode_basestring_ascii(value)  # type: ignore[arg-type]
    except Exception:  # also for a value that is no text
        import json

        return json.dumps(value)


def input_line(payload: dict[str, Any]) -> str:
    """A hook's input spelt as Claude Code spells it, because shell scripts search the text and read it as a line."""
    import json

    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def read_payload() -> dict[str, Any]:
    """The JSON object on standard input."""
    raw = bytearray()
    with open(0, "rb", closefd=False) as stdin:
        while len(raw) <= MAX_INPUT and (chunk := stdin.read(2**16)):
            raw += chunk
    if len(raw) > MAX_INPUT:
        raise Failure(f"its input is larger than {MAX_INPUT // 2**20} MB. Work in smaller parts")
    try:
        text = raw.decode().lstrip("\ufeff \t\r\n")
        del raw  # a large call is held once, not twice
        payload, end = _decode(text)
    except (ValueError, RecursionError):
        raise Failure("its input is not JSON") from None
    if text[end:].strip() or not isinstance(payload, dict):
        raise Failure("its input is not one JSON object")
    return payload


def _decode(text: str) -> tuple[Any, int]:
    """The value at the start of the text, and where it ends."""
    try:
        from _json import make_scanner

        return make_scanner(_ScannerSettings)(text, 0)  # type: ignore[arg-type]
    except Exception:
        import json

        return json.JSONDecoder().raw_decode(text)


def texts_in(value: object) -> Iterator[str]:
    """Every text in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, dict):
        yield from texts_in([item for key, item in value.items() if not _is_encoded(key, item)])


def with_texts_changed(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [with_texts_changed(item, change) for item in value]
    if isinstance(value, dict):
        return {
            key: item if _is_encoded(key, item) else with_texts_changed(item, change) for key, item in value.items()
        }
    return change(value) if isinstance(value, str) else value


def _is_encoded(key: str, value: object) -> bool:
    return key in _ENCODED_FIELDS and isinstance(value, str) and value.startswith(("iVBOR", "/9j/", "JVBER", "UklGR"))
