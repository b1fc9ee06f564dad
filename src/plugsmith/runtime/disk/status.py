"""Asks git how a checkout's files differ from its last commit."""

from __future__ import annotations

from .paths import absolute, exists, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .git_process import Inspection

EDITED = "edited"  # what the file holds is nowhere in git
HIDDEN = "hidden"  # it may be edited, but is marked so that `git stash` misses or refuses it
STAGED = "staged"  # what the file holds is only in the index
CONFLICT = "conflict"  # it is as a merge left it, so git can make it again
UNTRACKED = "untracked"
IGNORED = "ignored"

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules=dirty")
_LIST_INDEX = ("ls-files", "-z", "-v", "--stage", "--full-name")
_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_SUBMODULE_MODE = "160000"
_LARGEST_CONFLICT = 20_000_000


class Change:
    """A file that differs.

    `path` is absolute. It is a folder if git ignores all of it, or for a nested repository.
    """

    def __init__(self, path: str, kind: str) -> None:
        self.path = path
        self.kind = kind


def changes(inspection: Inspection, folder: str, pathspecs: list[str]) -> Iterator[Change]:
    """Yield the changes under the pathspecs, or in the whole checkout, with submodules.

    Deleted files are left out.
    """
    top = inspection.top_of(folder)
    pathspecs = pathspecs or [":/"]
    index = _Index(inspection, folder, pathspecs)
    no_filters = inspection.without_filters(folder)
    for line in inspection.git_list(folder, *no_filters, *_STATUS, "--", *pathspecs):
        code = line[:2]
        path = absolute(top, "./" + line[3:])
        if code not in _UNMERGED:
            yield from (Change(path, kind) for kind in _parse_status_code(code))
        elif index.is_resolved_by_hand(path):
            yield Change(path, EDITED)
        else:
            yield Change(path, CONFLICT)
    for path in filter(exists, index.hidden):
        yield Change(path, HIDDEN)
    for path in index.submodules:
        if exists(f"{path}/.git"):
            yield from changes(inspection, path, [])


def _parse_status_code(code: str) -> Iterator[str]:
    """Yield the kinds of change that the two letters of `git status --porcelain` stand for."""
    staged, in_worktree = code[0], code[1]
    if code == "??":
        yield UNTRACKED
    elif code == "!!":
        yield IGNORED
    elif in_worktree == "A":  # after `git add --intent-to-add`
        yield HIDDEN
    elif in_worktree in "MT":
        yield EDITED
    if staged in "AMT":
        yield STAGED


class _Index:
    """Reads what `git status` does not say: hidden files, submodules and a conflict's sides."""

    def __init__(self, inspection: Inspection, folder: str, pathspecs: list[str]) -> None:
        self._inspection = inspection
        self._top = inspection.top_of(folder)
        self._sides: dict[str, list[str]] = {}  # the blobs of each file that is in conflict
        self.hidden: list[str] = []
        self.submodules: list[str] = []
        for line in inspection.git_list(folder, *_LIST_INDEX, "--", *pathspecs):
            fields, _, name = line.partition("\t")
            tag, mode, blob, stage = fields.split()
            path = f"{self._top}/{name}"
            if mode == _SUBMODULE_MODE:
                self.submodules.append(path)
            elif stage != "0":
                self._sides.setdefault(path, []).append(blob)
            elif tag == "S" or tag.islower():  # skip-worktree, or assume-unchanged
                self.hidden.append(path)

    def is_resolved_by_hand(self, path: str) -> bool:
        """Whether a file in conflict has lost its markers, and is none of the sides."""
        if not exists(path) or "\n<<<<<<<" in "\n" + read_start(path, _LARGEST_CONFLICT):
            return False
        name = path.removeprefix(f"{self._top}/")
        blob = self._inspection.git(self._top, "hash-object", "--no-filters", "--", name).strip()
        return blob not in self._sides.get(path, [])
