"""The outline of a Python script, which keeps the syntax tree for the rules that ask more of it."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from plugsmith.check.outline import FileUse, Outline, Range
from plugsmith.host.source import BOM

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_LONG_LINE = 2000  # past this column, an offset need not be exact
_PATH_METHODS = ("read_text", "read_bytes", "write_text", "write_bytes")


class StdinRead(NamedTuple):
    """A call that reads all of standard input."""

    range: Range
    is_text: bool


@dataclass(eq=False)
class PythonOutline(Outline):
    text: str = ""
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node of the tree. Each comes before those inside it."""
        return list(ast.walk(self.tree))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def stdin_reads(self) -> list[StdinRead]:
        reads = []
        for call in self._call_nodes:
            stream, _, method = dotted_name(call.func).rpartition(".")
            if method == "load" and call.args:
                stream = dotted_name(call.args[0])
            stream = stream.removeprefix("sys.")
            if method in ("load", "read", "readlines") and stream in ("stdin", "stdin.buffer"):
                reads.append(StdinRead(self.range_of(call), is_text=stream == "stdin"))
        return reads

    @cached_property
    def file_uses(self) -> list[FileUse]:
        uses = []
        for call in self._call_nodes:
            if dotted_name(call.func) == "open" and call.args:
                path = call.args[0]
                is_write = _opens_for_writing(call)
            elif isinstance(call.func, ast.Attribute) and call.func.attr in _PATH_METHODS:
                path = call.func.value
                is_write = call.func.attr.startswith("write")
            else:
                continue
            uses.append(FileUse(self._last_part_of(path), is_write, self.range_of(call)))
        return uses

    def offset(self, line: int, column: int = 0) -> int:
        """Turn a position of `ast`, which counts columns in bytes of UTF-8, into an offset in the text."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        if self.text.isascii() or column > _LONG_LINE:
            return min(start + column, len(self.text))
        bytes_before = self.text[start : start + column].encode()[:column]
        return start + len(bytes_before.decode(errors="ignore"))

    def range_of(self, node: ast.AST) -> Range:
        assert isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.pattern | ast.keyword)
        start = self.offset(node.lineno, node.col_offset)
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return start, end

    def start_of(self, node: ast.AST) -> int:
        return self.range_of(node)[0]

    def source_of(self, node: ast.AST) -> str:
        start, end = self.range_of(node)
        return self.text[start:end]

    def _last_part_of(self, path: ast.expr) -> str:
        """Return "name" for `"name"`, `folder / "name"`, `join(folder, "name")` or a variable that is set to one."""
        variable = dotted_name(path)
        if variable:
            path = self._assigned_values.get(variable, path)
        if isinstance(path, ast.Call) and path.args:
            path = path.args[-1]
        if isinstance(path, ast.BinOp):
            path = path.right
        return string_value(path)

    @cached_property
    def _call_nodes(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def _assigned_values(self) -> dict[str, ast.expr]:
        assignments = [node for node in self.nodes if isinstance(node, ast.Assign)]
        return {dotted_name(each.targets[0]): each.value for each in assignments}

    @cached_property
    def _line_starts(self) -> list[int]:
        first = len(BOM) if self.text.startswith(BOM) else 0
        return [first, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]


def parse(text: str, version: tuple[int, int] | None = None) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text.removeprefix(BOM), feature_version=version)


def dotted_name(node: ast.AST | None) -> str:
    """Return a name such as `sys.stdin.read`, or an empty string for any other expression."""
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return ""
    return ".".join([node.id, *reversed(attributes)])


def string_value(node: ast.AST | None) -> str:
    """Return the value of a string literal, or an empty string for any other expression."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return ""


def _opens_for_writing(call: ast.Call) -> bool:
    modes = call.args[1:2] + [each.value for each in call.keywords if each.arg == "mode"]
    return any(string_value(mode).startswith(("w", "a", "x")) for mode in modes)
