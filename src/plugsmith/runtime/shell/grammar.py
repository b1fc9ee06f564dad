"""The grammar of sh, with the additions of bash.

It is tolerant: a stray `fi` or `)` is stepped over and what follows is still read, because the shell runs the lines
before a mistake, and zsh accepts some of what bash does not.
"""

from __future__ import annotations

from .limits import MAX_CHARACTERS, Budget, TooLarge
from .syntax import (
    Chain,
    Choice,
    Function,
    Loop,
    Node,
    Pipeline,
    Sequence,
    Simple,
    Test,
    Variable,
    WordPart,
    bare,
)
from .tokens import Tokenizer

_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_OPENERS = frozenset(("{", "if", "while", "until", "for", "select", "case", "[[", "function"))
DECLARERS = frozenset(("export", "local", "declare", "typeset", "readonly"))


class Parser(Tokenizer):
    def script(self) -> Node:
        return self._sequence(())

    def enclosed(self) -> Node:
        waiting, self.heredocs = self.heredocs, []
        body = self._sequence((")",))
        self.close(")", "a bracket (")
        self.heredocs = waiting + self.heredocs
        return body

    def inner(self, text: str) -> Node:
        self.budget.spend(0, len(text))
        parser = Parser(text, self.budget)
        body = parser.script()
        self.unclosed = self.unclosed or parser.unclosed
        return body

    def _sequence(self, ends: tuple[str, ...]) -> Node:
        steps: list[Node] = []
        with self.budget:
            while True:
                self._skip(lines=True)
                keyword = self._keyword()
                if not keyword or keyword in ends or (";;" in ends and self.text.startswith((";;", ";&"), self.at)):
                    return Sequence(steps)
                if keyword == ")" and ends:  # it belongs to a construct further out
                    return Sequence(steps)
                if keyword in _CLOSERS or keyword in (";", ")", "|") or (keyword == "&" and self.peek(1) != ">"):
                    self.budget.spend(1)
                    self.at += len(keyword)
                    continue
                step = self._chain()
                steps.append(Pipeline([step]) if self.take("&") else step)

    def _chain(self) -> Node:
        steps = [("&&", self._pipeline())]
        while operator := self.take("&&", "||"):
            self._skip(lines=True)
            steps.append((operator, self._pipeline()))
        return Chain(steps) if steps[1:] else steps[0][1]

    def _pipeline(self) -> Node:
        stages = [self._command()]
        while not self.text.startswith("||", self.at) and self.take("|&", "|"):
            self._skip(lines=True)
            stages.append(self._command())
        return Pipeline(stages) if stages[1:] else stages[0]

    def _command(self) -> Node:
        while (keyword := self._keyword()) == "!":
            self.at += 1
            self._skip()
        if keyword != "(" and keyword not in _OPENERS:
            return self._simple()
        with self.budget:
            command = Simple(body=self._compound(keyword))
        self._skip()
        while self._redirect(command):
            self._skip()
        return command

    def _compound(self, keyword: str) -> Node:
        if sum_ := self.arithmetic():
            return Test([[sum_]])
        self.at += len(keyword)
        if keyword == "(":
            return Pipeline([self.enclosed()])
        if keyword == "{":
            return self._block("}")
        if keyword == "if":
            return self._if()
        if keyword in ("while", "until"):
            return Sequence([self._block("do"), Choice([self._block("done"), Sequence([])])])
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            return Test(self._words_until("]]", "()<>&|;"))
        self._skip()
        return self._function(self.word()) if keyword == "function" else self._for()

    def _block(self, end: str) -> Node:
        body = self._sequence((end,))
        self.take(end)
        return body

    def _if(self) -> Node:
        conditions, branches = [], []
        while True:
            conditions.append(self._block("then"))
            branches.append(self._sequence(("elif", "else", "fi")))
            if not self.take("elif"):
                break
        self.take("else")
        return Sequence([*conditions, Choice([*branches, self._block("fi")])])

    def _for(self) -> Node:
        counting = self.arithmetic()
        name = "" if counting else bare(self.word())
        listed: list[list[WordPart]] = [[counting or Variable("@", True)]]
        if self._accept("in"):
            listed = self._simple(operands_only=True).words
        self._skip()
        self.take(";")
        return Loop(name, listed, self._block("done") if self._accept("do") else self._command())

    def _case(self) -> Node:
        self._skip()
        words = [self.word()]
        self._accept("in")
        branches: list[Node] = [Sequence([])]
        while not self._accept("esac") and self.peek():
            words += self._words_until(")", "(|")
            branches.append(self._sequence((";;", "esac")))
            if not self.take(";;&", ";;", ";&"):
                self.take("esac")
                break
        return Sequence([Test(words), Choice(branches)])

    def _function(self, name: list[WordPart]) -> Node:
        self._skip()
        if self.take("("):
            self._accept(")")
        self._skip(lines=True)
        with self.budget:
            return Function(bare(name), self._command())

    def _simple(self, *, operands_only: bool = False) -> Simple:
        command = Simple()
        words = command.words
        while True:
            self._skip()
            if self._redirect(command):
                continue
            first = bare(words[0]) if words else ""
            if not operands_only:
                if (not words or first in DECLARERS) and self._assignment(command):
                    continue
                if first in ("time", "coproc") and len(words) < 3 and self._keyword() in (*_OPENERS, "(", "!"):
                    with self.budget:
                        return Simple(body=self._command())
                if len(words) == 1 and self.peek() == "(" and self.text[self.at + 1 : self.at + 9].lstrip()[:1] == ")":
                    return Simple(body=self._function(words[0]))
            if not (word := self.word()):
                return command
            words.append(word)


def literal_words(text: str) -> list[str] | None:
    """The words of a text that is exactly one simple command, in which the shell would expand nothing."""
    if len(text) > MAX_CHARACTERS or "\r" in text or "\0" in text:
        return None
    parser = Parser(text.strip(" \t\n"), Budget(len(text)))
    words: list[str] = []
    try:
        while parser.peek():
            if parser.take(" ", "\t", "\\\n"):
                continue
            word = parser.word()
            unquoted = "".join("_" if part.quoted else part.text for part in word)
            braces = "{" in unquoted and ("," in unquoted or ".." in unquoted)
            if not word or unquoted[:1] in "#~" or braces or any(char in unquoted for char in "*?["):
                return None
            if any(type(part) is not WordPart for part in word) or (not words and "=" in unquoted):
                return None
            words.append("".join(part.text for part in word))
    except TooLarge:
        return None
    return words if words and not parser.unclosed else None
