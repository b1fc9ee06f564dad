"""The format of `apply_patch`, in which GPT models edit files."""

from __future__ import annotations

from ..errors import Failure

BEGIN = "*** Begin Patch"
ADD, UPDATE, DELETE = "*** Add File:", "*** Update File:", "*** Delete File:"

_MOVE = "*** Move to:"
_NO_CHANGE = (BEGIN, "*** End Patch", "*** End of File", "*** Environment ID:")


class FileChange:
    def __init__(self, kind: str, path: str) -> None:
        self.kind = kind  # ADD, UPDATE or DELETE
        self.path = path
        self.moves_to = ""
        self.added: list[str] = []  # lines
        self.removed: list[str] = []
        self._lines: list[str] = []  # of the patch

    def applied_to(self, text: str) -> str:
        """The file's text after an update. The agents overlook white space when they seek a hunk's place."""
        lines, position = text.splitlines(), 0
        for hunk in "\n".join(["", *self._lines]).split("\n@@"):
            anchor, *body = hunk.rstrip("\n").split("\n")
            old = [line[1:] for line in body if not line.startswith("+")]
            new = [line[1:] for line in body if not line.startswith("-")]
            if anchor.strip():
                position = (_find([anchor], lines, position) or position) + 1
            start = _find(old, lines, position) if old else len(lines)
            if start is None:  # an agent may be more lenient still
                lines = [line for line in lines if line.strip() not in map(str.strip, self.removed)] + new
            else:
                lines[start : start + len(old)] = new
                position = start + len(new) if old else position
        return "\n".join(lines)

    def take(self, line: str) -> None:
        self._lines.append(line)
        if line.startswith("+"):
            self.added.append(line[1:])
        elif self.kind == UPDATE and line.startswith("-"):
            self.removed.append(line[1:])
        elif self.kind == ADD and line:  # a lenient agent may write it, though its sign is missing
            self.added.append(line)


def _find(wanted: list[str], lines: list[str], position: int) -> int | None:
    wanted, lines = [line.strip() for line in wanted], [line.strip() for line in lines]
    return next((at for at in range(position, len(lines)) if lines[at : at + len(wanted)] == wanted), None)


def read_patch(text: str) -> list[FileChange]:
    """What the patch does to each file. A carriage return alone ends a line for Copilot, so it is read both ways."""
    text = text.replace("\r\n", "\n")
    readings = dict.fromkeys([text, text.replace("\r", "\n")])
    return [change for reading in readings for change in _changes(reading)]


def _changes(text: str) -> list[FileChange]:
    """A directive that we do not know might change any file, so it is a Failure."""
    changes: list[FileChange] = []
    open_changes: list[FileChange] = []  # those that the next line may belong to
    for line in text.split("\n"):
        directive = line.replace("\ufeff", "").strip()  # Copilot trims a byte order mark as white space
        # Codex takes an indented directive for one, except in an update, where it may be a line of the file.
        may_be_context = line.startswith(" ") and any(change.kind == UPDATE for change in open_changes)
        if directive.startswith((ADD, UPDATE, DELETE)):
            name, colon, path = directive.partition(":")
            changes.append(FileChange(name + colon, path.strip()))
            open_changes = [open_changes[0], changes[-1]] if may_be_context else [changes[-1]]
        elif directive.startswith(_MOVE) and changes and not changes[-1].moves_to:
            changes[-1].moves_to = directive.removeprefix(_MOVE).strip()
        elif directive.startswith(_NO_CHANGE):
            continue
        elif directive.startswith("***") and not may_be_context:
            raise Failure(f"its patch has the unknown directive {directive[:80]!r}")
        else:
            for change in open_changes:
                change.take(line)
    if not changes or not all(change.path for change in changes):
        raise Failure("its patch names no file to add, update or delete")
    return changes
