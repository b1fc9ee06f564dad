"""What `find` would find, and what it does with it."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..globs import has_wildcard
from .limits import TooLarge
from .values import Glob, like

SOME_FILE = "{}"  # the name of a file that passed a test other than its name
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_TESTS = frozenset(
    "-empty -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex -iregex -inum "
    "-samefile -lname -xtype -executable -nouser".split()
)
_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_MAX_PATHS = 10_000


class Find:
    """`found` holds a path or a glob for each kind of file that it can come up with."""

    def __init__(self, args: list[str]) -> None:
        self.deletes = False
        self.commands: list[list[str]] = []
        at = 0
        while at < len(args) and args[at] in ("-H", "-L", "-P", "-E", "-x", "-s", "-d", "--"):
            at += 1
        roots = []
        while at < len(args) and not args[at].startswith("-") and args[at] not in ("(", "!"):
            roots.append(args[at])
            at += 1
        names = self._expression(args[at:])
        if len(roots) * len(names) > _MAX_PATHS:
            raise TooLarge(f"has a find with more than {_MAX_PATHS:,} pairs of folder and name")
        self.found = [_below(root, name) for root in roots or ["."] for name in names]

    def _expression(self, args: list[str]) -> list[str]:
        names: list[str] = []
        tested = False
        at = 0
        while at < len(args):
            arg, negated = args[at], at > 0 and args[at - 1] in ("!", "-not")
            at += 1
            if arg in _RUNS:
                start = at
                while at < len(args) and args[at] != ";" and args[at - 1 : at + 1] != ["{}", "+"]:
                    at += 1
                self.commands.append(args[start:at])
            elif arg in _NAMES and at < len(args):
                name = args[at].removesuffix("/*").rpartition("/")[2]
                names += [] if negated else [name]
                at += 1
            elif arg == "-prune" and args[at : at + 1] in (["-o"], ["-or"]):
                names, tested = [], False  # those were the files to leave out
            elif arg == "-delete":
                self.deletes = True
            elif arg in _TESTS or (arg == "-type" and args[at : at + 1] == ["l"]):
                tested = True
        if tested:
            return [SOME_FILE if name == "*" else name for name in names] or [SOME_FILE]
        return names or ["*"]


def _below(root: str, name: str) -> str:
    path = f"{root.rstrip('/')}/{name}"
    return Glob(path) if has_wildcard(name) else like(root, path)
