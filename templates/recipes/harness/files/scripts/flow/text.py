"""Reads text files, and writes Markdown in which quoted text cannot act as markup or as terminal codes."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from .refusal import Refusal

MAX_BYTES = 1_000_000
_UNPRINTABLE = re.compile(
    r"""
    \x1b \[ [0-9;?]* [A-Za-z]        # a terminal's escape sequence, such as a colour
    | [\x00-\x08\x0b-\x1f\x7f-\x9f]  # a control character other than tab and line feed
    | [\ud800-\udfff]                # half of a surrogate pair, which cannot be encoded
    """,
    re.VERBOSE,
)


def read_text(path: Path, fix: str = "Check the path.", limit: int = MAX_BYTES) -> str:
    """Read a file, or standard input for `-`. `fix` is the advice to give if it cannot be read."""
    source = sys.stdin.fileno() if path == Path("-") else path
    try:
        with open(source, "rb") as file:
            raw = file.read(limit + 1)
        if len(raw) > limit:
            raise Refusal(f"{path} is larger than {limit:,} bytes.", "Shorten it.")
        text = raw.decode(json.detect_encoding(raw))  # UTF-8, or the UTF-16 that PowerShell writes
        return text.replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.", fix) from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not Unicode text.", "Save it as UTF-8.") from None


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text).strip()


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def fenced(text: str) -> str:
    """Return a Markdown code block that nothing in the text can end."""
    longest = max(re.findall("``+", text), key=len, default="``")
    fence = longest + "`"
    return f"{fence}\n{text.strip()}\n{fence}"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def document(title: str, lead: str, sections: dict[str, str]) -> str:
    """Return a Markdown page. Empty sections are left out."""
    paragraphs = [f"# {title}"]
    if lead:
        paragraphs.append(lead)
    for heading, body in sections.items():
        if body:
            paragraphs += [f"## {heading}", body]
    return "\n\n".join(paragraphs) + "\n"
