"""Reads the words of sh: quotes, escapes, variables and substitutions.

This is the lowest of the parser's three layers. `tokens` adds what stands between words, and
`grammar` the commands.
"""

from __future__ import annotations

from .limits import Budget
from .syntax import Node, Substitution, Variable, WordPart

NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
WORD_ENDS = frozenset(" \t\r\n;&|<>()")
# The characters that end a run of plain text: outside quotes, in double quotes, and in brackets.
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
        """Step over the first of the choices that comes next, and return it; empty if none does."""
        if self.text.startswith(choices, self.at):
            for choice in choices:
                if self.text.startswith(choice, self.at):
                    self.at += len(choice)
                    return choice
        return ""

    def take_while(self, characters: frozenset[str]) -> str:
        """Step over characters for as long as they are among these, and return them."""
        text, size = self.text, len(self.text)
        start = at = self.at
        while at < size and text[at] in characters:
            at += 1
        self.at = at
        return text[start:at]

    def take_until(self, characters: frozenset[str]) -> str:
        """Step up to the next of these characters, and return the text before it."""
        text, size = self.text, len(self.text)
        start = at = self.at
        while at < size and text[at] not in characters:
            at += 1
        self.at = at
        return text[start:at]

    def take_before(self, end: str) -> str:
        """Step up to the next `end`, or to the end of the text, and return the text before it."""
        start = self.at
        found = self.text.find(end, start)
        self.at = len(self.text) if found < 0 else found
        return self.text[start : self.at]

    def close(self, closer: str, what: str) -> None:
        """Step over `closer`. If it is missing, record that `what` was left open."""
        if not self.take(closer):
            self.unclosed = self.unclosed or what


class Scanner(Cursor):
    """Reads words. A word may hold commands, as in `$(…)`, which a subclass knows how to parse."""

    def parse_enclosed(self) -> Node:
        """Parse the commands up to the next `)`, and step over that."""
        raise NotImplementedError

    def parse_separately(self, text: str) -> Node:
        """Parse a separate text, such as the one between backticks."""
        raise NotImplementedError

    def word(self) -> list[WordPart]:
        """Read the next word. It is empty at an operator and at the end of the text."""
        parts: list[WordPart] = []
        while True:
            plain = self.take_until(_UNQUOTED)
            if plain:
                parts.append(WordPart(plain, False))
            char = self.peek()
            if char in ("<", ">") and self.peek(1) == "(":
                self.at += 2
                parts.append(Substitution(char, True, self.parse_enclosed()))
            elif char == "(" and _starts_extended_glob(plain, parts):
                self.at += 1  # an extended glob, read as `*`
                parts[-1].text = plain[:-1] + "*"
                parts.append(Variable("", False, "hidden", self.bracketed("(", ")")))
            elif not char or char in WORD_ENDS:
                if parts:
                    self.budget.spend(1)
                self.budget.step()
                return parts
            else:
                self._read_special(parts, quoted=False)

    def quoted(self, closer: str) -> list[WordPart]:
        """Read text in double quotes. With an empty `closer`, read the body of a heredoc."""
        parts: list[WordPart] = []
        plain: list[str] = []
        while True:
            plain.append(self.take_until(_QUOTED))
            char = self.peek()
            if char in (closer, ""):
                if closer:
                    self.close(closer, "a double quote")
                if any(plain) or not parts:
                    parts.append(WordPart("".join(plain), True))
                return parts
            if char == "\\" and self.peek(1) in ("\\", "$", "`", "\n", closer):
                plain.append(self.peek(1).strip("\n"))
                self.at += 2
            elif char in "$`":
                if any(plain):
                    parts.append(WordPart("".join(plain), True))
                plain = []
                self._read_special(parts, quoted=True)
            else:
                plain.append(char)
                self.at += 1

    def bracketed(self, opener: str, closer: str, quoted: bool = False) -> list[WordPart]:
        """Read up to the bracket that closes the one just passed, and step over it."""
        parts: list[WordPart] = []
        depth = 0
        with self.budget:
            while True:
                parts.append(WordPart(self.take_until(_BRACKETED), quoted))
                char = self.peek()
                if not char or (char == closer and not depth):
                    self.close(closer, f"a bracket {opener}")
                    return parts
                if char in "(){}[]" or (char == "'" and quoted):
                    self.budget.step()
                    if char == closer:
                        depth -= 1
                    elif char == opener and opener != "{":  # in `${…}`, a plain `{` does not nest
                        depth += 1
                    parts.append(WordPart(char, True))
                    self.at += 1
                else:
                    self._read_special(parts, quoted)

    def arithmetic(self) -> Variable | None:
        """Read `((…))`. Returns None if something else comes next, such as two nested subshells."""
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

    def _read_special(self, parts: list[WordPart], quoted: bool) -> None:
        """Read one escape, quoted string, variable or substitution, and add it to `parts`."""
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
            escapable = ["`", "$", "\\"]
            if quoted:
                escapable.append('"')
            text = self._read_until_unescaped("`", "a backtick", escapable)
            parts.append(Substitution("$", quoted, self.parse_separately(text)))
        elif quoted or self.peek() != '"':  # $"text" is "text"
            parts.append(self._read_after_dollar(quoted))

    def _read_after_dollar(self, quoted: bool) -> WordPart:
        while self.take("\\\n"):
            pass
        arithmetic = self.arithmetic()
        if arithmetic:
            return arithmetic
        if self.take("("):
            return Substitution("$", quoted, self.parse_enclosed())
        if self.take("["):
            return Variable("", True, "", self.bracketed("[", "]", True))
        if self.take("{"):
            return self._read_braced_variable(quoted)
        if not quoted and self.take("'"):
            from .escapes import unescape

            text = unescape(self._read_until_unescaped("'", "a single quote", []))
            return WordPart(text.partition("\0")[0], True)
        name = self.take(*"@*#?$!-0123456789") or self.take_while(NAME_CHARACTERS)
        if name:
            return Variable(name, quoted)
        return WordPart("$", True)

    def _read_braced_variable(self, quoted: bool) -> Variable:
        name = self.take_while(NAME_CHARACTERS) or self.take("@", "*")
        if self.take("[@]", "[*]"):
            name += "[@]"
        operator = self.take(*_OPERATORS) if name else ""
        if not operator and self.peek() != "}":
            operator = "other"
        return Variable(name, quoted, operator, self.bracketed("{", "}", quoted))

    def _read_until_unescaped(self, closer: str, what: str, escapable: list[str]) -> str:
        """Read up to an unescaped `closer`.

        A backslash is dropped only before an `escapable` character.
        """
        stops = frozenset(("\\", closer))
        pieces = [self.take_until(stops)]
        while self.take("\\"):
            char = self.peek()
            if char not in escapable:
                pieces.append("\\")
            pieces.append(char)
            self.at += 1
            pieces.append(self.take_until(stops))
        self.close(closer, what)
        return "".join(pieces)


def _starts_extended_glob(plain: str, parts: list[WordPart]) -> bool:
    """Whether a `(` after the text `plain` opens a pattern such as `*(a|b)`."""
    if plain == "!" and len(parts) == 1:  # `!(command)` negates a subshell
        return False
    return plain.endswith(("?", "*", "+", "@", "!"))
