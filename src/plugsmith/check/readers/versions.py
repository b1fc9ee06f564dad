"""Finds what a Python script needs that Python 3.9, the `python3` of macOS, lacks."""

import ast
import sys
from collections.abc import Iterator

from plugsmith.check.outline import ScriptProblem
from plugsmith.check.readers.python_outline import FunctionNode, PythonOutline, dotted_name, parse

_VERSION_BY_NAME = {
    "dataclasses.KW_ONLY": "3.10",
    "itertools.pairwise": "3.10",
    "types.NoneType": "3.10",
    "types.UnionType": "3.10",
    "typing.Concatenate": "3.10",
    "typing.ParamSpec": "3.10",
    "typing.TypeAlias": "3.10",
    "typing.TypeGuard": "3.10",
    "asyncio.TaskGroup": "3.11",
    "asyncio.timeout": "3.11",
    "contextlib.chdir": "3.11",
    "datetime.UTC": "3.11",
    "enum.StrEnum": "3.11",
    "hashlib.file_digest": "3.11",
    "tomllib": "3.11",
    "typing.LiteralString": "3.11",
    "typing.Never": "3.11",
    "typing.NotRequired": "3.11",
    "typing.Required": "3.11",
    "typing.Self": "3.11",
    "typing.assert_never": "3.11",
    "itertools.batched": "3.12",
    "typing.override": "3.12",
}
_KEYWORDS_SINCE_3_10 = {"zip": {"strict"}, "dataclass": {"slots", "kw_only"}, "field": {"kw_only"}}
_BUILTIN_TYPES = ("str", "int", "float", "bool", "bytes", "list", "dict", "set", "tuple")


def find_newer_features(outline: PythonOutline) -> Iterator[ScriptProblem]:
    yield from _find_newer_syntax(outline)
    annotations = _annotation_nodes(outline)
    evaluates_annotations = not any(_is_future_annotations(node) for node in outline.nodes)
    for node in outline.nodes:
        if not isinstance(node, ast.stmt | ast.expr):
            continue
        in_annotation = node in annotations
        if in_annotation and not (evaluates_annotations and _is_evaluated(outline, node)):
            continue
        what = _describe_newer_feature(outline, node, in_annotation=in_annotation)
        if what and not _is_optional(outline, node):
            yield ScriptProblem(what, outline.start_of(node))


def _find_newer_syntax(outline: PythonOutline) -> Iterator[ScriptProblem]:
    try:
        parse(outline.text, (3, 9))
    except SyntaxError as error:
        if "Parenthesized context" not in error.msg:  # 3.9 takes them, though it does not promise to
            yield ScriptProblem(f"{error.msg}.", outline.offset(error.lineno or 1))


def _is_future_annotations(node: ast.AST) -> bool:
    return isinstance(node, ast.alias) and node.name == "annotations"


def _annotation_nodes(outline: PythonOutline) -> set[ast.AST]:
    nodes: set[ast.AST] = set()
    for node in outline.nodes:
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation:
            nodes.update(ast.walk(annotation))
    return nodes


def _is_evaluated(outline: PythonOutline, annotation: ast.AST) -> bool:
    """Python evaluates every annotation except those of a function's local variables."""
    statement = annotation
    while not isinstance(statement, ast.stmt):
        statement = outline.parents[statement]
    if isinstance(statement, FunctionNode):
        return True
    return outline.function_at(outline.start_of(statement)).kind == "script"


def _is_optional(outline: PythonOutline, node: ast.AST) -> bool:
    """Whether the node is an import with a fallback, or is only there for a type checker."""
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    for block in outline.blocks_around(outline.start_of(node)):
        if "TYPE_CHECKING" in block.head or (is_import and block.kind in ("try", "catch")):
            return True
    return False


def _describe_newer_feature(outline: PythonOutline, node: ast.AST, *, in_annotation: bool) -> str:
    if _is_type_union(node, in_annotation=in_annotation):
        return "`|` between types needs Python 3.10."
    if isinstance(node, ast.JoinedStr) and _reuses_its_quote(outline, node):
        return "An f-string's own quote inside its braces needs Python 3.12."
    if isinstance(node, ast.Call):
        function = dotted_name(node.func).removeprefix("dataclasses.")
        for keyword in node.keywords:
            if keyword.arg in _KEYWORDS_SINCE_3_10.get(function, ()):
                return f"`{function}({keyword.arg}=...)` needs Python 3.10."
    for name in _names_used_by(node):
        if name in _VERSION_BY_NAME:
            return f"`{name}` needs Python {_VERSION_BY_NAME[name]}."
    return ""


def _names_used_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [dotted_name(node)]
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    if isinstance(node, ast.ImportFrom) and node.module:
        return [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
    return []


def _is_type_union(node: ast.AST, *, in_annotation: bool) -> bool:
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.BitOr):
        return False
    ends_in_none = isinstance(node.right, ast.Constant) and node.right.value is None
    return in_annotation or ends_in_none or dotted_name(node.left) in _BUILTIN_TYPES


def _reuses_its_quote(outline: PythonOutline, node: ast.JoinedStr) -> bool:
    if sys.version_info < (3, 12):  # there it is a syntax error, which is reported as such
        return False
    source = outline.source_of(node)
    if not source.startswith(("f'", 'f"')) or "\n" in source:
        return False
    quote = source[1]
    if source.startswith(f"f{quote * 3}") or not source.endswith(quote):
        return False
    fields = [each.value for each in node.values if isinstance(each, ast.FormattedValue)]
    return any(quote in outline.source_of(each) for each in fields)
