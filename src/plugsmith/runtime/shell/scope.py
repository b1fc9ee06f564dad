"""A scope is what a shell remembers between commands: its folder, variables and exit status.

A script with branches can leave the shell in one of several scopes, so this package works with lists
of them.
"""

from __future__ import annotations

from ..disk.paths import MAX_PATH, absolute, is_absolute, is_folder, join, on_windows
from .values import PLACEHOLDER_START, keep_glob, unknown

# The folders of a container or another machine are not known.
# These stand in for them, and exist nowhere.
REMOTE_ROOT = "/(remote)"
REMOTE_HOME = f"{REMOTE_ROOT}/home"
REMOTE_FOLDER = f"{REMOTE_ROOT}/workdir"

# The values of `Scope.status`.
UNDECIDED, SUCCEEDED, FAILED = "undecided", "succeeded", "failed"

# Whether `set -e` is on is kept among the variables, under a name that no script can use.
ERREXIT = "set -e"

_MAX_VARIABLES = 500
_MAX_SCOPES = 8


class Scope:
    """One state of a shell.

    Every change returns a new scope, so that branches can share the old one.
    """

    def __init__(self, cwd: str, variables: dict[str, list[str]], *, remote: str = "") -> None:
        self.cwd = cwd
        self.variables = variables  # each is a list, as an array is; `@` holds `$1` and on
        self.remote = remote  # the wrapper, such as ssh, behind which this shell runs
        self.has_absolute_cd = False  # the shell came here by an absolute path
        self.status = UNDECIDED  # how the last command ended
        self.follows_failure = False  # the shell gets here only if some command has failed
        # These exist by now, whatever the disk says.
        self.known_folders: frozenset[str] = frozenset()

    def _copy(self) -> Scope:
        scope = Scope(self.cwd, self.variables, remote=self.remote)
        scope.has_absolute_cd = self.has_absolute_cd
        scope.status = self.status
        scope.follows_failure = self.follows_failure
        scope.known_folders = self.known_folders
        return scope

    def lookup(self, name: str) -> list[str]:
        """Return a variable's values, or a placeholder if the call has not set it."""
        return self.variables.get(name, [unknown(name)])

    def assign(self, name: str, values: list[str]) -> Scope:
        if len(self.variables) >= _MAX_VARIABLES and name not in self.variables:
            return self
        scope = self._copy()
        scope.variables = {**self.variables, name: values}
        return scope

    def restore(self, name: str, earlier: Scope) -> Scope:
        """Set a variable back to what it was in an earlier scope, where it may have been unset."""
        if name in earlier.variables:
            return self.assign(name, earlier.variables[name])
        scope = self._copy()
        scope.variables = {key: values for key, values in self.variables.items() if key != name}
        return scope

    def enter(self, folder: str) -> Scope:
        """Change the working folder, as a `cd` that succeeds does."""
        scope = self._copy()
        scope.cwd = normal_path(self.cwd, folder)
        scope.variables = {**self.variables, "OLDPWD": [self.cwd]}
        if is_absolute(folder) and ".." not in folder:
            scope.has_absolute_cd = True
        return scope

    def with_status(self, status: str) -> Scope:
        scope = self._copy()
        scope.status = status
        scope.follows_failure = self.follows_failure or status == FAILED
        return scope

    def with_known_folders(self, folders: frozenset[str]) -> Scope:
        scope = self._copy()
        scope.known_folders = folders
        return scope


def locate(cwd: str, word: str) -> str:
    """Return the path that a word names, with `..` left in.

    It is absolute, or starts with a placeholder.
    """
    if not word.startswith(PLACEHOLDER_START):
        return keep_glob(word, join(cwd, word))
    if on_windows():
        return keep_glob(word, word.replace("\\", "/"))
    return word


def names_folder(cwd: str, word: str) -> bool:
    """Whether a word names a folder that is on disk now."""
    return is_folder(absolute("/", locate(cwd, word)))


def normal_path(cwd: str, word: str) -> str:
    """Like `locate`, but take `.` and `..` out unless the path starts with a placeholder."""
    path = locate(cwd, word)
    if len(path) > MAX_PATH:
        return unknown("PWD")
    if path.startswith(PLACEHOLDER_START):
        return path
    return keep_glob(path, absolute("/", path))


def distinct(scopes: list[Scope]) -> list[Scope]:
    """Drop the duplicates.

    If too many scopes remain, merge those in the same folder, and at worst all of them.
    """
    if len(scopes) == 1:
        return scopes
    kept: list[Scope] = []
    for scope in scopes:
        _add_unless_duplicate(scope, kept)
        if len(kept) > _MAX_SCOPES:
            return _merge_by_folder(scopes)
    return kept


def _add_unless_duplicate(scope: Scope, kept: list[Scope]) -> None:
    for index, other in enumerate(kept):
        if (scope.cwd, scope.status, scope.variables) == (other.cwd, other.status, other.variables):
            kept[index] = other.with_known_folders(other.known_folders & scope.known_folders)
            kept[index].follows_failure = other.follows_failure and scope.follows_failure
            return
    kept.append(scope)


def _merge_by_folder(scopes: list[Scope]) -> list[Scope]:
    groups: dict[tuple[str, str], list[Scope]] = {}
    for scope in scopes:
        groups.setdefault((scope.cwd, scope.status), []).append(scope)
    if len(groups) <= 2 * _MAX_SCOPES:  # after a `cd`, each folder is there once for each status
        return [merge(group) for group in groups.values()]
    return [merge(scopes)]


def merge(scopes: list[Scope]) -> Scope:
    """Return one scope that knows only what all of these agree on."""
    first = scopes[0]
    merged = Scope(first.cwd, {}, remote=first.remote)
    if any(scope.cwd != first.cwd for scope in scopes):
        merged.cwd = unknown("PWD")
    if all(scope.status == first.status for scope in scopes):
        merged.status = first.status
    for name, values in first.variables.items():
        if all(scope.variables.get(name) == values for scope in scopes):
            merged.variables[name] = values
    merged.has_absolute_cd = all(scope.has_absolute_cd for scope in scopes)
    merged.follows_failure = all(scope.follows_failure for scope in scopes)
    merged.known_folders = frozenset.intersection(*[scope.known_folders for scope in scopes])
    return merged
