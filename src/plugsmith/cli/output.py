"""Printing. Users' text passes through `plain`, so it can never steer the terminal."""

import os
import re
import shutil
import textwrap
from unicodedata import east_asian_width

import typer

from plugsmith.errors import UserError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """The text with its control characters spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def width_of(text: str) -> int:
    """How wide the text is on a terminal, where a Korean letter takes two columns."""
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def paint(text: object, color: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Safe text in a style; `say` drops the style again when the output is no terminal."""
    if os.environ.get("NO_COLOR"):
        return plain(text)
    return typer.style(plain(text), fg=color, bold=bold or None, dim=dim or None)


def say(line: str = "", *, err: bool = False) -> None:
    """Print a line built from `plain`, `paint` and `wrap`."""
    typer.echo(line, err=err)


def wrap(text: object, indent: str = "", first: str | None = None) -> str:
    """Safe prose folded to the terminal. Words stay whole, so that paths and commands can be copied."""
    return textwrap.fill(
        plain(text),
        min(shutil.get_terminal_size().columns, 100),
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def show_error(error: UserError) -> None:
    message = wrap(f"{error.where}: {error.what}" if error.where else error.what, "  ", first="error: ")
    say(paint("error:", "red", bold=True) + message.removeprefix("error:"), err=True)
    if error.detail:
        say(textwrap.indent(plain(error.detail.rstrip()), "    "), err=True)
    if error.fix:
        say(wrap(error.fix, "       ", first="  fix: "), err=True)
