"""Reads the words of sh: quotes, escapes, variables and substitutions."""

from __future__ import annotations

from .limits import Budget
from .syntax import Node, Substitution, Variable, WordPart

NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
WORD_ENDS = frozenset(" \t\r\n;&|<>()")
_UNQUOTED = WORD_ENDS | frozenset("\\'\"$`")
_QUOTED = frozenset('\\"$`')
_BRACKETED = frozenset("\\'\"$`(){}[]")
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "-", "=", "?", "+", "#", "%")


class Cursor:
    """A position in a text, and the first thing in it that was left open."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.at = 0
        self.budget = budget
        self.unclosed = ""

    def peek(self, ahead: int = 0) -> str:
        return self.text[self.at + ahead : self.at + ahead + 1]

    def take(self, *choices: str) -> str:
        """Step over the first of the choices that stands here."""
        if self.text.startswith(choices, self.at):
            for choice in choices:
                if self.text.startswith(choice, self.at):
                    self.at += len(choice)
                    return choice
        return ""

    def take_run(self, characters: frozenset[str], among: bool) -> str:
        """Step over characters for as long as they are, or are not, among these."""
        text, start = self.text, self.at
        at, size = start, len(text)
        while at < size and (text[at] in characters) is among:
            at += 1
        self.at = at
        return text[start:at]

    def take_before(self, end: str) -> str:
        start, found = self.at, self.text.find(end, self.at)
        self.at = len(self.text) if found < 0 else found
        return self.text[start : self.at]

    def close(self, closer: str, what: str) -> None:
        if not self.take(closer):
            self.unclosed = self.unclosed or what


class Scanner(Cursor):
    def enclosed(self) -> Node:
        """The commands up to and with the next `)`."""
        raise NotImplementedError

    def inner(self, text: str) -> Node:
        """The commands in another text."""
        raise NotImplementedError

    def word(self) -> list[WordPart]:
        """The word that starts here; empty at an operator or the end."""
        parts: list[WordPart] = []
        while True:
            if plain := self.take_run(_UNQUOTED, False):
                parts.append(WordPart(plain, False))
            char = self.peek()
            if char in ("<", ">") and self.peek(1) == "(":
                self.at += 2
                parts.append(Substitution(char, True, self.enclosed()))
            elif char == "(" and plain[-1:] in ("?", "*", "+", "@", "!") and (plain, len(parts)) != ("!", 1):
                self.at += 1  # an extended glob, read as `*`
                parts[-1].text = plain[:-1] + "*"
                parts.append(Variable("", False, "hidden", self.bracketed("(", ")")))
            elif not char or char in WORD_ENDS:
                self.budget.spend(bool(parts))
                self.budget.step()
                return parts
            else:
                self._special(parts, False)

    def quoted(self, closer: str) -> list[WordPart]:
        """Text in double quotes, or, with no closer, the body of a heredoc."""
        parts: list[WordPart] = []
        plain: list[str] = []
        while True:
            plain.append(self.take_run(_QUOTED, False))
            char = self.peek()
            if char in (closer, ""):
                if closer:
                    self.close(closer, "a double quote")
                return [*parts, WordPart("".join(plain), True)] if any(plain) or not parts else parts
            if char == "\\" and self.peek(1) in ("\\", "$", "`", "\n", closer):
                plain.append(self.peek(1).strip("\n"))
                self.at += 2
            elif char in "$`":
                if any(plain):
                    parts.append(WordPart("".join(plain), True))
                plain = []
                self._special(parts, True)
            else:
                plain.append(char)
                self.at += 1

    def bracketed(self, opener: str, closer: str, quoted: bool = False) -> list[WordPart]:
        """Everything up to and with the bracket that closes one just passed."""
        parts: list[WordPart] = []
        depth = 0
        with self.budget:
            while True:
                parts.append(WordPart(self.take_run(_BRACKETED, False), quoted))
                char = self.peek()
                if not char or (char == closer and not depth):
                    self.close(closer, f"a bracket {opener}")
                    return parts
                if char in "(){}[]" or (char == "'" and quoted):
                    self.budget.step()
                    depth += (char == opener != "{") - (char == closer)
                    parts.append(WordPart(char, True))
                    self.at += 1
                else:
                    self._special(parts, quoted)

    def arithmetic(self) -> Variable | None:
        """`((…))`, if that stands here and not two subshells."""
        if not self.text.startswith("((", self.at):
            return None
        start, unclosed = self.at, self.unclosed
        self.at += 2
        inside = self.bracketed("(", ")", True)
        if self.take(")"):
            return Variable("", True, "", inside)
        self.budget.step(self.at - start)  # it is read again, and so is all that it holds
        self.at, self.unclosed = start, unclosed
        return None

    def _special(self, parts: list[WordPart], quoted: bool) -> None:
        self.budget.step()
        char = self.peek()
        self.at += 1
        if char == "\\":
            if self.peek() != "\n":
                parts.append(WordPart(self.peek() or "\\", True))
            self.at += 1
        elif char == "'":
            parts.append(WordPart(self.take_before("'"), True))
            self.close("'", "a single quote")
        elif char == '"':
            parts += self.quoted('"')
        elif char == "`":
            text = self._escaped_until("`", "a backtick", ("`", "$", "\\", '"' if quoted else "`"))
            parts.append(Substitution("$", quoted, self.inner(text)))
        elif quoted or self.peek() != '"':  # $"text" is "text"
            parts.append(self._dollar(quoted))

    def _dollar(self, quoted: bool) -> WordPart:
        while self.take("\\\n"):
            pass
        if sum_ := self.arithmetic():
            return sum_
        if self.take("("):
            return Substitution("$", quoted, self.enclosed())
        if self.take("["):
            return Variable("", True, "", self.bracketed("[", "]", True))
        if self.take("{"):
            return self._braced(quoted)
        if not quoted and self.take("'"):
            from .escapes import unescape

            return WordPart(unescape(self._escaped_until("'", "a single quote", ())).partition("\0")[0], True)
        name = self.take(*"@*#?$!-0123456789") or self.take_run(NAME_CHARACTERS, True)
        return Variable(name, quoted) if name else WordPart("$", True)

    def _braced(self, quoted: bool) -> Variable:
        name = self.take_run(NAME_CHARACTERS, True) or self.take("@", "*")
        name += self.take("[@]", "[*]") and "[@]"
        operator = self.take(*_OPERATORS) if name else ""
        if not operator and self.peek() != "}":
            operator = "other"
        return Variable(name, quoted, operator, self.bracketed("{", "}", quoted))

    def _escaped_until(self, closer: str, what: str, unescaped: tuple[str, ...]) -> str:
        stops = frozenset(("\\", closer))
        pieces = [self.take_run(stops, False)]
        while self.take("\\"):
            pieces.append(self.peek() if self.peek() in unescaped else "\\" + self.peek())
            self.at += 1
            pieces.append(self.take_run(stops, False))
        self.close(closer, what)
        return "".join(pieces)
