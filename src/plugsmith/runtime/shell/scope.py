"""What a shell remembers between commands."""

from __future__ import annotations

from ..disk.paths import MAX_PATH, absolute, join
from .values import OPEN, like, unknown

_MAX_VARIABLES = 500
_MAX_SCOPES = 8


class Scope:
    """A folder and variables; every variable is a list. A change makes a new scope, so branches can share one."""

    def __init__(self, cwd: str, variables: dict[str, list[str]], jumped: bool = False) -> None:
        self.cwd = cwd
        self.variables = variables
        self.jumped = jumped  # a `cd` named its folder in full

    def assign(self, name: str, values: list[str]) -> Scope:
        if len(self.variables) >= _MAX_VARIABLES and name not in self.variables:
            return self
        return Scope(self.cwd, {**self.variables, name: values}, self.jumped)

    def enter(self, folder: str) -> Scope:
        cwd = locate(self.cwd, folder)
        if len(cwd) > MAX_PATH:
            cwd = unknown("PWD")
        elif not cwd.startswith(OPEN):
            cwd = like(cwd, absolute("/", cwd))
        jumped = self.jumped or (folder.startswith("/") and ".." not in folder)
        return Scope(cwd, {**self.variables, "OLDPWD": [self.cwd]}, jumped)


def locate(cwd: str, word: str) -> str:
    """The path that a word names, with `..` left in. It starts with an unknown if its root is one."""
    return word if word.startswith(OPEN) else like(word, join(cwd, word))


def distinct(scopes: list[Scope]) -> list[Scope]:
    """The states that the shell may be in. Too many become one, which knows only what they all agree on."""
    kept: list[Scope] = []
    for scope in scopes:
        if not any(scope is other or (scope.cwd, scope.variables) == (other.cwd, other.variables) for other in kept):
            kept.append(scope)
        if len(kept) > _MAX_SCOPES:
            first = kept[0]
            cwd = first.cwd if all(other.cwd == first.cwd for other in scopes) else unknown("PWD")
            agreed = [
                item for item in first.variables.items() if all(s.variables.get(item[0]) == item[1] for s in scopes)
            ]
            return [Scope(cwd, dict(agreed))]
    return kept
