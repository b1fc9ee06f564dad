"""Whether a delete takes work that git cannot bring back and that is older than the session."""

from __future__ import annotations

from ...disk.file_kinds import is_cache
from ...disk.git_process import Inspection, InspectionError
from ...disk.globs import matches
from ...disk.paths import absolute, exists, is_folder, name_of, parent_of, resolve, within
from ...disk.status import UNTRACKED, Change
from ...disk.unsaved import unsaved_files
from ...shell.find import SOME_FILE, Find
from ...shell.find_filter import finds
from ...shell.flags import Arguments
from ...shell.scope import locate
from ...shell.values import Glob, WindowsGlob, is_known, keep_glob, with_unknowns_as
from ..session import SessionFiles
from ..verdict import Hit
from . import is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ...shell.access import Access
    from ..event import Event
    from . import PresetGuardRule

_FILES_NAMED = 3


class _Target:
    """Paths on disk, and which of the files at or below them are deleted."""

    def __init__(self, paths: list[str], takes: Callable[[str], bool] | None = None) -> None:
        self.paths = paths
        self.takes = takes  # None for all of them


class OlderWork:
    """Looks for it in what the deletes of one call would take."""

    def __init__(self, event: Event, guard: PresetGuardRule) -> None:
        self._event = event
        self._guard = guard
        self._inspection = Inspection(event.places, event.plugin.environ)
        self._session = SessionFiles(event)
        self._finds = [(command.cwd, Find(command.args)) for command in event.programs.get("find", ())]

    def hits(self, accesses: list[Access]) -> Iterator[Hit]:
        try:
            files = self._first_files(accesses)
        except InspectionError as cause:
            subject = self._event.places.shown(absolute("/", accesses[0].path))
            yield Hit("unsaved-work", f"{subject}, as far as can be told ({cause})")
            return
        if files:
            yield Hit("unsaved-work", self._listed(files))

    def is_harmless(self, access: Access) -> bool:
        """Whether the files are there to be looked at, and none of them is older work."""
        try:
            is_there = any(target.paths for target in self._targets(access))
            return is_there and not self._first_files([access])
        except InspectionError:
            return False

    def _listed(self, files: list[str]) -> str:
        names = ", ".join(map(self._event.places.shown, files[:_FILES_NAMED]))
        return f"{names} and more" if len(files) > _FILES_NAMED else names

    def _first_files(self, accesses: list[Access]) -> list[str]:
        targets = [target for access in accesses for target in self._targets(access)]
        whole = _Target([path for target in targets if not target.takes for path in target.paths])
        found: dict[str, None] = {}
        for target in [whole, *(target for target in targets if target.takes)]:
            for file in self._older_files(target):
                found[file] = None
                if len(found) > _FILES_NAMED:
                    return list(found)
        return list(found)

    def _older_files(self, target: _Target) -> Iterator[str]:
        # A file that the session made needs no question to git.
        paths = [path for path in target.paths if is_folder(path) or not self._session.owns(Change(path, UNTRACKED))]
        for change in unsaved_files(self._inspection, paths):
            if target.takes and not target.takes(change.path):
                continue
            if not self._session.owns(change) and not is_excepted(change.path, self._event, self._guard):
                yield change.path

    def _targets(self, access: Access) -> Iterator[_Target]:
        self._inspection.seconds_left()
        found_by_find = list(self._found_by_find(access))
        if found_by_find:
            yield from found_by_find
            return
        path = _as_pattern(access.path)
        if isinstance(path, Glob) and "/**/" in path:  # zsh follows it to any depth
            folder, _, rest = path.partition("/**/")
            pattern = f"*/{rest.replace('**/', '')}"
            folders = [resolve(each) for each in self._expanded(Glob(folder))]
            yield _Target(folders, lambda file: matches(pattern, file) or matches(f"{pattern}/*", file))
            return
        if isinstance(access.path, Glob) and access.tree and name_of(access.path) == "*":
            folders = self._expanded(keep_glob(path, parent_of(path)))
            yield _contents(folders, with_hidden=isinstance(access.path, WindowsGlob))
            return
        paths = [access.target(each) for each in self._expanded(path)]
        if not access.tree and name_of(access.path) != SOME_FILE:
            paths = [each for each in paths if not is_folder(each)]
        yield _Target([each for each in paths if not is_cache(name_of(each))])

    def _expanded(self, path: str) -> list[str]:
        if not isinstance(path, Glob):
            return [path] if exists(path) else []
        found, cut_short = self._event.disk.expand(path)
        if cut_short:
            raise InspectionError("there is too much to look through")
        return list(filter(exists, found))

    def _found_by_find(self, access: Access) -> Iterator[_Target]:
        """The access names one kind of file that a find comes up with, in whichever folder below its start."""
        command = access.command
        if command is None:
            return
        with_folders = command.program == "rimraf" or (
            command.program != "find" and Arguments(command.args).has("-r -R --r[ecursive]")
        )
        for cwd, find in self._finds:
            if access.word not in find.found:
                continue
            for root in find.roots:
                for start in self._expanded(_as_pattern(locate(cwd, root))):
                    shown = start.removeprefix(f"{cwd}/") if isinstance(root, Glob) else root
                    yield _selection(find, shown, resolve(start), with_folders)


def _contents(paths: list[str], *, with_hidden: bool) -> _Target:
    """What `folder/*` takes. As one path, a large build folder is searched only as far as it would be by its name."""
    folders = [resolve(path) for path in paths if is_folder(path)]
    hidden = tuple(f"{folder}/." for folder in folders)
    return _Target(folders, lambda file: with_hidden or not file.startswith(hidden))


def _selection(find: Find, root: str, real_root: str, with_folders: bool) -> _Target:
    def takes(file: str) -> bool:
        return within(file, real_root) and finds(find.expression, root, real_root, file, with_folders=with_folders)

    return _Target([real_root], takes)


def _as_pattern(path: str) -> str:
    """The path with a wildcard for each name that the text does not settle."""
    if name_of(path) == SOME_FILE:
        return keep_glob(path, parent_of(path))
    return path if is_known(path) else Glob(with_unknowns_as(path, "*"))
