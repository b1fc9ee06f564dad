"""What a reader finds in a script, in the same terms for every language. Positions are offsets in its text."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

ENVELOPE = "hookSpecificOutput"
# A value that is only known when the script runs. Where it is a variable's, its name stands between the braces.
COMPUTED = "${}"

BlockKind = Literal["script", "function", "branch", "otherwise", "loop", "try", "catch", "finally"]
Stream = Literal["stdout", "stderr", "elsewhere"]


@dataclass(eq=False)
class Block:
    """`head` is a function's name, the test before a branch, or the errors that a `catch` names."""

    kind: BlockKind
    start: int
    end: int
    head: str = ""
    statement: int = -1  # where its `if`, `case` or `try` begins, which its sibling blocks share
    parent: "Block | None" = None

    def contains(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True)
class Exit:
    status: int | None  # None where it is computed
    start: int
    end: int


@dataclass(frozen=True)
class Call:
    name: str
    start: int
    reaches_stdout: bool = True  # what it prints goes to the script's own stdout


@dataclass(frozen=True)
class Print:
    """`says` is the printed text, with `${NAME}` for each part that is computed."""

    text: str
    stream: Stream
    start: int
    end: int
    json_of: str = ""  # the variable or function whose value it prints as JSON
    is_object: bool = False  # it prints a dict or an object as the language shows one, which is not JSON

    @property
    def is_prose(self) -> bool:
        """Whether it begins with literal words, so that it cannot be JSON."""
        text = self.text.lstrip().removeprefix("[")
        return bool(text) and (text[0].isalpha() or not text[0].isascii() or text[:2] in ("--", "==", "**", "##"))


@dataclass(eq=False)
class Object:
    """A JSON object, a dict or an object literal. `name` is the key of `parent` whose value it is."""

    statement_start: int  # the statement that builds it
    name: str = ""
    parent: "Object | None" = None
    keys: dict[str, "Key"] = field(default_factory=dict)
    is_partial: bool = False  # it may have keys that are not written here
    given_to: str = ""  # the variable that holds it, or the function that gets or returns it
    is_argument: bool = False  # the function in `given_to` gets it
    printed_by: Print | None = None

    @property
    def self_and_parents(self) -> list["Object"]:
        """Itself, and then each object around it."""
        objects = [self]
        while objects[-1].parent:
            objects.append(objects[-1].parent)
        return objects


@dataclass(frozen=True, eq=False)
class Key:
    name: str
    word: str  # the value, where it is written out as one word
    has_object_value: bool  # the value is an object written in place
    owner: Object
    start: int
    end: int

    @property
    def refuses(self) -> bool:
        """Whether it means to stop something, in the right words or not. A computed decision may."""
        if self.name == "permissionDecision":
            return self.word not in ("allow", "defer")
        return self.name in ("decision", "behavior") and self.word in ("block", "deny")


@dataclass(frozen=True)
class ScriptProblem:
    what: str
    offset: int = 0


@dataclass(eq=False)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    jumps: list[int] = field(default_factory=list)  # each return, raise, break and continue
    calls: list[Call] = field(default_factory=list)
    prints: list[Print] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    results: dict[str, set[str]] = field(default_factory=dict)  # for each variable, the functions that it is set from
    syntax_error: ScriptProblem | None = None
    has_local_variables: bool = True  # a shell's are seen in other functions too
    why_unparsed: str = ""  # why the script's structure is not known

    def add_key(self, name: str, word: str, opens: bool, within: Object, start: int, end: int) -> None:
        within.keys[name] = Key(name, word, opens, within, start, end)
        self.keys.append(within.keys[name])

    def blocks_around(self, offset: int) -> Iterator[Block]:
        """The innermost first, up to and including the function or the script."""
        block: Block | None = self._nested[bisect_right(self._nested, offset, key=lambda each: each.start) - 1]
        while block:
            if block.contains(offset):
                yield block
                if block.kind == "function":
                    return
            block = block.parent

    def block_at(self, offset: int) -> Block:
        return next(self.blocks_around(offset))

    def function_at(self, offset: int) -> Block:
        """Or the whole script, outside every function."""
        return [*self.blocks_around(offset)][-1]

    def calls_of(self, function: Block) -> list[Call]:
        return self._calls_by_name.get(function.head, []) if function.kind == "function" else []

    def printer_of(self, key: Key) -> Print | None:
        """The statement that prints the key's object as it is written, where that can be told."""
        top = key.owner.self_and_parents[-1]
        if top.printed_by or not top.given_to:
            return top.printed_by
        printers = [each for each in self.prints if each.json_of and self._prints(each, top)]
        return min(printers, key=lambda each: each.stream != "stdout", default=None)  # it may be logged too

    def _prints(self, statement: Print, top: Object) -> bool:
        printed_in, built_in = self.function_at(statement.start), self.function_at(top.statement_start)
        if top.is_argument:
            return printed_in.head == top.given_to and printed_in is not built_in
        is_result = built_in.head in (statement.json_of, *self.results.get(statement.json_of, ()))
        if top.given_to == built_in.head:  # it is returned
            return is_result
        is_visible = built_in.contains(statement.start) or not self.has_local_variables
        return statement.json_of == top.given_to and (is_visible or is_result)

    @cached_property
    def _calls_by_name(self) -> dict[str, list[Call]]:
        calls: dict[str, list[Call]] = {}
        for call in self.calls:
            calls.setdefault(call.name, []).append(call)
        return calls

    @cached_property
    def _nested(self) -> list[Block]:
        """The blocks in the order of the text, each with its parent."""
        blocks = [Block("script", -1, 2**62), *sorted(self.blocks, key=lambda each: (each.start, -each.end))]
        for previous, block in pairwise(blocks):
            while previous.parent and not previous.contains(block.start):
                previous = previous.parent
            block.parent = previous
        return blocks
