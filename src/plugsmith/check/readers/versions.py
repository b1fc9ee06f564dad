"""What a Python script needs that Python 3.9 lacks."""

import ast
import sys
from collections.abc import Iterator

from plugsmith.check.outline import ScriptProblem
from plugsmith.check.readers.python import Function, PythonOutline, dotted, parse

_NEW_NAMES = {
    **dict.fromkeys(("itertools.pairwise", "typing.TypeAlias", "typing.TypeGuard", "typing.ParamSpec"), "3.10"),
    **dict.fromkeys(("typing.Concatenate", "types.NoneType", "types.UnionType", "dataclasses.KW_ONLY"), "3.10"),
    **dict.fromkeys(("tomllib", "datetime.UTC", "enum.StrEnum", "contextlib.chdir", "hashlib.file_digest"), "3.11"),
    **dict.fromkeys(("typing.Self", "typing.Never", "typing.NotRequired", "typing.Required"), "3.11"),
    **dict.fromkeys(("typing.LiteralString", "typing.assert_never", "asyncio.TaskGroup", "asyncio.timeout"), "3.11"),
    **dict.fromkeys(("itertools.batched", "typing.override"), "3.12"),
}
_NEW_KEYWORDS = {"zip": {"strict"}, "dataclass": {"slots", "kw_only"}, "field": {"kw_only"}}
_TYPES = ("str", "int", "float", "bool", "bytes", "list", "dict", "set", "tuple")


def find_newer_features(outline: PythonOutline) -> Iterator[ScriptProblem]:
    try:
        parse(outline.text, (3, 9))
    except SyntaxError as error:
        if "Parenthesized context" not in error.msg:  # 3.9 takes them, though it does not promise to
            yield ScriptProblem(f"{error.msg}.", outline.offset(error.lineno or 1))
    postponed = any(isinstance(node, ast.alias) and node.name == "annotations" for node in outline.nodes)
    annotations = {inner for node in outline.nodes for inner in _annotation_parts(node)}
    for node in outline.nodes:
        if not isinstance(node, ast.stmt | ast.expr):
            continue
        if node in annotations and (postponed or not _is_evaluated(outline, node)):
            continue
        what = _new_part(outline, node, in_annotation=node in annotations)
        if what and not _is_provided_for(outline, node):
            yield ScriptProblem(what, outline.range_of(node)[0])


def _annotation_parts(node: ast.AST) -> Iterator[ast.AST]:
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return ast.walk(annotation) if annotation else iter(())


def _is_evaluated(outline: PythonOutline, annotation: ast.AST) -> bool:
    """Python skips the annotations of a function's variables."""
    statement = annotation
    while not isinstance(statement, ast.stmt):
        statement = outline.parents[statement]
    return isinstance(statement, Function) or outline.function_at(outline.range_of(statement)[0]).kind == "script"


def _is_provided_for(outline: PythonOutline, node: ast.AST) -> bool:
    blocks = outline.blocks_around(outline.range_of(node)[0])
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return any((is_import and each.kind in ("try", "catch")) or "TYPE_CHECKING" in each.head for each in blocks)


def _new_part(outline: PythonOutline, node: ast.AST, *, in_annotation: bool) -> str:
    names = [dotted(node)] if isinstance(node, ast.Attribute) else []
    if isinstance(node, ast.Import):
        names = [each.name for each in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [node.module or "", *(f"{node.module}.{each.name}" for each in node.names)]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        is_none = isinstance(node.right, ast.Constant) and node.right.value is None
        if in_annotation or is_none or dotted(node.left) in _TYPES:
            return "`|` between types needs Python 3.10."
    elif isinstance(node, ast.Call):
        function = dotted(node.func).removeprefix("dataclasses.")
        for keyword in (each.arg for each in node.keywords if each.arg in _NEW_KEYWORDS.get(function, ())):
            return f"`{function}({keyword}=...)` needs Python 3.10."
    elif isinstance(node, ast.JoinedStr) and _reuses_its_quote(outline, node):
        return "An f-string's own quote inside its braces needs Python 3.12."
    return next((f"`{name}` needs Python {_NEW_NAMES[name]}." for name in names if name in _NEW_NAMES), "")


def _reuses_its_quote(outline: PythonOutline, node: ast.JoinedStr) -> bool:
    written = outline.source_of(node)
    if (
        sys.version_info < (3, 12)
        or "\n" in written
        or not written.startswith(("f'", 'f"'))
        or written[1:4] in ('"""', "'''")
    ):
        return False
    fields = (each.value for each in node.values if isinstance(each, ast.FormattedValue))
    return written[-1] == written[1] and any(written[1] in outline.source_of(each) for each in fields)
