"""Reads the everyday part of PowerShell into the same tree as sh.

Keywords need no grammar here: whatever stands in `( )` or `{ }` is read as commands, wherever it stands.
"""

from __future__ import annotations

from .scanner import NAME_CHARACTERS, Cursor
from .syntax import Assignment, Chain, Choice, Node, Part, Pipeline, Redirect, Sequence, Simple, Substitution, Variable

_BLANKS = frozenset(" \t\r")
_ENDS = frozenset(" \t\r\n;|&)}>,")
_BARE = _ENDS | frozenset("'\"`$({")
_QUOTED = frozenset('"`$')
_NAME = NAME_CHARACTERS | {":"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_VALUE_STARTS = frozenset("'\"$@(0123456789")
_FILE_METHODS = {"read": "Get-Content", "write": "Set-Content", "append": "Add-Content", "delete": "Remove-Item"}
_CONSTANTS = {"TRUE": "true", "FALSE": "false", "NULL": "/dev/null"}


class PowerShellParser(Cursor):
    def script(self, closer: str = "") -> Node:
        steps: list[Node] = []
        with self.budget:
            while self._skip(lines=True) not in (closer, ""):
                if not self.take(";", ")", "}", "|", "&&"):
                    steps.append(self._chain())
        if closer:
            self.close(closer, f"a bracket that lacks its {closer}")
        return Sequence(steps)

    def _skip(self, *, lines: bool = False) -> str:
        """Step over blanks and comments, and return the next character."""
        while True:
            self.take_run(_BLANKS, True)
            if self.take("<#"):
                self.take_before("#>")
                self.close("#>", "a comment")
            elif self.peek() == "#":
                self.take_before("\n")
            elif not self.take("`\n", "`\r\n") and not (lines and self.take("\n")):
                return self.peek()

    def _chain(self) -> Node:
        steps = [("&&", self._pipeline())]
        while operator := self.take("&&", "||"):
            self._skip(lines=True)
            steps.append((operator, self._pipeline()))
        return Chain(steps)

    def _pipeline(self) -> Node:
        start = self.at
        if self.take("$") and (name := self._name()) and self._skip() == "=":
            self.at += 1
            self._skip(lines=True)
            with self.budget:
                value = Substitution("$", True, self._pipeline())
            command = Simple()
            command.assignments.append(Assignment(name, [[value]]))
            return command
        self.at = start
        stages: list[Node] = [self._command()]
        while not self.text.startswith("||", self.at) and self.take("|"):
            self._skip(lines=True)
            stages.append(self._command())
        return Pipeline(stages) if stages[1:] else stages[0]

    def _command(self) -> Node:
        called = self.take("&", ". ")
        # A string or a variable by itself is a value, and only `&` makes it a program.
        is_value = self._skip() in _VALUE_STARTS and not called
        command = Simple([[Part("Write-Output", True)]] if is_value else self._file_method())
        blocks: list[Node] = []
        while self._skip() not in ("", "\n", ";", "|", "&", ")", "}"):
            self.budget.spend(1)
            if operator := self.take(">>", ">", "1>>", "1>", "2>>", "2>", "*>>", "*>"):
                if not self.take("&1", "&2"):
                    self._skip()
                    descriptor = "2" if operator[0] == "2" else ""
                    command.redirects.append(Redirect(descriptor, operator.lstrip("12*"), self._word()))
            elif self.take("{", "@{"):
                blocks.append(Choice([self.script("}"), Sequence([])]))
            elif not self.take(",", "--%"):
                command.words.append(self._word())
        return Sequence([command, *blocks]) if blocks else command

    def _file_method(self) -> list[list[Part]]:
        """`[IO.File]::ReadAllText(` and its like, as a cmdlet. The arguments follow as words."""
        call = self.text[self.at : self.at + 60].lower().partition("(")[0]
        for method, cmdlet in _FILE_METHODS.items():
            if call.startswith("[") and f"io.file]::{method}" in call:
                self.at += len(call) + 1
                return [[Part(cmdlet, True)]]
        return []

    def _word(self) -> list[Part]:
        if quote := self.take("@'", '@"'):
            body = self.take_before(f"\n{quote[1]}@").lstrip("\r\n")
            self.close(f"\n{quote[1]}@", "a here-string")
            if quote == "@'":
                return [Part(body, True)]
            return PowerShellParser(body, self.budget)._quoted("")
        parts: list[Part] = []
        while (char := self.peek()) and char not in _ENDS and char != "{":
            self.budget.spend(1)
            if self.take("(", "@("):
                parts.append(Substitution("$", True, self.script(")")))
            elif self.take("'"):
                parts.append(Part(self.take_before("'"), True))
                self.close("'", "a single quote")
            elif self.take('"'):
                parts += self._quoted('"')
            elif self.take("`"):
                parts.append(Part(self.peek().strip("\n"), True))
                self.at += 1
            elif self.take("$"):
                parts.append(self._dollar())
            else:
                parts.append(Part(self.take_run(_BARE, False).replace("\\", "/"), False))
        return parts

    def _quoted(self, closer: str) -> list[Part]:
        parts: list[Part] = []
        while True:
            self.budget.spend(1)
            parts.append(Part(self.take_run(_QUOTED, False), True))
            if self.take("`"):
                parts.append(Part(_ESCAPES.get(self.peek(), self.peek()), True))
                self.at += 1
            elif self.take("$"):
                parts.append(self._dollar())
            elif not closer and self.take('"'):
                parts.append(Part('"', True))
            else:
                if closer:
                    self.close(closer, "a double quote")
                return parts

    def _name(self) -> str:
        return self.take_run(_NAME, True).upper().removeprefix("ENV:")

    def _dollar(self) -> Part:
        if self.take("("):
            return Substitution("$", True, self.script(")"))
        braced = self.take("{")
        name = self._name()
        if braced:
            self.take_before("}")
            self.close("}", "a bracket {")
        return Variable(name, True) if name and name not in _CONSTANTS else Part(_CONSTANTS.get(name, "$"), True)
