"""For the preset `delete`: looks on disk for the person's work among the files of a delete.

That work is what git cannot bring back, unless the agent made it in this session.
"""

from __future__ import annotations

from ...disk.file_kinds import is_cache
from ...disk.git_process import Inspection, InspectionError
from ...disk.globs import matches
from ...disk.paths import absolute, exists, is_folder, name_of, parent_of, resolve, within
from ...disk.status import UNTRACKED, Change
from ...disk.unsaved import unsaved_files
from ...shell.find import SOME_FILE, Find
from ...shell.find_filter import find_acts_on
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
    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

_FILES_NAMED = 3


class _Selection:
    """Some paths on disk, and which of the files at or below them are deleted."""

    def __init__(self, paths: list[str], takes: Callable[[str], bool] | None = None) -> None:
        self.paths = paths
        self.takes = takes  # None for all of them


class WorkFinder:
    """Serves one call. Its methods share one time limit."""

    def __init__(self, event: Event, guard: PresetGuardRule) -> None:
        self._event = event
        self._guard = guard
        self._inspection = Inspection(event.places, event.plugin.environ)
        self._session = SessionFiles(event)
        find_commands = event.programs.get("find", ())
        self._finds = [(command.cwd, Find(command.args)) for command in find_commands]

    def check(self, accesses: list[Access]) -> Iterator[Hit]:
        shown = self._event.places.shown
        try:
            files = self._find_some_work(accesses)
        except InspectionError as cause:
            subject = shown(absolute("/", accesses[0].path))
            yield Hit("unsaved-work", f"{subject}, as far as can be told ({cause})")
            return
        if files:
            subject = ", ".join(map(shown, files[:_FILES_NAMED]))
            if len(files) > _FILES_NAMED:
                subject += " and more"
            yield Hit("unsaved-work", subject)

    def is_harmless(self, access: Access) -> bool:
        """Whether the files are there to be looked at, and none of them is the person's work."""
        try:
            is_there = any(selection.paths for selection in self._selections(access))
            return is_there and not self._find_some_work([access])
        except InspectionError:
            return False

    def _find_some_work(self, accesses: list[Access]) -> list[str]:
        """Stop at one file more than a message names."""
        whole_paths = []  # git is asked about all of these at once
        partial = []
        for access in accesses:
            for selection in self._selections(access):
                if selection.takes:
                    partial.append(selection)
                else:
                    whole_paths += selection.paths
        files: list[str] = []
        for selection in [_Selection(whole_paths), *partial]:
            for file in self._work_in(selection):
                if file not in files:
                    files.append(file)
                if len(files) > _FILES_NAMED:
                    return files
        return files

    def _work_in(self, selection: _Selection) -> Iterator[str]:
        paths = [path for path in selection.paths if not self._is_agents_new_file(path)]
        for change in unsaved_files(self._inspection, paths):
            if selection.takes and not selection.takes(change.path):
                continue
            if self._session.owns(change) or is_excepted(change.path, self._event, self._guard):
                continue
            yield change.path

    def _is_agents_new_file(self, path: str) -> bool:
        """Such a file may go, whatever git knows of it."""
        return not is_folder(path) and self._session.owns(Change(path, UNTRACKED))

    def _selections(self, access: Access) -> list[_Selection]:
        self._inspection.seconds_left()  # it raises once the time is up
        return list(self._selected_by_find(access)) or [self._selected_by_path(access)]

    def _selected_by_path(self, access: Access) -> _Selection:
        path = _as_pattern(access.path)
        if isinstance(path, Glob) and "/**/" in path:  # zsh follows it to any depth
            folder, _, rest = path.partition("/**/")
            return _at_any_depth(self._expand(Glob(folder)), rest)
        if isinstance(access.path, Glob) and access.tree and name_of(access.path) == "*":
            folders = self._expand(keep_glob(path, parent_of(path)))
            return _contents(folders, with_hidden=isinstance(access.path, WindowsGlob))
        paths = [access.target(each) for each in self._expand(path)]
        if not access.tree and name_of(access.path) != SOME_FILE:
            paths = [each for each in paths if not is_folder(each)]
        return _Selection([each for each in paths if not is_cache(name_of(each))])

    def _expand(self, path: str) -> list[str]:
        if not isinstance(path, Glob):
            return [path] if exists(path) else []
        found, cut_short = self._event.wildcards.expand(path)
        if cut_short:
            raise InspectionError("there is too much to look through")
        return list(filter(exists, found))

    def _selected_by_find(self, access: Access) -> Iterator[_Selection]:
        """If the access stands for what a `find` comes up with, follow that find's expression."""
        if access.command is None:
            return
        with_folders = _removes_folders(access.command)
        for cwd, find in self._finds:
            if access.word not in find.found:
                continue
            for root in find.roots:
                for start in self._expand(_as_pattern(locate(cwd, root))):
                    printed = start.removeprefix(f"{cwd}/") if isinstance(root, Glob) else root
                    yield _found_by(find, printed, resolve(start), with_folders)


def _removes_folders(command: Command) -> bool:
    if command.program == "find":  # `-delete` spares a folder that is not empty
        return False
    return command.program == "rimraf" or Arguments(command.args).has("-r -R --r[ecursive]")


def _at_any_depth(folders: list[str], glob: str) -> _Selection:
    """Select what `FOLDER/**/GLOB` takes."""
    pattern = "*/" + glob.replace("**/", "")

    def takes(file: str) -> bool:
        return matches(pattern, file) or matches(f"{pattern}/*", file)

    return _Selection(list(map(resolve, folders)), takes)


def _contents(paths: list[str], *, with_hidden: bool) -> _Selection:
    """Select what `FOLDER/*` takes.

    The folder stays one path, so that the limit on searching a build folder applies to it once.
    """
    folders = [resolve(path) for path in paths if is_folder(path)]
    hidden = tuple(f"{folder}/." for folder in folders)
    return _Selection(folders, lambda file: with_hidden or not file.startswith(hidden))


def _found_by(find: Find, root: str, real_root: str, with_folders: bool) -> _Selection:
    def takes(file: str) -> bool:
        if not within(file, real_root):
            return False
        return find_acts_on(find.expression, root, real_root, file, with_folders=with_folders)

    return _Selection([real_root], takes)


def _as_pattern(path: str) -> str:
    """Return the path with a wildcard for each name that the text does not settle."""
    if name_of(path) == SOME_FILE:
        return keep_glob(path, parent_of(path))
    return path if is_known(path) else Glob(with_unknowns_as(path, "*"))
