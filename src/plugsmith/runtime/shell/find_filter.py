"""Whether a `find` command comes up with a given file."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import matches
from ..disk.paths import is_folder, name_of, names_in, start_of
from .find import RUNS, ends_exec
from .values import is_known

# The result of a test. `and` takes the least of its parts, and `or` the greatest.
NO, MAYBE, YES = 0, 1, 2

_OUTPUTS = ("-delete", "-print", "-print0", "-printf", "-ls")
_ALWAYS_TRUE = ("-depth", "-xdev", "-mount", "-follow", "-true", "-maxdepth", "-mindepth", "-regextype")
_WITHOUT_VALUE = frozenset(
    "-delete -print -print0 -ls -prune -quit -depth -xdev -mount -follow -true -false -empty -executable -readable "
    "-writable -nouser -nogroup -daystart -noleaf".split()
)


def finds(expression: list[str], root: str, real_root: str, path: str, *, with_folders: bool) -> bool:
    """Whether find may act on the file at `path` or, `with_folders`, on a folder around it.

    `root` is where it starts, as written, and `real_root` the same folder on disk.
    """
    names = path.removeprefix(real_root).split("/")[1:]
    least_depth = _number_after("-mindepth", expression, default=0)
    greatest_depth = _number_after("-maxdepth", expression, default=len(names))
    for depth in range(min(len(names), greatest_depth) + 1):
        if depth < least_depth:
            continue
        below = "".join("/" + name for name in names[:depth])
        visit = _Visit(expression, (root.rstrip("/") + below) or "/", real_root + below)
        if visit.acts and (with_folders or depth == len(names)):
            return True
        if visit.prunes:
            return False
    return False


def _number_after(option: str, expression: list[str], default: int) -> int:
    for arg, following in zip(expression, expression[1:]):
        if arg == option and following.isdecimal():
            return int(following)
    return default


class _Visit:
    """The expression applied to one file. `reached` says whether find gets as far as a part of it."""

    def __init__(self, expression: list[str], shown: str, path: str) -> None:
        self._rest = expression[::-1]
        self._shown = shown
        self._path = path
        self._goes_depth_first = "-delete" in expression or "-depth" in expression  # which disables -prune
        # Where find deletes or runs something, what it also prints does not matter.
        self._only_prints = not any(arg in RUNS or arg == "-delete" for arg in expression)
        self.acts = False
        self.prunes = False
        result = self._alternatives(YES)
        has_action = any(arg in RUNS or arg in _OUTPUTS for arg in expression)
        if self._rest or (result != NO and not has_action):
            self.acts = True

    def _take(self, *words: str) -> bool:
        if self._rest and self._rest[-1] in words:
            self._rest.pop()
            return True
        return False

    def _alternatives(self, reached: int) -> int:
        result = self._conjunction(reached)
        while self._take("-o", "-or"):
            result = max(result, self._conjunction(min(reached, YES - result)))
        return result

    def _conjunction(self, reached: int) -> int:
        result = YES
        while self._rest and self._rest[-1] not in ("-o", "-or", ")", ","):
            if not self._take("-a", "-and"):
                result = min(result, self._term(min(reached, result)))
        return result

    def _term(self, reached: int) -> int:
        if not self._rest:
            return MAYBE
        word = self._rest.pop()
        if word in ("!", "-not"):
            return YES - self._term(reached)
        if word == "(":
            result = self._alternatives(reached)
            self._take(")")
            return result
        if word in RUNS:
            self._skip_command()
            self.acts = self.acts or reached != NO
            return MAYBE
        takes_value = word.startswith("-") and word not in _WITHOUT_VALUE
        value = self._rest.pop() if takes_value and self._rest else ""
        if word == "-prune":
            self.prunes = self.prunes or (reached == YES and not self._goes_depth_first)
        elif word == "-delete" or (word in _OUTPUTS and self._only_prints):
            self.acts = self.acts or reached != NO
        elif word not in _ALWAYS_TRUE and word not in _OUTPUTS:
            return self._test(word, value)
        return YES

    def _skip_command(self) -> None:
        previous = ""
        while self._rest:
            word = self._rest.pop()
            if ends_exec(previous, word):
                return
            previous = word

    def _test(self, test: str, value: str) -> int:
        if not is_known(value) or "\\" in value or "[:" in value:
            return MAYBE
        if test in ("-iname", "-ipath", "-iwholename"):
            text = name_of(self._shown) if test == "-iname" else self._shown
            holds = matches(value.lower(), text.lower())
        elif test == "-name":
            holds = matches(value, name_of(self._shown))
        elif test in ("-path", "-wholename"):
            holds = matches(value, self._shown)
        elif test == "-type":
            holds = ("d" if is_folder(self._path) else "f") in value
        elif test == "-empty":
            holds = not names_in(self._path) and not start_of(self._path, 1)
        else:
            return MAYBE
        return YES if holds else NO
