"""Reads the format of `apply_patch`, in which GPT models edit files.

A line that starts with `***` is a directive, such as `*** Add File: a.txt`. The update of a file
consists of hunks, which start with `@@` and an optional line to seek, the anchor.
"""

from __future__ import annotations

from ..errors import Failure

BEGIN = "*** Begin Patch"
ADD = "*** Add File:"
UPDATE = "*** Update File:"
DELETE = "*** Delete File:"

_MOVE = "*** Move to:"
_NO_CHANGE = (BEGIN, "*** End Patch", "*** End of File", "*** Environment ID:")


class PatchedFile:
    """What a patch does to one file."""

    def __init__(self, kind: str, path: str) -> None:
        self.kind = kind  # ADD, UPDATE or DELETE
        self.path = path
        self.moves_to = ""
        self.added: list[str] = []  # lines
        self.removed: list[str] = []
        self._lines: list[str] = []  # of the patch

    def applied_to(self, text: str) -> str:
        """Return the file's text after this update."""
        lines = text.splitlines()
        position = 0
        for hunk in "\n".join(["", *self._lines]).split("\n@@"):
            anchor, *body = hunk.rstrip("\n").split("\n")
            old = [line[1:] for line in body if not line.startswith("+")]
            new = [line[1:] for line in body if not line.startswith("-")]
            if anchor.strip():
                position = (_find_lines([anchor], lines, position) or position) + 1
            if not old:
                lines += new
                continue
            start = _find_lines(old, lines, position)
            if start is None:  # an agent that is more lenient than we are may still apply it
                lines = self._without_removed(lines) + new
            else:
                lines[start : start + len(old)] = new
                position = start + len(new)
        return "\n".join(lines)

    def _without_removed(self, lines: list[str]) -> list[str]:
        removed = set(map(str.strip, self.removed))
        return [line for line in lines if line.strip() not in removed]

    def add_line(self, line: str) -> None:
        self._lines.append(line)
        if line.startswith("+"):
            self.added.append(line[1:])
        elif self.kind == UPDATE and line.startswith("-"):
            self.removed.append(line[1:])
        elif self.kind == ADD and line:  # a lenient agent may write a line that lacks its +
            self.added.append(line)


def _find_lines(wanted: list[str], lines: list[str], position: int) -> int | None:
    """Return where the lines occur, from the position on. Like the agents, ignore indentation."""
    wanted = list(map(str.strip, wanted))
    lines = list(map(str.strip, lines))
    for start in range(position, len(lines)):
        if lines[start : start + len(wanted)] == wanted:
            return start
    return None


def read_patch(text: str) -> list[PatchedFile]:
    """Return what the patch does to each file."""
    text = text.replace("\r\n", "\n")
    changes = _read_changes(text)
    if "\r" in text:  # Copilot takes it for the end of a line, and Codex does not
        changes += _read_changes(text.replace("\r", "\n"))
    return changes


def _read_changes(text: str) -> list[PatchedFile]:
    reader = _PatchReader()
    for line in text.split("\n"):
        reader.read_line(line)
    if not reader.changes or not all(change.path for change in reader.changes):
        raise Failure("its patch names no file to add, update or delete")
    return reader.changes


class _PatchReader:
    def __init__(self) -> None:
        self.changes: list[PatchedFile] = []
        self._open: list[PatchedFile] = []  # the changes that the next line may belong to

    def read_line(self, line: str) -> None:
        directive = line.replace("\ufeff", "").strip()  # Copilot trims a BOM as white space
        # In an update, an indented directive may also be a line of the file. It is read both ways.
        may_be_text = line.startswith(" ") and any(change.kind == UPDATE for change in self._open)
        if directive.startswith((ADD, UPDATE, DELETE)):
            self._start_change(directive, may_be_text)
        elif directive.startswith(_MOVE) and self.changes and not self.changes[-1].moves_to:
            self.changes[-1].moves_to = directive.removeprefix(_MOVE).strip()
        elif directive.startswith(_NO_CHANGE):
            pass
        elif directive.startswith("***") and not may_be_text:  # it might change any file
            raise Failure(f"its patch has the unknown directive {directive[:80]!r}")
        else:
            for change in self._open:
                change.add_line(line)

    def _start_change(self, directive: str, may_be_text: bool) -> None:
        name, colon, path = directive.partition(":")
        change = PatchedFile(name + colon, path.strip())
        self.changes.append(change)
        if may_be_text:
            self._open = [self._open[0], change]
        else:
            self._open = [change]
