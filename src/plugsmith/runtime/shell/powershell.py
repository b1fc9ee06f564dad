"""Parses the everyday part of PowerShell into the same syntax tree as sh.

Few keywords need a grammar here: whatever stands in `( )` or `{ }` is read as commands, wherever it
stands.
"""

from __future__ import annotations

from .scanner import NAME_CHARACTERS, Cursor
from .syntax import (
    Assignment,
    Chain,
    Choice,
    Loop,
    Node,
    Pipeline,
    Redirect,
    Sequence,
    Simple,
    Substitution,
    Variable,
    WordPart,
)

_BLANKS = frozenset(" \t\r")
_ENDS = frozenset(" \t\r\n;|&)}>,")
_WORD_ENDS = _ENDS | {"{", ""}
_ENDS_PLAIN_TEXT = _ENDS | frozenset("'\"`$({")
_ENDS_QUOTED_TEXT = frozenset('"`$')
_NAME = NAME_CHARACTERS | {":"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_VALUE_STARTS = frozenset("'\"$@(0123456789")
_ASSIGNMENT_TARGET = _NAME | frozenset("$[].,'\" \t")  # what may stand to the left of `=`
_FILE_METHODS = {
    "io.file]::read": "Get-Content",
    "io.file]::write": "Set-Content",
    "io.file]::append": "Add-Content",
    "io.file]::delete": "Remove-Item",
    "io.directory]::delete": "Remove-Item -Recurse",
}
# This command prints each item with `ARRAY_ITEM_END` of values.py after it.
_PRINT_ARRAY = [WordPart("printf ", False), WordPart("%s\\036", True)]
_REDIRECTS = (">>", ">", "1>>", "1>", "2>>", "2>", "*>>", "*>")
_CONSTANTS = {"TRUE": "true", "FALSE": "false", "NULL": "/dev/null"}


class PowerShellParser(Cursor):
    """Parses one text, starting at `script()`. Each other method reads what it is named for."""

    def script(self, closer: str = "") -> Node:
        steps: list[Node] = []
        with self.budget:
            while self._skip(lines=True) not in (closer, ""):
                self.budget.step()
                if not self.take(";", ")", "}", "|", "&&"):
                    steps.append(self._chain())
        if closer:
            self.close(closer, f"a bracket that lacks its {closer}")
        return Sequence(steps)

    def _skip(self, *, lines: bool = False) -> str:
        """Step over blanks and comments, and return the next character."""
        while True:
            self.take_while(_BLANKS)
            if self.take("<#"):
                self.take_before("#>")
                self.close("#>", "a comment")
            elif self.peek() == "#":
                self.take_before("\n")
            elif self.take("`\n", "`\r\n"):  # the line is continued
                continue
            elif not (lines and self.take("\n")):
                return self.peek()

    def _chain(self) -> Node:
        steps = [("&&", self._pipeline())]
        while self.text.startswith(("&&", "||"), self.at):
            operator = self.take("&&", "||")
            self._skip(lines=True)
            steps.append((operator, self._pipeline()))
        return Chain(steps)

    def _pipeline(self) -> Node:
        if self._keyword("return", "throw"):
            self._skip()
        assignment = self._assignment()
        if assignment:
            return assignment
        stages: list[Node] = [self._command()]
        while not self.text.startswith("||", self.at) and self.take("|"):
            self._skip(lines=True)
            stages.append(self._command())
        if len(stages) == 1:
            return stages[0]
        return Pipeline(stages)

    def _keyword(self, *keywords: str) -> bool:
        """Step over one of these words, in any letter case."""
        ahead = self.text[self.at : self.at + 16].lower()
        for keyword in keywords:
            if ahead.startswith(keyword) and ahead.startswith((" ", "(", "{"), len(keyword)):
                self.at += len(keyword)
                return True
        return False

    def _assignment(self) -> Node | None:
        """Read an assignment, if one comes next.

        Only a plain variable keeps its value. For `$a, $b` or `$a.b`, just the commands on the
        right count.
        """
        target, equals, _ = self.text[self.at : self.at + 80].partition("=")
        if not equals or not target.startswith(("$", "[")):
            return None
        if not _ASSIGNMENT_TARGET.issuperset(target.removesuffix("+")):
            return None
        self.at += len(target) + 1
        self._skip(lines=True)
        with self.budget:
            value = Substitution("$", True, self._pipeline())
        name = target.partition("$")[2].rstrip("+ \t").upper().removeprefix("ENV:")
        assignment = Assignment(name, [[value]], append=target.endswith("+"))
        assignment.exports = "$env:" in target.lower()
        command = Simple()
        command.assignments.append(assignment)
        return command

    def _loop(self) -> Node | None:
        """Read `foreach ($name in …) { }` or `ForEach-Object { }`, if one of them comes next."""
        start = self.at
        if self._keyword("foreach-object", "foreach", "%"):
            self._skip()
            if self.take("{"):
                return Loop("_", None, self.script("}"))
            name = self._name() if self.take("($", "( $") else ""
            if name and self._skip() and self._keyword("in"):
                items = self.script(")")
                self._skip(lines=True)
                body = self.script("}") if self.take("{") else Sequence([])
                return Pipeline([items, Loop(name, None, body)])
        self.at = start
        return None

    def _command(self) -> Node:
        loop = self._loop()
        if loop:
            return loop
        has_call_operator = self.take("&", ". ")
        # A string or a variable by itself is a value, and only `&` makes it a program.
        is_value = self._skip() in _VALUE_STARTS and not has_call_operator
        words = [self._value_printer()] if is_value else self._file_method()
        command = Simple(words)
        blocks: list[Node] = []
        while self._skip() not in ("", "\n", ";", "|", "&", ")", "}"):
            self.budget.spend(1)
            if self.text.startswith(_REDIRECTS, self.at):
                self._redirect(command)
            elif self.take("{", "@{"):
                blocks.append(Choice([self.script("}"), Sequence([])]))
            else:
                self._argument(command, is_value=is_value)
        if blocks:
            return Sequence([command, *blocks])
        return command

    def _value_printer(self) -> list[WordPart]:
        """Return a program that prints the next value, as PowerShell itself would."""
        if self.text.startswith("@(", self.at):
            return _PRINT_ARRAY
        return [WordPart("Write-Output", True)]

    def _redirect(self, command: Simple) -> None:
        operator = self.take(*_REDIRECTS)
        if self.take("&1", "&2"):
            return
        self._skip()
        descriptor = "2" if operator.startswith("2") else ""
        command.redirects.append(Redirect(descriptor, operator.lstrip("12*"), self._word()))

    def _argument(self, command: Simple, *, is_value: bool) -> None:
        if is_value and self._keyword("-replace", "-creplace"):
            # The text that it takes out is not written, so only variables and substitutions count.
            self._skip()
            command.words.append([part for part in self._word() if type(part) is not WordPart])
        elif is_value and self.take(","):
            self._skip(lines=True)
            command.words[0] = _PRINT_ARRAY
        elif not self.take(",", "--%"):
            command.words.append(self._word())

    def _file_method(self) -> list[list[WordPart]]:
        """Read a call such as `[IO.File]::ReadAllText(`, and return the equivalent cmdlet."""
        call = self.text[self.at : self.at + 60].lower().partition("(")[0]
        for method, cmdlet in _FILE_METHODS.items():
            if call.startswith("[") and method in call:
                self.at += len(call) + 1
                return [[WordPart(word, True)] for word in cmdlet.split()]
        return []

    def _word(self) -> list[WordPart]:
        opener = self.take("@'", '@"')
        if opener:
            return self._here_string(quote=opener[1])
        parts: list[WordPart] = []
        while self.peek() not in _WORD_ENDS:
            self.budget.spend(1)
            if self.take("(", "@("):
                parts.append(Substitution("$", True, self.script(")")))
            elif self.take("'"):
                parts.append(WordPart(self.take_before("'"), True))
                self.close("'", "a single quote")
            elif self.take('"'):
                parts += self._quoted('"')
            elif self.take("`"):
                parts.append(WordPart(self.peek().strip("\n"), True))
                self.at += 1
            elif self.take("$") or (not parts and self._take_splat()):
                parts.append(self._dollar())
                self.take(".FullName", ".Path")
            else:
                parts.append(WordPart(self.take_until(_ENDS_PLAIN_TEXT).replace("\\", "/"), False))
        return parts

    def _take_splat(self) -> bool:
        """Step over the `@` of `@name`, which passes a variable's items as arguments."""
        return self.peek(1).isalpha() and bool(self.take("@"))

    def _here_string(self, quote: str) -> list[WordPart]:
        closer = f"\n{quote}@"
        body = self.take_before(closer).lstrip("\r\n")
        self.close(closer, "a here-string")
        if quote == "'":
            return [WordPart(body, True)]
        return PowerShellParser(body, self.budget)._quoted("")

    def _quoted(self, closer: str) -> list[WordPart]:
        parts: list[WordPart] = []
        while True:
            self.budget.spend(1)
            parts.append(WordPart(self.take_until(_ENDS_QUOTED_TEXT), True))
            if self.take("`"):
                parts.append(WordPart(_ESCAPES.get(self.peek(), self.peek()), True))
                self.at += 1
            elif self.take("$"):
                parts.append(self._dollar())
            elif not closer and self.take('"'):
                parts.append(WordPart('"', True))
            else:
                if closer:
                    self.close(closer, "a double quote")
                return parts

    def _name(self) -> str:
        return self.take_while(_NAME).upper().removeprefix("ENV:")

    def _dollar(self) -> WordPart:
        if self.take("("):
            return Substitution("$", True, self.script(")"))
        braced = self.take("{")
        name = self._name()
        if braced:
            self.take_before("}")
            self.close("}", "a bracket {")
        if not name:
            return WordPart("$", True)
        if name in _CONSTANTS:
            return WordPart(_CONSTANTS[name], True)
        return Variable(name, True)
