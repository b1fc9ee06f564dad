"""Reads what stands around sh's words: blanks, comments, keywords, assignments, redirections."""

from __future__ import annotations

from .limits import Budget
from .scanner import NAME_CHARACTERS, WORD_ENDS, Scanner
from .syntax import Assignment, Redirect, Simple, Variable, WordPart

_BLANKS = frozenset(" \t\r")
_DIGITS = frozenset("0123456789")
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")


class Tokenizer(Scanner):
    """The parser's middle layer, between the words of `Scanner` and the commands of `Parser`."""

    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.heredocs: list[Redirect] = []  # those whose bodies begin after this line

    def _skip(self, *, lines: bool = False) -> None:
        """Step over blanks and comments; with `lines`, also over line breaks and heredoc bodies."""
        while True:
            self.take_while(_BLANKS)
            char = self.peek()
            if char == "#":
                self.take_before("\n")
            elif char == "\n" and lines:
                self.at += 1
                self._heredoc_bodies()
            elif char != "\\" or not self.take("\\\n", "\\\r\n"):
                return

    def _keyword(self) -> str:
        """Peek at the next word or operator character, cut to just over a keyword's length."""
        ahead = self.text[self.at : self.at + 9]
        for size, char in enumerate(ahead):
            if char in WORD_ENDS:
                return ahead[: size or 1]
        return ahead

    def _accept(self, keyword: str) -> bool:
        """Step over `keyword` if it comes next, on this line or a later one."""
        self._skip(lines=True)
        return self._keyword() == keyword and bool(self.take(keyword))

    def _words_until(self, end: str, between: str) -> list[list[WordPart]]:
        """Read words up to `end`, and step over that.

        The characters in `between` separate words as blanks do.
        """
        words = []
        while not self._accept(end):
            word = self.word()
            if word:
                words.append(word)
            elif self.take(*between):
                self.take("#")  # in a regular expression, and no comment
            else:
                self.unclosed = self.unclosed or f"a list that lacks its {end}"
                break
        return words

    def _assignment(self, command: Simple) -> bool:
        """If an assignment comes next, add it to the command and return True."""
        start = self.at
        name = self.take_while(NAME_CHARACTERS)
        if not name or name[0].isdigit():
            self.at = start
            return False
        index = self._array_index()
        operator = self.take("=", "+=")
        if not operator:
            self.at = start
            return False
        array = bool(self.take("("))
        values = self._words_until(")", "") if array else [self.word()]
        if index:  # which element it is does not matter, only that the array may hold it
            values.insert(0, [Variable("", False, "hidden", index)])
            assignment = Assignment(name, values, array=True, append=True)
        else:
            assignment = Assignment(name, values, array=array, append=operator == "+=")
        command.assignments.append(assignment)
        return True

    def _array_index(self) -> list[WordPart]:
        """Read the `[index]` of `name[index]=value`. Empty if no `=` follows the brackets."""
        if self.peek() != "[":
            return []
        end = self.text.find("]", self.at, self.at + 80)
        if end < 0 or not self.text.startswith(("]=", "]+="), end):
            return []
        self.take("[")
        return self.bracketed("[", "]")

    def _redirect(self, command: Simple) -> bool:
        """If a redirection comes next, add it to the command and return True."""
        start = self.at
        descriptor = self.take_while(_DIGITS)
        operator = self.take(*_REDIRECTS)
        is_process_substitution = operator in ("<", ">") and self.peek() == "("
        if not operator or is_process_substitution:
            self.at = start
            return False
        if operator.endswith(">"):
            self.take("! ", "!\t")  # zsh's `>! file` overwrites in spite of noclobber
        self._skip()
        start = self.at
        redirect = Redirect(descriptor, operator, self.word())
        if operator in ("<<", "<<-"):
            redirect.target = [_heredoc_delimiter(redirect.target, self.text[start : self.at])]
            self.heredocs.append(redirect)
        command.redirects.append(redirect)
        return True

    def _heredoc_bodies(self) -> None:
        """Read the body of each waiting heredoc, and put it in the place of its delimiter."""
        waiting, self.heredocs = self.heredocs, []
        for redirect in waiting:
            delimiter = redirect.target[0]
            body = self._heredoc_text(delimiter.text, strip_tabs=redirect.operator == "<<-")
            self.budget.spend(0, len(body))
            if delimiter.quoted:
                redirect.target = [WordPart(body, True)]
            else:
                redirect.target = type(self)(body, self.budget).quoted("")

    def _heredoc_text(self, delimiter: str, *, strip_tabs: bool) -> str:
        lines = []
        while self.peek():
            line = self.take_before("\n")
            if strip_tabs:
                line = line.lstrip("\t")
            if line.startswith(delimiter + ")") and self.budget.depth > 1:
                # `EOF)` ends `$(cat <<EOF`.
                self.at -= len(line) - len(delimiter)
                break
            self.at += 1
            if line.removesuffix("\r") == delimiter:
                break
            lines.append(line + "\n")
        return "".join(lines)


def _heredoc_delimiter(word: list[WordPart], written: str) -> WordPart:
    """Return the line that ends a heredoc.

    If any of it was quoted, the shell expands nothing in the body.
    """
    pieces = [part.text if type(part) is WordPart else f"${part.text}" for part in word]
    quoted = any(quote in written for quote in "\\'\"")
    return WordPart("".join(pieces), quoted)
