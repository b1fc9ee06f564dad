"""The text that a shell call writes to files."""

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


def written_by_shell(script: Script, accesses: list[Access]) -> Iterator[str]:
    for path, text in script.files.items():
        if not path.startswith(("/dev/", REMOTE_ROOT)):
            yield text
    writers = dict.fromkeys(access.command for access in accesses if access.mode == WRITE)
    for command in filter(None, writers):
        yield command.stdin or ""
        if command.program in _STREAM_EDITORS:
            yield from map(_replacements, command.args)
        elif command.program.startswith(_WRITE_THEIR_ARGUMENTS):
            yield from command.args


def _replacements(script: str) -> str:
    """A script without what it searches for, as in `s/old/new/` and `/old/d`: taking a text out must stay possible."""
    import re

    field = r"(?:\\.|(?!\1)[^\\\n]){0,1000}"
    substitution = rf"s([/|#,@]){field}\1({field})\1"
    deletion = r"/(?:\\.|[^/\\\n]){1,1000}/d"
    return re.sub(rf"(?:^|(?<=[;\n])) ?(?:{substitution}|{deletion})", r"\n\2\n", script)
