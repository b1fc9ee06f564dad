"""Reads what stands around the words of sh: blanks, comments, keywords, assignments, redirections and heredocs."""

from __future__ import annotations

from .limits import Budget
from .scanner import NAME_CHARACTERS, WORD_ENDS, Scanner
from .syntax import Assignment, Redirect, Simple, Variable, WordPart

_BLANKS = frozenset(" \t\r")
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")


class Tokenizer(Scanner):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.heredocs: list[Redirect] = []  # those whose bodies begin after this line

    def _skip(self, *, lines: bool = False) -> None:
        while True:
            self.take_run(_BLANKS, True)
            char = self.peek()
            if char == "#":
                self.take_before("\n")
            elif char == "\n" and lines:
                self.at += 1
                self._heredoc_bodies()
            elif char != "\\" or not self.take("\\\n", "\\\r\n"):
                return

    def _keyword(self) -> str:
        """The short run of text that stands here, without stepping over it."""
        ahead = self.text[self.at : self.at + 9]
        for size, char in enumerate(ahead):
            if char in WORD_ENDS:
                return ahead[: size or 1]
        return ahead

    def _accept(self, keyword: str) -> bool:
        self._skip(lines=True)
        return self._keyword() == keyword and bool(self.take(keyword))

    def _words_until(self, end: str, between: str) -> list[list[WordPart]]:
        words = []
        while not self._accept(end):
            if word := self.word():
                words.append(word)
            elif self.take(*between):
                self.take("#")  # in a regular expression, and no comment
            else:
                self.unclosed = self.unclosed or f"a list that lacks its {end}"
                break
        return words

    def _assignment(self, command: Simple) -> bool:
        start = self.at
        name = self.take_run(NAME_CHARACTERS, True)
        if name and self.peek() == "[" and (end := self.text.find("]", self.at, self.at + 80)) > 0:
            indexed = self.text.startswith(("]=", "]+="), end) and self.take("[")
            index = self.bracketed("[", "]") if indexed else []
        else:
            index = []
        operator = self.take("=", "+=") if name and not name[0].isdigit() else ""
        if not operator:
            self.at = start
            return False
        array = bool(self.take("("))
        values = self._words_until(")", "") if array else [self.word()]
        if index:  # which element it is does not matter, only that the array may hold it
            values, array, operator = [[Variable("", False, "hidden", index)], *values], True, "+="
        command.assignments.append(Assignment(name, values, array=array, append=operator == "+="))
        return True

    def _redirect(self, command: Simple) -> bool:
        start = self.at
        descriptor = self.take_run(frozenset("0123456789"), True) if self.peek().isdigit() else ""
        operator = self.take(*_REDIRECTS)
        if not operator or (operator in ("<", ">") and self.peek() == "("):
            self.at = start
            return False
        self._skip()
        start = self.at
        redirect = Redirect(descriptor, operator, self.word())
        if operator in ("<<", "<<-"):
            written = self.text[start : self.at]
            delimiter = "".join(part.text if type(part) is WordPart else f"${part.text}" for part in redirect.target)
            redirect.target = [WordPart(delimiter, any(quote in written for quote in "\\'\""))]
            self.heredocs.append(redirect)
        command.redirects.append(redirect)
        return True

    def _heredoc_bodies(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for redirect in waiting:
            delimiter, lines = redirect.target[0], []
            while self.peek():
                line = self.take_before("\n")
                line = line.lstrip("\t") if redirect.operator == "<<-" else line
                if line.startswith(delimiter.text + ")") and self.budget.depth > 1:  # `EOF)` ends `$(cat <<EOF`
                    self.at -= len(line) - len(delimiter.text)
                    break
                self.at += 1
                if line.removesuffix("\r") == delimiter.text:
                    break
                lines.append(line + "\n")
            body = type(self)("".join(lines), self.budget)
            self.budget.spend(0, len(body.text))
            redirect.target = [WordPart(body.text, True)] if delimiter.quoted else body.quoted("")
