"""Reads Python with `ast`."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import cached_property

from plugsmith.check.outline import (
    COMPUTED,
    Block,
    BlockKind,
    Call,
    Exit,
    Object,
    Outline,
    Print,
    ScriptProblem,
    Stream,
)
from plugsmith.check.readers.text import read_objects
from plugsmith.host.source import BOM

_LONG_LINE = 2000  # past this column, a place need not be exact
_MAX_VALUES = 20  # of one variable
_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit")
_DUMPS = ("json.dumps", "json.dump", "dumps")
_STREAMS: dict[str, Stream] = {
    **dict.fromkeys(("sys.stdout", "sys.stdout.buffer", "stdout"), "stdout"),
    **dict.fromkeys(("sys.stderr", "sys.stderr.buffer", "stderr"), "stderr"),
}
Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class PythonOutline(Outline):
    text: str = ""
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def stdin_reads(self) -> list[tuple[tuple[int, int], bool]]:
        """Each call that reads all of standard input, and whether it reads it as text."""
        reads = []
        for node in (each for each in self.nodes if isinstance(each, ast.Call)):
            stream, _, method = dotted(node.func).rpartition(".")
            if method == "load" and node.args:
                stream = dotted(node.args[0])
            stream = stream.removeprefix("sys.")
            if method in ("load", "read", "readlines") and stream in ("stdin", "stdin.buffer"):
                reads.append((self.range_of(node), stream == "stdin"))
        return reads

    @cached_property
    def file_uses(self) -> list[tuple[str, bool, tuple[int, int]]]:
        """The last part of the path of each file that it plainly reads or writes, with whether it writes it."""
        assigned = {dotted(each.targets[0]): each.value for each in self.nodes if isinstance(each, ast.Assign)}
        uses = []
        for node in (each for each in self.nodes if isinstance(each, ast.Call)):
            if dotted(node.func) == "open" and node.args:
                path, writes = node.args[0], any(string(mode).startswith(("w", "a", "x")) for mode in node.args[1:])
            elif isinstance(node.func, ast.Attribute) and re.fullmatch(r"(read|write)_(text|bytes)", node.func.attr):
                path, writes = node.func.value, node.func.attr.startswith("write")
            else:
                continue
            path = assigned.get(dotted(path), path) if dotted(path) else path
            if isinstance(path, ast.Call) and path.args:  # os.path.join(...) or Path(...)
                path = path.args[-1]
            uses.append((string(path.right if isinstance(path, ast.BinOp) else path), writes, self.range_of(node)))
        return uses

    @cached_property
    def _line_starts(self) -> list[int]:
        first = len(BOM) if self.text.startswith(BOM) else 0
        return [first, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]

    def offset(self, line: int, column: int = 0) -> int:
        """`ast` counts columns in bytes of UTF-8."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        if self.text.isascii() or column > _LONG_LINE:
            return min(start + column, len(self.text))
        return start + len(self.text[start : start + column].encode()[:column].decode(errors="ignore"))

    def range_of(self, node: ast.AST) -> tuple[int, int]:
        assert isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.pattern | ast.keyword)
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def source_of(self, node: ast.AST) -> str:
        start, end = self.range_of(node)
        return self.text[start:end]


def parse(text: str, version: tuple[int, int] | None = None) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text.removeprefix(BOM), feature_version=version)


def read(text: str, *, imported: bool) -> PythonOutline:
    outline = PythonOutline(text=text)
    try:
        outline.tree = parse(text)
    except SyntaxError as error:
        outline.syntax_error = ScriptProblem(
            f"Python cannot compile this: {error.msg}.", outline.offset(error.lineno or 1)
        )
        return outline
    except (ValueError, RecursionError, MemoryError):
        outline.why_unparsed = "is not UTF-8, or is nested too deeply"
        return outline
    if imported:
        outline.tree.body = [each for each in outline.tree.body if not _is_main_block(each)]
    _Reader(outline).read()
    return outline


def dotted(node: ast.AST | None) -> str:
    """A name such as `sys.stdin.read`. It is empty for any other expression."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(names)]) if isinstance(node, ast.Name) else ""


def string(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and isinstance(node.test, ast.Compare) and dotted(node.test.left) == "__name__"


def _says(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_says, node.values))
    if isinstance(node, ast.FormattedValue):
        return f"${{{dotted(node.value)}}}"
    if isinstance(node, ast.BinOp):
        return string(node.left) + COMPUTED
    return string(node) or f"${{{dotted(node)}}}"


def _word(node: ast.AST) -> str:
    return string(node) if string(node).isidentifier() else ""


class _Reader:
    def __init__(self, outline: PythonOutline) -> None:
        self.outline = outline
        self.objects: dict[ast.AST, Object] = {}
        self.printed: dict[ast.AST, Print] = {}
        self.values: dict[str, list[ast.expr]] = {}  # what each variable is given, and each function returns

    def read(self) -> None:
        outline = self.outline
        for node in outline.nodes:
            self._blocks(node)
        for node in outline.nodes:
            if name := self._receiver(node):
                assert isinstance(node, ast.Assign | ast.AnnAssign | ast.Return)
                self.values.setdefault(name, []).extend(filter(None, [node.value]))
                if isinstance(node.value, ast.Call):
                    outline.results.setdefault(name, set()).add(dotted(node.value.func))
        for node in outline.nodes:  # a node comes before those inside it
            if isinstance(node, ast.Call):
                self._call(node)
            elif isinstance(node, ast.Dict):
                self._object(node, list(zip(node.keys, node.values, strict=True)))
            elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Subscript):
                self._object(target, [(target.slice, node.value)]).is_partial = True
            elif isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
                outline.jumps.append(outline.range_of(node)[0])

    def _receiver(self, node: ast.AST | None) -> str:
        """The variable that a statement assigns, or the function from which it returns."""
        if isinstance(node, ast.Assign):
            return dotted(node.targets[0])
        if isinstance(node, ast.AnnAssign):
            return dotted(node.target)
        if isinstance(node, ast.Return):
            return self.outline.function_at(self.outline.range_of(node)[0]).head
        return ""

    def _blocks(self, node: ast.AST) -> None:
        outline = self.outline

        def add(kind: BlockKind, body: list[ast.stmt] | list[ast.expr], head: str = "") -> None:
            if body:
                start, end = outline.range_of(body[0])[0], outline.range_of(body[-1])[1]
                outline.blocks.append(Block(kind, start, end, head, outline.range_of(node)[0]))

        if isinstance(node, Function):
            add("function", node.body, node.name)
        elif isinstance(node, ast.Lambda):
            add("function", [node.body])
        elif isinstance(node, ast.If) and not _is_main_block(node):
            add("branch", node.body, outline.source_of(node.test))
            add("otherwise", node.orelse, outline.source_of(node.test))
        elif isinstance(node, ast.IfExp):
            add("branch", [node.body], outline.source_of(node.test))
            add("otherwise", [node.orelse], outline.source_of(node.test))
        elif isinstance(node, ast.Match):
            for case in node.cases:
                pattern = outline.source_of(case.pattern)
                add("otherwise" if pattern == "_" else "branch", case.body, pattern)
        elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
            add("loop", node.body)
        elif isinstance(node, ast.Try | ast.TryStar):
            add("try", node.body)
            add("finally", node.finalbody)
            for handler in node.handlers:
                add("catch", handler.body, outline.source_of(handler.type) if handler.type else "")

    def _call(self, node: ast.Call) -> None:
        outline, name = self.outline, dotted(node.func)
        outline.calls.append(Call(name.removeprefix("self."), outline.range_of(node)[0]))
        keywords = {each.arg: each.value for each in node.keywords}
        if name in _EXITS:
            self._exit(node.args[0] if node.args else ast.Constant(0), node, set())
        elif name == "print" and node.args:
            file = dotted(keywords["file"]) if "file" in keywords else "stdout"
            self._print(node, node.args[0], _STREAMS.get(file, "elsewhere"))
        elif name.endswith(".write") and node.args:
            self._print(node, node.args[0], _STREAMS.get(name.removesuffix(".write"), "elsewhere"))
        elif name == "json.dump" and len(node.args) > 1:
            self._print(node, node, _STREAMS.get(dotted(node.args[1]), "elsewhere"))
        elif node.keywords:
            self._object(node, [(each, each.value) for each in node.keywords]).is_partial |= name != "dict"

    def _exit(self, status: ast.expr, statement: ast.AST, followed: set[str]) -> None:
        """Add an exit for each value that `status` may have. A function's are placed at its `return`s."""
        name = dotted(status.func if isinstance(status, ast.Call) else status)
        if isinstance(status, ast.IfExp):
            self._exit(status.body, statement, followed)
            self._exit(status.orelse, statement, followed)
        elif name in self.values and name not in followed:
            for value in self.values[name][:_MAX_VALUES]:
                place = self.outline.parents[value] if isinstance(status, ast.Call) else statement
                followed.add(name)
                self._exit(value, place, followed)
        else:
            number = None
            if isinstance(status, ast.JoinedStr) or string(status):  # Python prints the text
                number = 1
            elif isinstance(status, ast.Constant) and isinstance(status.value, int | None):
                number = int(status.value or 0)
            self.outline.exits.append(Exit(number, *self.outline.range_of(statement)))

    def _print(self, statement: ast.Call, value: ast.expr, stream: Stream) -> None:
        start, end = self.outline.range_of(statement)
        if isinstance(value, ast.BinOp) and string(value.right) == "\n":
            value = value.left
        says, json_of, is_object = _says(value), "", False
        function = dotted(value.func) if isinstance(value, ast.Call) else ""
        if isinstance(value, ast.Call) and value.args and function in (*_DUMPS, "str"):
            value = value.args[0]
        if function in _DUMPS:
            json_of = dotted(value.func if isinstance(value, ast.Call) else value)
        else:
            given = self.values.get(dotted(value), [value])
            if given and all(isinstance(each, ast.Dict) for each in given):
                value, is_object = given[0], True
        self.printed[value] = Print(says, stream, start, end, json_of, is_object)
        self.outline.prints.append(self.printed[value])
        if value in self.objects:
            self.objects[value].printed_by = self.printed[value]
        if says.lstrip().startswith('{"'):
            for top in read_objects(self.outline, self.outline.text, start, end, start):
                top.printed_by = self.printed[value]

    def _object(self, node: ast.expr, entries: list[tuple[ast.AST | None, ast.expr]]) -> Object:
        outline = self.outline
        if node not in self.objects:
            user = outline.parents[node]
            made = Object(outline.range_of(node)[0], given_to=self._receiver(user), printed_by=self.printed.get(node))
            if isinstance(user, ast.Call):
                made.given_to, made.is_argument = dotted(user.func), True
            self.objects[node] = made
        within = self.objects[node]
        for key, value in entries:
            name = key.arg if isinstance(key, ast.keyword) else string(key)
            if not key or not name:
                within.is_partial = True
                continue
            opens = isinstance(value, ast.Dict) or (isinstance(value, ast.Call) and dotted(value.func) == "dict")
            outline.add_key(name, _word(value), opens, within, *outline.range_of(key))
            if opens:
                self.objects[value] = Object(within.statement_start, name, within)
        return within
