"""The outline of a script: its blocks, exits, calls, prints and JSON objects, in the same terms for every language.

A module in `readers/` makes the outline, and the rules read it. Every position is an offset in the script's text.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

# The key of a hook's JSON answer under which the fields for one event belong.
ENVELOPE = "hookSpecificOutput"
# Stands for a value that is only known when the script runs. A variable's value is written `${NAME}`.
COMPUTED = "${}"

BlockKind = Literal["script", "function", "branch", "otherwise", "loop", "try", "catch", "finally"]
Stream = Literal["stdout", "stderr", "elsewhere"]
Range = tuple[int, int]  # a start and an end

_DECORATIONS = ("--", "==", "**", "##")


@dataclass(eq=False)
class Block:
    """The body of a function, a branch, a loop or a part of a `try`."""

    kind: BlockKind
    start: int
    end: int
    head: str = ""  # a function's name, the test before a branch, or the errors that a `catch` names
    statement: int = -1  # where its `if`, `case` or `try` begins, which its sibling blocks share
    parent: "Block | None" = None

    def contains(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True)
class Exit:
    status: int | None  # None if it is only known when the script runs
    start: int
    end: int


def parse_status(word: str) -> int | None:
    """Return the exit status that a word such as `2` spells, or None for any other word."""
    if word.isdecimal() and len(word) <= 3:
        return int(word)
    return None


@dataclass(frozen=True)
class CallSite:
    name: str
    start: int
    reaches_stdout: bool = True  # False if its output is captured, piped or redirected


@dataclass(frozen=True)
class Print:
    """A statement that prints."""

    text: str  # with `${NAME}` or `${}` for each part that is computed
    stream: Stream
    start: int
    end: int
    json_of: str = ""  # the variable or function whose value it prints as JSON
    is_object: bool = False  # it prints a dict or an object as the language shows one, which is not JSON

    @property
    def is_prose(self) -> bool:
        """Whether the text begins with literal words, so that it cannot be JSON."""
        text = self.text.lstrip().removeprefix("[")
        first = text[:1]
        return first.isalpha() or not first.isascii() or text.startswith(_DECORATIONS)


@dataclass(eq=False)
class JsonObject:
    """An object that the script builds: JSON text, a dict or an object literal."""

    statement_start: int
    name: str = ""  # the key of `parent` whose value it is
    parent: "JsonObject | None" = None
    keys: dict[str, "Key"] = field(default_factory=dict)
    is_partial: bool = False  # it may have keys that are not written here
    given_to: str = ""  # the variable that holds it, or the function that gets or returns it
    is_argument: bool = False  # the function in `given_to` gets it, and does not return it
    printed_by: Print | None = None

    @property
    def self_and_parents(self) -> list["JsonObject"]:
        objects = [self]
        while objects[-1].parent:
            objects.append(objects[-1].parent)
        return objects


@dataclass(frozen=True, eq=False)
class Key:
    """A key of a `JsonObject`."""

    name: str
    word: str  # the value, if it is written out as one word
    has_object_value: bool  # the value is an object that is written in place
    owner: JsonObject
    start: int
    end: int

    @property
    def refuses(self) -> bool:
        """Whether it may be meant to stop something. For `permissionDecision`, `ask` and a computed value count."""
        if self.name == "permissionDecision":
            return self.word not in ("allow", "defer")
        return self.name in ("decision", "behavior") and self.word in ("block", "deny")


@dataclass(frozen=True)
class ScriptProblem:
    what: str
    offset: int = 0


class FileUse(NamedTuple):
    """A statement that plainly reads or writes a file."""

    path: str  # in Python and JavaScript, only the last part of a path that is joined
    is_write: bool
    range: Range


@dataclass(eq=False)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    jumps: list[int] = field(default_factory=list)  # each return, raise, break and continue
    calls: list[CallSite] = field(default_factory=list)
    prints: list[Print] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    results: dict[str, set[str]] = field(default_factory=dict)  # for each variable, the functions that it is set from
    syntax_error: ScriptProblem | None = None
    has_local_variables: bool = True  # False in a shell, where other functions see a function's variables
    why_unparsed: str = ""  # completes "The script ...", if its structure is not known

    def add_key(self, key: Key) -> None:
        key.owner.keys[key.name] = key
        self.keys.append(key)

    def blocks_around(self, offset: int) -> Iterator[Block]:
        """Yield the blocks that contain the offset, from the innermost up to its function or the whole script."""
        index = bisect_right(self._sorted_blocks, offset, key=lambda each: each.start)
        block: Block | None = self._sorted_blocks[index - 1]
        while block:
            if block.contains(offset):
                yield block
                if block.kind == "function":
                    return
            block = block.parent

    def block_at(self, offset: int) -> Block:
        return next(self.blocks_around(offset))

    def function_at(self, offset: int) -> Block:
        """Return the function that contains the offset. Outside every function, that is the whole script."""
        *_, outermost = self.blocks_around(offset)
        return outermost

    def calls_of(self, function: Block) -> list[CallSite]:
        if function.kind != "function":
            return []
        return self._calls_by_name.get(function.head, [])

    def printer_of(self, key: Key) -> Print | None:
        """Return the statement that prints the key's outermost object unchanged, if one can be found."""
        outermost = key.owner.self_and_parents[-1]
        if outermost.printed_by or not outermost.given_to:
            return outermost.printed_by
        printers = [each for each in self.prints if self._prints_as_json(each, outermost)]
        # The object may be logged as well as printed.
        return min(printers, key=lambda each: each.stream != "stdout", default=None)

    def _prints_as_json(self, statement: Print, value: JsonObject) -> bool:
        if not statement.json_of:
            return False
        builder = self.function_at(value.statement_start)
        if value.is_argument:
            printer = self.function_at(statement.start)
            return printer.head == value.given_to and printer is not builder
        sources = {statement.json_of, *self.results.get(statement.json_of, ())}
        prints_builders_result = builder.head in sources
        is_returned = value.given_to == builder.head
        if is_returned:
            return prints_builders_result
        sees_variable = builder.contains(statement.start) or not self.has_local_variables
        return statement.json_of == value.given_to and (sees_variable or prints_builders_result)

    @cached_property
    def _calls_by_name(self) -> dict[str, list[CallSite]]:
        calls: dict[str, list[CallSite]] = {}
        for call in self.calls:
            calls.setdefault(call.name, []).append(call)
        return calls

    @cached_property
    def _sorted_blocks(self) -> list[Block]:
        """The whole script and then its blocks in the order of the text. This also sets each block's parent."""
        whole_script = Block("script", -1, 2**62)
        blocks = [whole_script, *sorted(self.blocks, key=lambda each: (each.start, -each.end))]
        for candidate, block in pairwise(blocks):
            while candidate.parent and not candidate.contains(block.start):
                candidate = candidate.parent
            block.parent = candidate
        return blocks
