"""Works out from its arguments which files `find` may come up with, and what it does with them."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import has_wildcard
from .limits import TooLarge
from .values import Glob, first_word, keep_glob

SOME_FILE = "{}"  # stands for the name of a file that was picked by its size, age or the like
_LEADING_OPTIONS = ("-H", "-L", "-P", "-E", "-x", "-s", "-d", "--")
_OR = ("-o", "-or")
EXEC_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_OTHER_TESTS = frozenset(
    "-empty -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex "
    "-iregex -inum -samefile -lname -xtype -executable -nouser".split()
)
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_MAX_PATHS = 10_000


class Find:
    """A find command.

    `found` holds a path or a glob for each kind of file that it can come up with.

    `commands` holds the words of each `-exec`, and `deletes` says whether there is a `-delete`.
    """

    def __init__(self, args: list[str]) -> None:
        roots, rest = _split_roots(args)
        self.roots = roots or ["."]
        self.expression = rest
        expression = _Expression(rest)
        self.deletes = expression.deletes
        self.commands = expression.commands
        names = expression.matched_names()
        if len(roots) * len(names) > _MAX_PATHS:
            raise TooLarge(f"has a find with more than {_MAX_PATHS:,} pairs of folder and name")
        self.found = [_join(root, name) for root in self.roots for name in names]


def _split_roots(args: list[str]) -> tuple[list[str], list[str]]:
    """Split the arguments into the folders to search and the expression that follows them."""
    start = 0
    while start < len(args) and args[start] in _LEADING_OPTIONS:
        start += 1
    end = start
    while end < len(args) and not _starts_expression(args[end]):
        end += 1
    return args[start:end], args[end:]


def _starts_expression(arg: str) -> bool:
    return arg.startswith("-") or arg in ("(", "!")


class _Expression:
    """The tests and actions of a find command."""

    def __init__(self, args: list[str]) -> None:
        self.deletes = False
        self.commands: list[list[str]] = []
        self._args = args
        self._names: list[str] = []
        self._has_other_test = False  # a test of something other than the name
        self._is_narrowed = False  # a test has been met since the last `-o` outside parentheses
        self._acts_on_all = False  # an action has no test before it
        self._depth = 0
        at = 0
        while at < len(args):
            at = self._read(at)

    def matched_names(self) -> list[str]:
        """The names, or patterns for names, of the files that get as far as an action."""
        names = self._names
        if self._has_other_test:
            names = [SOME_FILE if name == "*" else name for name in names] or [SOME_FILE]
        if self._acts_on_all or not names:
            return [*names, "*"]
        return names

    def _read(self, at: int) -> int:
        """Read the test, action or operator at this position. Returns the position of the next."""
        arg = self._args[at]
        following = first_word(self._args[at + 1 : at + 2])
        if arg in EXEC_ACTIONS or arg == "-delete":
            return self._read_action(at)
        if arg in _NAME_TESTS and at + 1 < len(self._args):
            self._read_name_test(at)
            return at + 2
        if arg in _OTHER_TESTS or (arg == "-type" and following == "l"):
            self._has_other_test = True
            self._is_narrowed = True
        elif arg == "-prune" and following in _OR:  # the tests so far chose the files to leave out
            self._names = []
            self._has_other_test = False
        else:
            self._read_operator(arg)
        return at + 1

    def _read_name_test(self, at: int) -> None:
        is_negated = at > 0 and self._args[at - 1] in ("!", "-not")
        if not is_negated:
            pattern = self._args[at + 1]
            self._names.append(pattern.removesuffix("/*").rpartition("/")[2])
            self._is_narrowed = True

    def _read_operator(self, arg: str) -> None:
        if arg == "(":
            self._depth += 1
        elif arg == ")":
            self._depth -= 1
        elif arg in _OR and self._depth == 0:
            self._is_narrowed = False

    def _read_action(self, at: int) -> int:
        args = self._args
        if not self._is_narrowed:
            self._acts_on_all = True
        if args[at] == "-delete":
            self.deletes = True
            return at + 1
        start = end = at + 1
        while end < len(args) and not ends_exec(args[end - 1], args[end]):
            end += 1
        if end > start:
            self.commands.append(args[start:end])
        return end


def ends_exec(previous: str, arg: str) -> bool:
    """Whether `arg` ends the command of an `-exec`, as `;` and `{} +` do."""
    return arg == ";" or (previous == "{}" and arg == "+")


def _join(root: str, name: str) -> str:
    path = f"{root.rstrip('/')}/{name}"
    if has_wildcard(name):
        return Glob(path)
    return keep_glob(root, path)
