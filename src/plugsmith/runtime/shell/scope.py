"""What a shell remembers between commands."""

from __future__ import annotations

from ..disk.paths import MAX_PATH, absolute, is_absolute, join, on_windows
from .values import OPEN, keep_glob, unknown

# The folders of a container or another machine are not known. These stand in for them, and exist nowhere.
REMOTE_ROOT = "/(remote)"
REMOTE_HOME = f"{REMOTE_ROOT}/home"
REMOTE_FOLDER = f"{REMOTE_ROOT}/workdir"
_MAX_VARIABLES = 500
_MAX_SCOPES = 8


class Scope:
    """A folder and variables; every variable is a list. A change makes a new scope, so branches can share one."""

    def __init__(
        self, cwd: str, variables: dict[str, list[str]], has_absolute_cd: bool = False, remote: str = ""
    ) -> None:
        self.cwd = cwd
        self.variables = variables
        self.has_absolute_cd = has_absolute_cd  # a `cd` was given an absolute path
        self.remote = remote  # the wrapper, such as ssh, behind which this shell runs

    def lookup(self, name: str) -> list[str]:
        """A variable's values, or a placeholder if the call has not set it."""
        return self.variables.get(name, [unknown(name)])

    def assign(self, name: str, values: list[str]) -> Scope:
        if len(self.variables) >= _MAX_VARIABLES and name not in self.variables:
            return self
        return Scope(self.cwd, {**self.variables, name: values}, self.has_absolute_cd, self.remote)

    def restore(self, name: str, earlier: Scope) -> Scope:
        """With the variable as it was in an earlier scope, where it may not have been set."""
        if name in earlier.variables:
            return self.assign(name, earlier.variables[name])
        variables = {key: values for key, values in self.variables.items() if key != name}
        return Scope(self.cwd, variables, self.has_absolute_cd, self.remote)

    def enter(self, folder: str) -> Scope:
        cwd = locate(self.cwd, folder)
        if len(cwd) > MAX_PATH:
            cwd = unknown("PWD")
        elif not cwd.startswith(OPEN):
            cwd = keep_glob(cwd, absolute("/", cwd))
        has_absolute_cd = self.has_absolute_cd or (is_absolute(folder) and ".." not in folder)
        return Scope(cwd, {**self.variables, "OLDPWD": [self.cwd]}, has_absolute_cd, self.remote)


def locate(cwd: str, word: str) -> str:
    """The path that a word names, with `..` left in. It starts with an unknown if its root is one."""
    if word.startswith(OPEN):
        return keep_glob(word, word.replace("\\", "/")) if on_windows() else word
    return keep_glob(word, join(cwd, word))


def distinct(scopes: list[Scope]) -> list[Scope]:
    """The scopes without duplicates. If too many remain, they are merged into one."""
    kept: list[Scope] = []
    for scope in scopes:
        if not any(_is_same(scope, other) for other in kept):
            kept.append(scope)
        if len(kept) > _MAX_SCOPES:
            return [_merged(scopes)]
    return kept


def _is_same(one: Scope, other: Scope) -> bool:
    return one is other or (one.cwd == other.cwd and one.variables == other.variables)


def _merged(scopes: list[Scope]) -> Scope:
    """One scope that knows only what all of these agree on."""
    first = scopes[0]
    cwd = first.cwd
    if any(scope.cwd != cwd for scope in scopes):
        cwd = unknown("PWD")
    variables = {}
    for name, values in first.variables.items():
        if all(scope.variables.get(name) == values for scope in scopes):
            variables[name] = values
    return Scope(cwd, variables, remote=first.remote)
