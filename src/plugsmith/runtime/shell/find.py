"""What `find` would find, and what it does with it."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import has_wildcard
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
        """The names that get as far as an action."""
        names: list[str] = []
        tested = narrowed = everything = False
        at = depth = 0
        while at < len(args):
            arg, negated = args[at], at > 0 and args[at - 1] in ("!", "-not")
            at += 1
            depth += (arg == "(") - (arg == ")")
            if arg in _RUNS or arg == "-delete":
                everything = everything or not narrowed
                self.deletes = self.deletes or arg == "-delete"
                start = at
                while arg in _RUNS and at < len(args) and args[at] != ";" and args[at - 1 : at + 1] != ["{}", "+"]:
                    at += 1
                self.commands += [args[start:at]] if at > start else []
            elif arg in _NAMES and at < len(args):
                if not negated:
                    names.append(args[at].removesuffix("/*").rpartition("/")[2])
                    narrowed = True
                at += 1
            elif arg == "-prune" and args[at : at + 1] in (["-o"], ["-or"]):
                names, tested = [], False  # those were the files to leave out
            elif arg in ("-o", "-or") and not depth:
                narrowed = False
            elif arg in _TESTS or (arg == "-type" and args[at : at + 1] == ["l"]):
                tested = narrowed = True
        if tested:
            names = [SOME_FILE if name == "*" else name for name in names] or [SOME_FILE]
        return [*names, "*"] if everything or not names else names


def _below(root: str, name: str) -> str:
    path = f"{root.rstrip('/')}/{name}"
    return Glob(path) if has_wildcard(name) else like(root, path)
