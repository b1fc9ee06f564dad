"""Applies the expression of a `find` command to one file, to see whether find acts on it."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import matches
from ..disk.paths import is_folder, name_of, names_in, read_start
from .find import EXEC_ACTIONS, ends_exec
from .values import is_known

# The result of a test. `and` takes the least of its parts, and `or` the greatest.
NO, MAYBE, YES = 0, 1, 2

_OUTPUTS = ("-delete", "-print", "-print0", "-printf", "-ls")
_DECIDABLE_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-type", "-empty")
_ALWAYS_TRUE = ("-depth", "-xdev", "-mount", "-follow", "-true", "-maxdepth", "-mindepth", "-regextype")
_WITHOUT_VALUE = frozenset(
    "-delete -print -print0 -ls -prune -quit -depth -xdev -mount -follow -true -false -empty "
    "-executable -readable -writable -nouser -nogroup -daystart -noleaf".split()
)


def find_acts_on(expression: list[str], root: str, real_root: str, path: str, *, with_folders: bool) -> bool:
    """Whether find may act on the file at `path`.

    With `with_folders`, acting on a folder around it counts too.

    `root` is the folder where find starts, as it is written, and `real_root` is the same folder on
    disk.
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
    """Evaluates the expression for one file. Then `acts` and `prunes` say what find does there.

    Each method returns the result of the part that it reads. `reached` says whether find gets as
    far as that part.
    """

    def __init__(self, expression: list[str], printed_path: str, path: str) -> None:
        self._rest = expression[::-1]
        self._printed_path = printed_path
        self._path = path
        # Going depth first disables -prune.
        self._goes_depth_first = "-delete" in expression or "-depth" in expression
        # Where find deletes or runs something, what it also prints does not matter.
        self._only_prints = not any(arg in EXEC_ACTIONS or arg == "-delete" for arg in expression)
        self.acts = False
        self.prunes = False
        result = self._alternatives(YES)
        has_action = any(arg in EXEC_ACTIONS or arg in _OUTPUTS for arg in expression)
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
        if word in EXEC_ACTIONS:
            self._skip_command()
            self._act(reached)
            return MAYBE
        value = ""
        if self._rest and word.startswith("-") and word not in _WITHOUT_VALUE:
            value = self._rest.pop()
        return self._primary(word, value, reached)

    def _primary(self, word: str, value: str, reached: int) -> int:
        if word == "-prune":
            if reached == YES and not self._goes_depth_first:
                self.prunes = True
        elif word in _OUTPUTS:
            if word == "-delete" or self._only_prints:
                self._act(reached)
        elif word not in _ALWAYS_TRUE:
            return self._test(word, value)
        return YES

    def _act(self, reached: int) -> None:
        if reached != NO:
            self.acts = True

    def _skip_command(self) -> None:
        previous = ""
        while self._rest:
            word = self._rest.pop()
            if ends_exec(previous, word):
                return
            previous = word

    def _test(self, test: str, value: str) -> int:
        is_plain = is_known(value) and "\\" not in value and "[:" not in value
        if not is_plain or test not in _DECIDABLE_TESTS:
            return MAYBE
        return YES if self._holds(test, value) else NO

    def _holds(self, test: str, value: str) -> bool:
        if test == "-type":
            kind = "d" if is_folder(self._path) else "f"
            return kind in value
        if test == "-empty":
            return not names_in(self._path) and not read_start(self._path, 1)
        text = self._printed_path
        if test in ("-name", "-iname"):
            text = name_of(text)
        if test.startswith("-i"):
            return matches(value.lower(), text.lower())
        return matches(value, text)
