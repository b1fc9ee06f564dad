"""Reading text, and keeping other people's text from acting as markup or as terminal codes."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

from .refusal import Refusal

MAX_BYTES = 1_000_000
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def read_text(path: Path, fix: str = "Check the path.", limit: int = MAX_BYTES) -> str:
    """A file's text, or standard input's for `-`."""
    try:
        with open(sys.stdin.fileno() if path == Path("-") else path, "rb") as file:
            raw = file.read(limit + 1)
        if len(raw) > limit:
            raise Refusal(f"{path} is larger than {limit:,} bytes.", "Shorten it.")
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.", fix) from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not Unicode text.", "Save it as UTF-8.") from None


def printable(text: str) -> str:
    return _CONTROL.sub("", text).strip()


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def fenced(text: str) -> str:
    """A Markdown code block that nothing in the text can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.strip()}\n{fence}"


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def document(title: str, lead: str, sections: dict[str, str]) -> str:
    """A Markdown page. Empty sections are left out."""
    parts = [f"# {title}", lead, *(f"## {heading}\n\n{body}" for heading, body in sections.items() if body)]
    return "\n\n".join(part for part in parts if part) + "\n"
