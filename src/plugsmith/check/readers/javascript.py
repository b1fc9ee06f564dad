"""Reads JavaScript and TypeScript as far as their strings, comments and brackets tell, which is no full parse."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from plugsmith.check.outline import COMPUTED, Block, BlockKind, Call, Exit, Object, Outline, Print, Stream
from plugsmith.check.readers.text import read_objects, search

_STRING = r""""(?:[^"\\\n]|\\[\s\S])*+"|'(?:[^'\\\n]|\\[\s\S])*+'"""
_COMMENT = r"//.*|\A#!.*|/\*(?s:.*?)(?:\*/|\Z)"
_TOKEN = re.compile(rf"(?P<string>{_STRING})|(?P<comment>{_COMMENT})|[`/{{}}]")
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\[\s\S]|\$(?!\{))*+")
_PATTERN = re.compile(r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,100}+\]){1,1000}+(?=/)")
_BEFORE_A_VALUE = (*"(,=:[!&|?{};+-*%<>~^", "return", "case", "typeof", "of")
_BEFORE_AN_OBJECT = (*"(,=:?[|&", "return", "...")

_CALL = re.compile(r"(?<![\w$.])([A-Za-z_$][\w$.]{0,80}+)[ \t]{0,9}\(")
_FUNCTION_NAME = re.compile(r"([\w$]+)\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?)?$")
_KEY = re.compile(r"""[{,]\s*+(?:(?P<spread>\.\.\.|\[)|["']?(?P<key>[\w$]{1,40})["']?\s*+(?=[:,}]))""")
_SET_KEY = re.compile(r"""\.(?P<key>\w{1,40}) ?(?==[^=>])""")
_VALUE = re.compile(r"""[:=]\s*(?:(?P<opens>\{)|["'`](?P<word>\w{1,40})["'`](?!\s*\|))""")
_GIVEN_TO = re.compile(r"([\w$]+)(?:\(|(?:: ?\w+)? ?=)\s*$")
_RESULT = re.compile(r"\b(\w+) =(?: await)?$")
_PATH = r"""(?:[\w.]{1,40}\([^()\n]{0,200}, ?)?["']([\w./-]{1,80})["']\)?"""  # a string, or a `join` that ends in one
_STREAMS: dict[str, Stream] = {
    **dict.fromkeys(("console.log", "console.info", "process.stdout.write"), "stdout"),
    **dict.fromkeys(("console.error", "console.warn", "process.stderr.write"), "stderr"),
}
_HEADS: dict[str, BlockKind] = {"if": "branch", "switch": "branch", "for": "loop", "while": "loop", "catch": "catch"}
_KEYWORDS: dict[str, BlockKind] = {"else": "otherwise", "try": "try", "finally": "finally", "catch": "catch"}


@dataclass(eq=False)
class JavaScriptOutline(Outline):
    bare: str = ""  # the text with its comments and the insides of its strings blanked
    closers: dict[int, int] = field(default_factory=dict)  # by the offset of each opening bracket
    code: str = ""

    def is_code(self, offset: int) -> bool:
        """Whether JavaScript stands here, rather than the text of a string or a comment."""
        return not self.bare[offset].isspace()

    @cached_property
    def file_uses(self) -> list[tuple[str, bool, tuple[int, int]]]:
        """The last part of the path of each file that it plainly reads or writes, with whether it writes it."""
        named = dict(re.findall(rf"\b(\w{{1,40}}) = {_PATH};?\n", self.code))
        uses = re.finditer(rf"\b(read|write|append)File(?:Sync)?\((?:{_PATH}|(\w+))[,)]", self.code)
        return [(each[2] or named.get(each[3], ""), each[1] != "read", each.span()) for each in uses]


@lru_cache(maxsize=64)
def blanked(text: str) -> tuple[str, str]:
    """The text without its comments, and the same without the insides of strings and regular expressions too."""
    code, bare = [], []
    templates: list[bool] = []  # for each open brace, whether it is that of a `${` in a template
    copied = at = 0
    comment_end, before_comment = 0, ";"

    def code_before(offset: int) -> str:
        is_after_comment = offset - comment_end < 200 and not text[comment_end:offset].strip()
        return before_comment if is_after_comment else _before(text, offset)

    while found := _TOKEN.search(text, at):
        token, at = found[0], found.end()
        start = end = at
        if found["comment"]:
            start = found.start()
            comment_end, before_comment = end, code_before(start)
        elif found["string"]:
            start, end = found.start() + 1, at - 1
        elif token == "{":
            templates.append(False)
        elif token == "/":
            if code_before(at - 1).endswith(_BEFORE_A_VALUE) and (pattern := _PATTERN.match(text, at)):
                end, at = pattern.end(), pattern.end() + 1
        elif (token == "`" or (templates and templates.pop())) and (part := _TEMPLATE_TEXT.match(text, at)):
            end, at = part.end(), part.end() + 1
            if text.startswith("${", end):
                templates.append(True)
                at += 1
        if start < end:
            blank = " " * (end - start)
            if found["comment"] and "\n" in token:
                blank = re.sub(".", " ", token)
            code += [text[copied:start], blank if found["comment"] else text[start:end]]
            bare += [text[copied:start], blank]
            copied = end
    return "".join([*code, text[copied:]]), "".join([*bare, text[copied:]])


def _before(text: str, offset: int) -> str:
    return text[max(0, offset - 120) : offset].rstrip()


def read(text: str) -> Outline:
    code, bare = blanked(text)
    outline = JavaScriptOutline(bare=bare, code=code)
    opened: list[int] = []
    for found in re.finditer(r"[(){}\[\]]", bare):
        if found[0] in "({[":
            opened.append(found.start())
        elif opened and bare[opened[-1]] + found[0] in ("()", "{}", "[]"):
            outline.closers[opened.pop()] = found.start()
        else:
            opened.append(found.start())
            break
    if opened:
        return search(code, "has brackets that do not pair up")
    _Reader(outline, code).read()
    return outline


class _Reader:
    def __init__(self, outline: JavaScriptOutline, code: str) -> None:
        self.outline = outline
        self.code = code
        self.bare = outline.bare
        self.closers = outline.closers
        self.openers = {end: start for start, end in outline.closers.items()}
        self.statements: dict[int, int] = {}  # by the end of each block, the start of its statement
        self.printed: dict[int, Print] = {}  # by the start of the printed value
        self.objects: dict[int, Object] = {}
        self.numbers: dict[str, list[str]] = {}  # that each variable is given
        for name, number in dict.fromkeys(re.findall(r"\b(\w{1,40}) ?= ?(\d)\b", self.bare)):
            self.numbers.setdefault(name, []).append(number)

    def read(self) -> None:
        outline, bare = self.outline, self.bare
        for found in re.finditer(r"(?<![\w$.])(?:if|switch|for|while|catch|else|try|finally)\b|=>", bare):
            self._statement(found)
        calls = [found for found in _CALL.finditer(bare) if found[1] not in _HEADS and not self._function(found)]
        outline.jumps = [found.start() for found in re.finditer(r"\b(?:return|throw|break|continue)\b(?!:)", bare)]
        for found in calls:
            outline.calls.append(Call(found[1], found.start()))
            end = self.closers[found.end() - 1]
            if not bare.startswith(".", end + 1) and (variable := _RESULT.search(_before(bare, found.start())[-60:])):
                outline.results.setdefault(variable[1], set()).add(found[1])
            if found[1] in ("process.exit", "Deno.exit"):
                self._exit(self.code[found.end() : end].strip() or "0", found.start(), end + 1)
            elif found[1] in _STREAMS:
                self._print(found, end)
        for found in re.finditer(r"process\.exitCode ?=(?!=) ?([^;\n}]{1,80})", bare):
            self._exit(found[1].strip(), *found.span())
        for start in sorted(self.closers):
            if bare[start] == "{" and _before(bare, start).endswith(_BEFORE_AN_OBJECT):
                self._object(start)
        for found in _SET_KEY.finditer(bare):
            self._key(found, Object(found.start(), is_partial=True))

    def _next(self, offset: int) -> int:
        while self.bare[offset : offset + 1].isspace():
            offset += 1
        return offset

    def _statement_end(self, start: int) -> int:
        """A body without braces ends at a semicolon, at the end of its line or with the brackets around it."""
        at = start
        while at < min(len(self.bare), start + 400) and self.bare[at] not in ";\n)]}":
            at = self.closers.get(at, at) + 1
        return at

    def _statement(self, found: re.Match[str]) -> None:
        keyword, body, head = found[0], self._next(found.end()), ""
        kind = _KEYWORDS.get(keyword)
        if keyword == "=>":
            kind, head = "function", self._arrow_name(found.start())
        elif keyword in _HEADS and self.bare.startswith("(", body):
            kind, head = _HEADS[keyword], "" if keyword == "catch" else self.code[body + 1 : self.closers[body]]
            body = self._next(self.closers[body] + 1)
        if kind:
            end = self.closers[body] + 1 if self.bare.startswith("{", body) else self._statement_end(body)
            previous_end = max(0, found.start() - 120) + len(_before(self.bare, found.start()))
            follows = self.statements.get(previous_end) or self.statements.get(previous_end - 1)
            self.statements[end] = follows if follows and keyword in _KEYWORDS and keyword != "try" else found.end()
            self.outline.blocks.append(Block(kind, body, end, head, self.statements[end]))

    def _arrow_name(self, arrow: int) -> str:
        parameters = self.openers.get(self.bare.rfind(")", max(0, arrow - 3), arrow), arrow)
        named = re.search(r"([\w$]+) ?= ?(?:async ?)?[\w$]*$", _before(self.bare, parameters))
        return named[1] if named else ""

    def _function(self, call: re.Match[str]) -> bool:
        """If what looks like a call is the head of a function or a method, add its body and return True."""
        after = self.closers[call.end() - 1] + 1
        body = re.match(r"(?:: ?[^{};=\n]{1,80})?\s*\{", self.bare[after : after + 120])
        if body:
            start, named = after + body.end() - 1, _FUNCTION_NAME.search(_before(self.bare, call.end() - 1))
            self.outline.blocks.append(Block("function", start, self.closers[start] + 1, named[1] if named else ""))
        return body is not None

    def _exit(self, status: str, start: int, end: int) -> None:
        choice = re.fullmatch(r"[^?]*\? ?(\w+) ?: ?(\w+)", status)
        for word in choice.groups() if choice else [status]:
            numbers = self.numbers.get(word, [word])
            for number in numbers:
                is_known = number.isdecimal() and len(number) < 4
                self.outline.exits.append(Exit(int(number) if is_known else None, start, end))

    def _print(self, call: re.Match[str], end: int) -> None:
        start = self._next(call.end())
        value, says, json_of = self.code[start:end].rstrip(), COMPUTED, ""
        if dumped := re.match(r"(?:`\$\{)?JSON\.stringify\(\s*(?:([\w$]+)(?=[(),]))?", value):
            start, json_of = start + dumped.end(), dumped[1] or ""
        elif value.startswith(("'", '"', "`")):
            closer = self.bare.find(value[0], start + 1)
            says = self.code[start + 1 : closer].replace("\\n", " ") + (COMPUTED if value[closer - start + 1 :] else "")
        elif value.isidentifier():
            says = f"${{{value}}}"
        self.printed[start] = Print(says, _STREAMS[call[1]], call.start(), end + 1, json_of, value.startswith("{"))
        self.outline.prints.append(self.printed[start])
        if says.startswith(('{"', '{\\"')):
            for top in read_objects(self.outline, self.code, start, end, call.start()):
                top.printed_by = self.printed[start]

    def _object(self, start: int) -> None:
        if start not in self.objects:
            before = _before(self.bare, start)
            given_to = named[1] if (named := _GIVEN_TO.search(before[-60:])) else ""
            if before.endswith("return"):
                given_to = self.outline.function_at(start).head
            self.objects[start] = Object(
                start, given_to=given_to, is_argument=before.endswith("("), printed_by=self.printed.get(start)
            )
        within, at = self.objects[start], start
        while at < self.closers[start]:
            if (at == start or self.bare[at] == ",") and (found := _KEY.match(self.code, at)):
                if found["spread"]:
                    within.is_partial = True
                else:
                    self._key(found, within)
            at = start + 1 if at == start else self.closers.get(at, at) + 1

    def _key(self, found: re.Match[str], within: Object) -> None:
        value = _VALUE.match(self.code, found.end())
        opens, word = bool(value and value["opens"]), (value and value["word"]) or ""
        self.outline.add_key(found["key"], word, opens, within, *found.span("key"))
        if value and opens:
            self.objects[value.start("opens")] = Object(within.statement_start, found["key"], within)
