"""Finds the text that a shell call writes to files, for guards on content."""

from __future__ import annotations

from ..shell.access import WRITE
from ..shell.scope import REMOTE_ROOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..shell.access import Access
    from ..shell.walk import Script

_WRITE_THEIR_ARGUMENTS = ("sed", "gsed", "perl", "awk", "jq", "yq", "printf", "python", "node")
_STREAM_EDITORS = ("sed", "gsed", "perl")

# A field of a sed script: the text up to the delimiter, which the first group has captured.
_FIELD = r"(?:\\.|(?!\1)[^\\\n]){0,1000}"
_SUBSTITUTION = rf"s([/|#,@]){_FIELD}\1({_FIELD})\1"  # s/old/new/, where group 2 is `new`
_DELETION = r"/(?:\\.|[^/\\\n]){1,1000}/d"  # /old/d
_START_OF_COMMAND = r"(?:^|(?<=[;\n])) ?"


def written_by_shell(script: Script, accesses: list[Access]) -> Iterator[str]:
    for path, text in script.files.items():
        if not path.startswith(("/dev/", REMOTE_ROOT)):
            yield text
    writers = dict.fromkeys(access.command for access in accesses if access.mode == WRITE)
    for command in filter(None, writers):
        yield command.stdin or ""
        if command.program in _STREAM_EDITORS:
            yield from map(_without_searched_text, command.args)
        elif command.program.startswith(_WRITE_THEIR_ARGUMENTS):
            yield from command.args


def _without_searched_text(script: str) -> str:
    """Drop `old` from `s/old/new/` and `/old/d`, so that a guarded text can still be removed."""
    import re

    return re.sub(f"{_START_OF_COMMAND}(?:{_SUBSTITUTION}|{_DELETION})", r"\n\2\n", script)
