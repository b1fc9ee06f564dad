"""Prints to the terminal.

Text from a user's files must pass through `plain`, `paint` or `wrap`, which escape the characters
that could steer a terminal.
"""

import os
import re
import shutil
import textwrap
from pathlib import Path
from unicodedata import east_asian_width

import typer

from plugsmith.errors import UserError

_CONTROL = re.compile(
    r"""[\x00-\x08\x0b-\x1f\x7f-\x9f]     # control characters, except tab and newline
      | [\u202a-\u202e\u2066-\u2069]      # marks that reverse the direction of text
      | [\ud800-\udfff]                   # stand-ins for bytes that are not UTF-8
    """,
    re.VERBOSE,
)


def plain(text: object) -> str:
    """Escape control characters, so that ESC is printed as `\\x1b`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def width_of(text: str) -> int:
    """Count the terminal's columns that the text takes. A Korean letter takes two."""
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def paint(text: object, color: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Escape and style the text. `say` drops the style again if the output is no terminal."""
    if os.environ.get("NO_COLOR"):
        return plain(text)
    return typer.style(plain(text), fg=color, bold=bold or None, dim=dim or None)


def say(line: str = "", *, err: bool = False) -> None:
    """Print a line built from `plain`, `paint` and `wrap`."""
    typer.echo(line, err=err)


def wrap(text: object, indent: str = "", first: str | None = None) -> str:
    """Escape the text and fold it to the terminal. No word is split, so that paths can be copied."""
    return textwrap.fill(
        plain(text),
        min(shutil.get_terminal_size().columns, 100),
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def wrap_lines(text: str) -> str:
    """Wrap each line by itself, so that a command on a line of its own stays there."""
    return "\n".join(wrap(line) for line in text.splitlines())


def show_error(error: UserError) -> None:
    message = f"{error.where}: {error.what}" if error.where else error.what
    # The label is painted after wrapping, because its color codes would count as width.
    folded = wrap(message, "  ", first="error: ").removeprefix("error:")
    say(paint("error:", "red", bold=True) + folded, err=True)
    if error.detail:
        say(textwrap.indent(plain(error.detail.rstrip()), "    "), err=True)
    if error.fix:
        say(wrap(error.fix, "       ", first="  fix: "), err=True)


def relative_name(path: Path, start: Path) -> str:
    """Spell the way from `start` to the path, with forward slashes on every system."""
    return Path(os.path.relpath(path, start)).as_posix()
