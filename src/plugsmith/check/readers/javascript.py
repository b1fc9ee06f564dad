"""Makes the outline of JavaScript or TypeScript from its strings, comments and brackets. It is no full parser."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from plugsmith.check.outline import (
    COMPUTED,
    Block,
    BlockKind,
    CallSite,
    Exit,
    FileUse,
    JsonObject,
    Key,
    Outline,
    Print,
    Stream,
    parse_status,
)
from plugsmith.check.readers.javascript_text import blank, end_of_text_before, text_before
from plugsmith.check.readers.text import read_objects, read_roughly

_BLOCK_KINDS: dict[str, BlockKind] = {
    "=>": "function",
    "if": "branch",
    "switch": "branch",
    "else": "otherwise",
    "for": "loop",
    "while": "loop",
    "try": "try",
    "catch": "catch",
    "finally": "finally",
}
_NEEDS_A_TEST = ("if", "switch", "for", "while")
_TAKES_PARENTHESES = (*_NEEDS_A_TEST, "catch")
_CONTINUES_A_STATEMENT = ("else", "catch", "finally")
_BEFORE_AN_OBJECT = (*"(,=:?[|&", "return", "...")
_STREAMS: dict[str, Stream] = {
    "console.log": "stdout",
    "console.info": "stdout",
    "process.stdout.write": "stdout",
    "console.error": "stderr",
    "console.warn": "stderr",
    "process.stderr.write": "stderr",
}
_MAX_BODY_WITHOUT_BRACES = 400

_BLOCK_KEYWORD = re.compile(r"(?<![\w$.])(?:if|switch|for|while|catch|else|try|finally)\b|=>")
_JUMP = re.compile(r"\b(?:return|throw|break|continue)\b(?!:)")
_CALL = re.compile(r"(?<![\w$.]) (?P<name> [A-Za-z_$][\w$.]{0,80}+ ) [ \t]{0,9} \(", re.VERBOSE)
_NUMBER_ASSIGNMENT = re.compile(r"\b(\w{1,40}) ?= ?(\d)\b")
_EXIT_CODE = re.compile(r"process\.exitCode ?=(?!=) ?(?P<status>[^;\n}]{1,80})")
_CHOICE = re.compile(r"[^?]*\? ?(\w+) ?: ?(\w+)")  # test ? a : b
_STRINGIFY = re.compile(
    r"""
    (?: `\$\{ )? JSON\.stringify\( \s*
    (?: (?P<name> [\w$]+ ) (?=[(),]) )?     # a variable or a call, if no object is written in place
    """,
    re.VERBOSE,
)
_FUNCTION_BODY = re.compile(r"(?: :[ ]?[^{};=\n]{1,80} )? \s* \{  # maybe after a return type", re.VERBOSE)

# These are searched for in the text before a place, so they end in `$`.
_FUNCTION_NAME = re.compile(
    r"""
    (?P<name> [\w$]+ ) \s*
    (?: [=:] \s* (?:async\s*)? (?:function\s*)? )? $
    """,
    re.VERBOSE,
)
_ARROW_NAME = re.compile(r"(?P<name>[\w$]+) ?= ?(?:async ?)?[\w$]*$")
_RECEIVER = re.compile(
    r"""
    (?P<name> [\w$]+ )
    (?: \(                          # a function is called with it
      | (?: :[ ]?\w+ )? [ ]?=       # a variable, maybe with a type, is set to it
    ) \s* $
    """,
    re.VERBOSE,
)
_RESULT_VARIABLE = re.compile(r"\b(?P<name>\w+) =(?: await)?$")

_OBJECT_ENTRY = re.compile(
    r"""
    [{,] \s*+
    (?: (?P<unknown_keys> \.\.\. | \[ )     # a spread, or a computed key
      | ["']? (?P<key> [\w$]{1,40} ) ["']? \s*+ (?=[:,}])
    )
    """,
    re.VERBOSE,
)
_PROPERTY_ASSIGNMENT = re.compile(r"\.(?P<key>\w{1,40}) ?(?==[^=>])")
_ENTRY_VALUE = re.compile(
    r"""
    [:=] \s*
    (?: (?P<object> \{ )
      | ["'`] (?P<word> \w{1,40} ) ["'`] (?!\s*\|)      # but not a type such as "allow" | "deny"
    )
    """,
    re.VERBOSE,
)

_PATH = r"""
    (?: [\w.]{1,40} \( [^()\n]{0,200} ,[ ]? )?      # the start of join(folder, "name")
    ["'] (?P<path> [\w./-]{1,80} ) ["'] \)?
"""
_PATH_ASSIGNMENT = re.compile(rf"\b (?P<variable> \w{{1,40}} ) [ ]=[ ] {_PATH} ;? [\r\n]", re.VERBOSE)
_FILE_CALL = re.compile(
    rf"""
    \b (?P<action> read|write|append ) File (?:Sync)? \(
    (?: {_PATH} | (?P<variable> \w+ ) ) [,)]
    """,
    re.VERBOSE,
)


@dataclass(eq=False)
class JavaScriptOutline(Outline):
    code: str = ""  # the text with its comments blanked
    bare: str = ""  # the same, with the insides of strings and regular expressions blanked too
    closers: dict[int, int] = field(default_factory=dict)  # for each opening bracket, where it is closed

    def is_code(self, offset: int) -> bool:
        """Whether JavaScript stands here, rather than the text of a string or a comment."""
        return not self.bare[offset].isspace()

    @cached_property
    def file_uses(self) -> list[FileUse]:
        paths = {found["variable"]: found["path"] for found in _PATH_ASSIGNMENT.finditer(self.code)}
        uses = []
        for call in _FILE_CALL.finditer(self.code):
            path = call["path"] or paths.get(call["variable"], "")
            uses.append(FileUse(path, call["action"] != "read", call.span()))
        return uses


def read(text: str) -> Outline:
    code, bare = blank(text)
    closers = _pair_brackets(bare)
    if closers is None:
        return read_roughly(code, "has brackets that do not pair up")
    outline = JavaScriptOutline(code=code, bare=bare, closers=closers)
    _JavaScriptReader(outline).read()
    return outline


def _pair_brackets(bare: str) -> dict[int, int] | None:
    """Return where each opening bracket is closed, or None if the brackets do not pair up."""
    closers = {}
    unclosed: list[int] = []
    for bracket in re.finditer(r"[(){}\[\]]", bare):
        if bracket[0] in "({[":
            unclosed.append(bracket.start())
        elif unclosed and bare[unclosed[-1]] + bracket[0] in ("()", "{}", "[]"):
            closers[unclosed.pop()] = bracket.start()
        else:
            return None
    return None if unclosed else closers


def _find_name(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found["name"] if found else ""


class _JavaScriptReader:
    def __init__(self, outline: JavaScriptOutline) -> None:
        self.outline = outline
        self.code = outline.code
        self.bare = outline.bare
        self.closers = outline.closers
        self.openers = {end: start for start, end in outline.closers.items()}
        self.statements: dict[int, int] = {}  # for the end of each block, the start of its statement
        self.prints: dict[int, Print] = {}  # by the start of the printed value
        self.objects: dict[int, JsonObject] = {}  # by their opening brace
        self.numbers: dict[str, list[str]] = {}  # the numbers that each variable is set to
        for name, number in dict.fromkeys(_NUMBER_ASSIGNMENT.findall(self.bare)):
            self.numbers.setdefault(name, []).append(number)

    def read(self) -> None:
        # The order matters: an object needs to know its function, and the statement that prints it.
        for keyword in _BLOCK_KEYWORD.finditer(self.bare):
            self._read_block(keyword)
        for call in _CALL.finditer(self.bare):
            self._read_call_or_function(call)
        for found in _EXIT_CODE.finditer(self.bare):
            self._add_exits(found["status"].strip(), *found.span())
        for start in sorted(self.closers):
            if self.bare[start] == "{" and text_before(self.bare, start).endswith(_BEFORE_AN_OBJECT):
                self._read_object(start)
        for found in _PROPERTY_ASSIGNMENT.finditer(self.bare):
            self._add_key(found, JsonObject(found.start(), is_partial=True))
        self.outline.jumps = [found.start() for found in _JUMP.finditer(self.bare)]

    def _skip_spaces(self, offset: int) -> int:
        while self.bare[offset : offset + 1].isspace():
            offset += 1
        return offset

    def _step_over(self, offset: int) -> int:
        """Return the offset after this character or, if it opens a bracket, after the closing one."""
        return self.closers.get(offset, offset) + 1

    def _read_block(self, found: re.Match[str]) -> None:
        keyword = found[0]
        start = self._skip_spaces(found.end())
        head = ""
        if keyword == "=>":
            head = self._arrow_function_name(found.start())
        elif keyword in _TAKES_PARENTHESES and self.bare.startswith("(", start):
            if keyword in _NEEDS_A_TEST:
                head = self.code[start + 1 : self.closers[start]]
            start = self._skip_spaces(self._step_over(start))
        elif keyword in _NEEDS_A_TEST:
            return
        end = self._body_end(start)
        self.statements[end] = self._statement_start(found)
        self.outline.blocks.append(Block(_BLOCK_KINDS[keyword], start, end, head, self.statements[end]))

    def _statement_start(self, keyword: re.Match[str]) -> int:
        """An `else`, a `catch` or a `finally` belongs to the statement of the block before it."""
        if keyword[0] not in _CONTINUES_A_STATEMENT:
            return keyword.end()
        previous_end = end_of_text_before(self.bare, keyword.start())
        before_semicolon = previous_end - 1
        return self.statements.get(previous_end) or self.statements.get(before_semicolon) or keyword.end()

    def _body_end(self, start: int) -> int:
        """A body without braces ends at a semicolon, at the end of its line or with the brackets around it."""
        if self.bare.startswith("{", start):
            return self._step_over(start)
        limit = min(len(self.bare), start + _MAX_BODY_WITHOUT_BRACES)
        end = start
        while end < limit and self.bare[end] not in ";\n)]}":
            end = self._step_over(end)
        return end

    def _arrow_function_name(self, arrow: int) -> str:
        parameters_end = self.bare.rfind(")", max(0, arrow - 3), arrow)
        parameters_start = self.openers.get(parameters_end, arrow)
        return _find_name(_ARROW_NAME, text_before(self.bare, parameters_start))

    def _read_call_or_function(self, found: re.Match[str]) -> None:
        """`name(...)` is the head of a function or a method if a body follows, and otherwise a call."""
        if found["name"] in _TAKES_PARENTHESES:
            return
        opener = found.end() - 1
        end = self._step_over(opener)
        body = _FUNCTION_BODY.match(self.bare, end, end + 120)
        if body:
            brace = body.end() - 1
            name = _find_name(_FUNCTION_NAME, text_before(self.bare, opener))
            self.outline.blocks.append(Block("function", brace, self._step_over(brace), name))
        else:
            self._read_call(found, end)

    def _read_call(self, call: re.Match[str], end: int) -> None:
        name = call["name"]
        self.outline.calls.append(CallSite(name, call.start()))
        variable = _find_name(_RESULT_VARIABLE, text_before(self.bare, call.start())[-60:])
        is_chained = self.bare.startswith(".", end)
        if variable and not is_chained:
            self.outline.results.setdefault(variable, set()).add(name)
        if name in ("process.exit", "Deno.exit"):
            status = self.code[call.end() : end - 1].strip()
            self._add_exits(status or "0", call.start(), end)
        elif name in _STREAMS:
            self._read_print(call, end)

    def _add_exits(self, expression: str, start: int, end: int) -> None:
        """Add an exit for each status that the expression may give."""
        choice = _CHOICE.fullmatch(expression)
        words = choice.groups() if choice else [expression]
        for word in words:
            for number in self.numbers.get(word, [word]):
                self.outline.exits.append(Exit(parse_status(number), start, end))

    def _read_print(self, call: re.Match[str], end: int) -> None:
        value_start = self._skip_spaces(call.end())
        value = self.code[value_start : end - 1].rstrip()
        stringify = _STRINGIFY.match(value)
        if stringify:
            text = COMPUTED
            json_of = stringify["name"] or ""
            value_start += stringify.end()
        else:
            text = self._printed_text(value, value_start)
            json_of = ""
        stream = _STREAMS[call["name"]]
        statement = Print(text, stream, call.start(), end, json_of, is_object=value.startswith("{"))
        self.prints[value_start] = statement
        self.outline.prints.append(statement)
        if text.startswith(('{"', '{\\"')):
            for each in read_objects(self.outline, self.code, value_start, end - 1, call.start()):
                each.printed_by = statement

    def _printed_text(self, value: str, start: int) -> str:
        if value.isidentifier():
            return f"${{{value}}}"
        if not value.startswith(("'", '"', "`")):
            return COMPUTED
        closing_quote = self.bare.find(value[0], start + 1)
        text = self.code[start + 1 : closing_quote].replace("\\n", " ")
        has_more = closing_quote + 1 < start + len(value)
        return text + COMPUTED if has_more else text

    def _read_object(self, brace: int) -> None:
        if brace not in self.objects:  # an inner object was made together with its key
            self.objects[brace] = self._outermost_object(brace)
        self._read_entry(brace, self.objects[brace])
        offset = brace + 1
        while offset < self.closers[brace]:
            if self.bare[offset] == ",":
                self._read_entry(offset, self.objects[brace])
            offset = self._step_over(offset)

    def _outermost_object(self, brace: int) -> JsonObject:
        before = text_before(self.bare, brace)
        if before.endswith("return"):
            given_to = self.outline.function_at(brace).head
        else:
            given_to = _find_name(_RECEIVER, before[-60:])
        printer = self.prints.get(brace)
        return JsonObject(brace, given_to=given_to, is_argument=before.endswith("("), printed_by=printer)

    def _read_entry(self, separator: int, owner: JsonObject) -> None:
        entry = _OBJECT_ENTRY.match(self.code, separator)
        if not entry:
            return
        if entry["unknown_keys"]:
            owner.is_partial = True
        else:
            self._add_key(entry, owner)

    def _add_key(self, found: re.Match[str], owner: JsonObject) -> None:
        word = ""
        has_object_value = False
        value = _ENTRY_VALUE.match(self.code, found.end())
        if value and value["object"]:
            has_object_value = True
            self.objects[value.start("object")] = JsonObject(owner.statement_start, found["key"], owner)
        elif value:
            word = value["word"]
        self.outline.add_key(Key(found["key"], word, has_object_value, owner, *found.span("key")))
