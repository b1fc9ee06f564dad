"""Tells whether a command that gets hold of a secret file would show any of its lines."""

from __future__ import annotations

from .names import text_of
from .pipes import shown_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from ...shell.search import Search
    from ..event import Event


class SecretFile:
    """A secret file that a command has come across. It is read at most once."""

    def __init__(self, path: str, printed_name: str) -> None:
        self.path = path
        self.printed_name = printed_name  # its path as the command would print it
        self._text: str | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = text_of(self.path)
        return self._text

    @property
    def lines(self) -> list[str]:
        return self.text.splitlines()


def is_printed(
    file: SecretFile,
    search: Search | None,
    command: Command | None,
    event: Event,
) -> bool:
    """Whether the model would see a line of the file.

    Without a `search`, the command prints the whole file. Without a `command`, the search is a call
    of the Grep tool.
    """
    lines = [line for line in file.lines if line.strip()]
    if search:
        lines = search.printed(lines) or []  # if the pattern is not known, masking must do
        if search.only_matching:
            lines = [part for part in lines if not is_only_a_name(part)]
        lines = [f"{file.printed_name}:{line}" for line in lines]
    if command and lines:
        lines = shown_lines(command, lines, event)
    return bool(lines)


def is_only_a_name(text: str) -> bool:
    """Whether a piece of a dotenv file is like `API_KEY=`, with none of the value."""
    name = text.removeprefix("export ").removesuffix("=")
    return name.isupper() and name.isidentifier()
