"""Makes the outline of a Python script with `ast`."""

import ast
from collections.abc import Sequence

from plugsmith.check.outline import (
    COMPUTED,
    Block,
    BlockKind,
    CallSite,
    Exit,
    JsonObject,
    Key,
    Print,
    ScriptProblem,
    Stream,
)
from plugsmith.check.readers.python_outline import FunctionNode, PythonOutline, dotted_name, parse, string_value
from plugsmith.check.readers.text import read_objects

_MAX_VALUES = 20  # of one variable
_EXIT_FUNCTIONS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit")
_JSON_FUNCTIONS = ("json.dumps", "json.dump", "dumps")
_STREAMS: dict[str, Stream] = {
    "stdout": "stdout",
    "sys.stdout": "stdout",
    "sys.stdout.buffer": "stdout",
    "stderr": "stderr",
    "sys.stderr": "stderr",
    "sys.stderr.buffer": "stderr",
}


def read(text: str, *, imported: bool) -> PythonOutline:
    """In a module that is `imported`, the block under `if __name__ == "__main__"` does not run and is left out."""
    outline = PythonOutline(text=text)
    try:
        outline.tree = parse(text)
    except SyntaxError as error:
        offset = outline.offset(error.lineno or 1)
        outline.syntax_error = ScriptProblem(f"Python cannot compile this: {error.msg}.", offset)
        return outline
    except (ValueError, RecursionError, MemoryError):
        outline.why_unparsed = "is not UTF-8, or is nested too deeply"
        return outline
    if imported:
        outline.tree.body = [each for each in outline.tree.body if not _is_main_block(each)]
    _PythonReader(outline).read()
    return outline


class _PythonReader:
    def __init__(self, outline: PythonOutline) -> None:
        self.outline = outline
        self.objects: dict[ast.AST, JsonObject] = {}
        self.prints: dict[ast.AST, Print] = {}  # by the printed value
        self.values: dict[str, list[ast.expr]] = {}  # what each variable is set to, and each function returns

    def read(self) -> None:
        # The order matters: a `return` needs to know its function, and an exit the values of its variable.
        for step in (self._read_blocks, self._read_value, self._read_node):
            for node in self.outline.nodes:
                step(node)

    def _read_blocks(self, node: ast.AST) -> None:
        if isinstance(node, FunctionNode):
            self._add_block("function", node, node.body, node.name)
        elif isinstance(node, ast.Lambda):
            self._add_block("function", node, [node.body])
        elif isinstance(node, ast.If) and not _is_main_block(node):
            self._add_branches(node, node.body, node.orelse)
        elif isinstance(node, ast.IfExp):
            self._add_branches(node, [node.body], [node.orelse])
        elif isinstance(node, ast.Match):
            self._add_cases(node)
        elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
            self._add_block("loop", node, node.body)
        elif isinstance(node, ast.Try | ast.TryStar):
            self._add_try(node)

    def _add_branches(self, node: ast.If | ast.IfExp, body: Sequence[ast.AST], otherwise: Sequence[ast.AST]) -> None:
        test = self.outline.source_of(node.test)
        self._add_block("branch", node, body, test)
        self._add_block("otherwise", node, otherwise, test)

    def _add_cases(self, node: ast.Match) -> None:
        for case in node.cases:
            pattern = self.outline.source_of(case.pattern)
            kind: BlockKind = "otherwise" if pattern == "_" else "branch"
            self._add_block(kind, node, case.body, pattern)

    def _add_try(self, node: ast.Try | ast.TryStar) -> None:
        self._add_block("try", node, node.body)
        self._add_block("finally", node, node.finalbody)
        for handler in node.handlers:
            errors = self.outline.source_of(handler.type) if handler.type else ""
            self._add_block("catch", node, handler.body, errors)

    def _add_block(self, kind: BlockKind, statement: ast.AST, body: Sequence[ast.AST], head: str = "") -> None:
        if not body:
            return
        start = self.outline.start_of(body[0])
        _, end = self.outline.range_of(body[-1])
        self.outline.blocks.append(Block(kind, start, end, head, self.outline.start_of(statement)))

    def _read_value(self, node: ast.AST) -> None:
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.Return):
            return
        name = self._receiver(node)
        if not name:
            return
        values = self.values.setdefault(name, [])
        if node.value:
            values.append(node.value)
        if isinstance(node.value, ast.Call):
            self.outline.results.setdefault(name, set()).add(dotted_name(node.value.func))

    def _receiver(self, node: ast.AST) -> str:
        """Return the variable that a statement sets, or the function from which it returns."""
        if isinstance(node, ast.Assign):
            return dotted_name(node.targets[0])
        if isinstance(node, ast.AnnAssign):
            return dotted_name(node.target)
        if isinstance(node, ast.Return):
            return self.outline.function_at(self.outline.start_of(node)).head
        return ""

    def _read_node(self, node: ast.AST) -> None:
        if isinstance(node, ast.Call):
            self._read_call(node)
        elif isinstance(node, ast.Dict):
            owner = self._object_for(node)
            for key, value in zip(node.keys, node.values, strict=True):
                self._add_key(owner, key, value)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            owner = self._object_for(node.targets[0])
            owner.is_partial = True
            self._add_key(owner, node.targets[0].slice, node.value)
        elif isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
            self.outline.jumps.append(self.outline.start_of(node))

    def _read_call(self, call: ast.Call) -> None:
        name = dotted_name(call.func)
        self.outline.calls.append(CallSite(name.removeprefix("self."), self.outline.start_of(call)))
        if name in _EXIT_FUNCTIONS:
            status = call.args[0] if call.args else ast.Constant(0)
            self._add_exits(status, call, visited=set())
        elif name == "print" and call.args:
            self._add_print(call, call.args[0], _file_of_print(call))
        elif name.endswith(".write") and call.args:
            self._add_print(call, call.args[0], name.removesuffix(".write"))
        elif name == "json.dump" and len(call.args) > 1:
            self._add_print(call, call, dotted_name(call.args[1]))
        elif call.keywords:
            self._read_keywords(call)

    def _read_keywords(self, call: ast.Call) -> None:
        """Keyword arguments are read as an object: all of one for `dict`, and a part of one for a helper."""
        owner = self._object_for(call)
        if dotted_name(call.func) != "dict":
            owner.is_partial = True
        for keyword in call.keywords:
            self._add_key(owner, keyword, keyword.value)

    def _add_exits(self, status: ast.expr, statement: ast.AST, visited: set[str]) -> None:
        """Add an exit for each value that `status` may have. With `sys.exit(main())`, they are at main's `return`s."""
        name = _variable_or_function(status)
        if isinstance(status, ast.IfExp):
            self._add_exits(status.body, statement, visited)
            self._add_exits(status.orelse, statement, visited)
        elif name in self.values and name not in visited:
            visited.add(name)
            for value in self.values[name][:_MAX_VALUES]:
                if isinstance(status, ast.Call):
                    statement = self.outline.parents[value]
                self._add_exits(value, statement, visited)
        else:
            self.outline.exits.append(Exit(_status_of(status), *self.outline.range_of(statement)))

    def _add_print(self, call: ast.Call, value: ast.expr, file: str) -> None:
        if isinstance(value, ast.BinOp) and string_value(value.right) == "\n":
            value = value.left
        text = _printed_text(value)
        converter, value = _unwrap_converter(value)
        json_of = ""
        literal = None
        if converter in _JSON_FUNCTIONS:
            json_of = _variable_or_function(value)
        else:
            literal = self._dict_literal_in(value)
        value = literal or value

        start, end = self.outline.range_of(call)
        statement = Print(text, _STREAMS.get(file, "elsewhere"), start, end, json_of, is_object=bool(literal))
        self.outline.prints.append(statement)
        self.prints[value] = statement
        if value in self.objects:
            self.objects[value].printed_by = statement
        if text.lstrip().startswith('{"'):
            for each in read_objects(self.outline, self.outline.text, start, end, start):
                each.printed_by = statement

    def _dict_literal_in(self, value: ast.expr) -> ast.expr | None:
        """Return the value if it is a dict literal. For a variable that is only ever set to such, return the first."""
        candidates = self.values.get(dotted_name(value), [value])
        if candidates and all(isinstance(each, ast.Dict) for each in candidates):
            return candidates[0]
        return None

    def _object_for(self, node: ast.expr) -> JsonObject:
        if node in self.objects:  # an inner object was made together with its key
            return self.objects[node]
        result = JsonObject(self.outline.start_of(node), printed_by=self.prints.get(node))
        parent = self.outline.parents[node]
        if isinstance(parent, ast.Call):
            result.given_to = dotted_name(parent.func)
            result.is_argument = True
        else:
            result.given_to = self._receiver(parent)
        self.objects[node] = result
        return result

    def _add_key(self, owner: JsonObject, key: ast.AST | None, value: ast.expr) -> None:
        name = key.arg if isinstance(key, ast.keyword) else string_value(key)
        if not key or not name:  # `**more`, or a computed key
            owner.is_partial = True
            return
        word = string_value(value)
        if not word.isidentifier():
            word = ""
        has_object_value = _is_dict(value)
        self.outline.add_key(Key(name, word, has_object_value, owner, *self.outline.range_of(key)))
        if has_object_value:
            self.objects[value] = JsonObject(owner.statement_start, name, owner)


def _is_main_block(node: ast.AST) -> bool:
    if not isinstance(node, ast.If) or not isinstance(node.test, ast.Compare):
        return False
    return dotted_name(node.test.left) == "__name__"


def _is_dict(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return dotted_name(node.func) == "dict"
    return isinstance(node, ast.Dict)


def _variable_or_function(node: ast.expr) -> str:
    """Return "name" for both `name` and `name(...)`."""
    if isinstance(node, ast.Call):
        return dotted_name(node.func)
    return dotted_name(node)


def _unwrap_converter(node: ast.expr) -> tuple[str, ast.expr]:
    """Split `json.dumps(value)` or `str(value)` into the function's name and the value. Other nodes have no name."""
    if isinstance(node, ast.Call) and node.args:
        function = dotted_name(node.func)
        if function in (*_JSON_FUNCTIONS, "str"):
            return function, node.args[0]
    return "", node


def _file_of_print(call: ast.Call) -> str:
    for keyword in call.keywords:
        if keyword.arg == "file":
            return dotted_name(keyword.value)
    return "stdout"


def _status_of(argument: ast.expr) -> int | None:
    if isinstance(argument, ast.JoinedStr) or string_value(argument):
        return 1  # Python prints the text, and exits with 1
    if isinstance(argument, ast.Constant) and isinstance(argument.value, int | None):
        return int(argument.value or 0)
    return None


def _printed_text(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(_printed_text(part) for part in node.values)
    if isinstance(node, ast.FormattedValue):
        return f"${{{dotted_name(node.value)}}}"
    if isinstance(node, ast.BinOp):
        return string_value(node.left) + COMPUTED
    return string_value(node) or f"${{{dotted_name(node)}}}"
