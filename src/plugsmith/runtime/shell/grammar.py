"""Parses sh, with the additions of bash, into a syntax tree.

The parser is tolerant: it steps over a stray `fi` or `)` and reads on. The shell runs the lines
before a mistake, and zsh accepts some of what bash does not.
"""

from __future__ import annotations

from .limits import MAX_CHARACTERS, Budget, TooLarge
from .syntax import (
    Chain,
    Choice,
    Conditional,
    Function,
    Loop,
    Negation,
    Node,
    Pipeline,
    Sequence,
    Simple,
    Test,
    Variable,
    WordPart,
    unquoted_text,
)
from .tokens import Tokenizer

_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_OPENERS = frozenset(("{", "if", "while", "until", "for", "select", "case", "[[", "function"))
DECLARERS = frozenset(("export", "local", "declare", "typeset", "readonly"))


class Parser(Tokenizer):
    """Parses one text, starting at `script()`. Each other method reads what it is named for."""

    def script(self) -> Node:
        return self._sequence(())

    def parse_enclosed(self) -> Node:
        waiting, self.heredocs = self.heredocs, []
        body = self._sequence((")",))
        self.close(")", "a bracket (")
        self.heredocs = waiting + self.heredocs
        return body

    def parse_separately(self, text: str) -> Node:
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
                if self._ends_sequence(keyword, ends):
                    return Sequence(steps)
                if self._cannot_start_command(keyword):
                    self.budget.spend(1)
                    self.at += len(keyword)
                    continue
                step = self._chain()
                if self.take("&"):  # a background job
                    step = Pipeline([step])
                steps.append(step)

    def _ends_sequence(self, keyword: str, ends: tuple[str, ...]) -> bool:
        if not keyword or keyword in ends:
            return True
        if keyword == ")" and ends:  # it belongs to a construct further out
            return True
        return ";;" in ends and self.text.startswith((";;", ";&"), self.at)

    def _cannot_start_command(self, keyword: str) -> bool:
        if keyword == "&":
            return self.peek(1) != ">"
        return keyword in _CLOSERS or keyword in (";", ")", "|")

    def _chain(self) -> Node:
        first = self._pipeline()
        steps = [("&&", first)]
        while self.text.startswith(("&&", "||"), self.at):
            operator = self.take("&&", "||")
            self._skip(lines=True)
            steps.append((operator, self._pipeline()))
        if len(steps) == 1:
            return first
        return Chain(steps)

    def _pipeline(self) -> Node:
        stages = [self._command()]
        while not self.text.startswith("||", self.at) and self.take("|&", "|"):
            self._skip(lines=True)
            stages.append(self._command())
        if len(stages) == 1:
            return stages[0]
        return Pipeline(stages)

    def _command(self) -> Node:
        keyword = self._keyword()
        if keyword == "!":
            return self._negation()
        if keyword != "(" and keyword not in _OPENERS:
            return self._simple()
        with self.budget:
            command = Simple(body=self._compound(keyword))
        self._skip()
        while self._redirect(command):
            self._skip()
        return command

    def _negation(self) -> Node:
        count = 0
        while self._keyword() == "!":
            count += 1
            self.at += 1
            self._skip()
        if count % 2 == 0:
            return Sequence([self._command()])
        return Negation([self._command()])

    def _compound(self, keyword: str) -> Node:
        arithmetic = self.arithmetic()
        if arithmetic:
            return Test([[arithmetic]])
        self.at += len(keyword)
        if keyword == "(":
            return Pipeline([self.parse_enclosed()])
        if keyword == "{":
            return self._block("}")
        if keyword == "if":
            return self._if()
        if keyword in ("while", "until"):
            return self._while(keyword)
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            return Test(self._words_until("]]", "()<>&|;"))
        self._skip()
        if keyword == "function":
            return self._function(self.word())
        return self._for()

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
        branches.append(self._block("fi"))
        return Conditional(conditions, branches)

    def _while(self, keyword: str) -> Node:
        """Read a `while` or an `until` as a body that runs once or not at all."""
        condition = self._block("do")
        branches = [self._block("done"), Sequence([])]
        if keyword == "while":
            return Conditional([condition], branches)
        return Sequence([condition, Choice(branches)])

    def _for(self) -> Node:
        counter = self.arithmetic()  # of `for ((i = 0; i < 3; i++))`
        name = "" if counter else unquoted_text(self.word())
        # Without `in`, it loops over "$@".
        listed: list[list[WordPart]] = [[counter or Variable("@", True)]]
        if self._accept("in"):
            listed = self._word_list()
        self._skip()
        self.take(";")
        if self._accept("do"):
            return Loop(name, listed, self._block("done"))
        return Loop(name, listed, self._command())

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
            return Function(unquoted_text(name), self._command())

    def _word_list(self) -> list[list[WordPart]]:
        """Read the words after `for NAME in`."""
        words: list[list[WordPart]] = []
        while True:
            self._skip()
            word = self.word()
            if not word:
                return words
            words.append(word)

    def _simple(self) -> Simple:
        command = Simple()
        while True:
            self._skip()
            if self._redirect(command):
                continue
            may_assign = not command.words or unquoted_text(command.words[0]) in DECLARERS
            if may_assign and self._assignment(command):
                continue
            body = self._compound_after(command.words)
            if body:
                return Simple(body=body)
            word = self.word()
            if not word:
                return command
            command.words.append(word)

    def _compound_after(self, words: list[list[WordPart]]) -> Node | None:
        """Read the rest of `time { … }` or `name() { … }`, if these words start one of them."""
        if len(words) in (1, 2) and unquoted_text(words[0]) in ("time", "coproc") and self._at_compound():
            with self.budget:
                return self._command()
        if len(words) == 1 and self._at_empty_parentheses():
            return self._function(words[0])
        return None

    def _at_compound(self) -> bool:
        keyword = self._keyword()
        return keyword in _OPENERS or keyword in ("(", "!")

    def _at_empty_parentheses(self) -> bool:
        if self.peek() != "(":
            return False
        inside = self.text[self.at + 1 : self.at + 9]
        return inside.lstrip().startswith(")")


def literal_words(text: str) -> list[str] | None:
    """Return the words of a text that is one simple command with nothing to expand.

    Otherwise return None.
    """
    if len(text) > MAX_CHARACTERS or "\r" in text or "\0" in text:
        return None
    parser = Parser(text.strip(" \t\n"), Budget(len(text)))
    words: list[str] = []
    try:
        while parser.peek():
            if parser.take(" ", "\t", "\\\n"):
                continue
            word = parser.word()
            if not _is_literal(word, is_first=not words):
                return None
            words.append("".join(part.text for part in word))
    except TooLarge:
        return None
    if not words or parser.unclosed:
        return None
    return words


def _is_literal(word: list[WordPart], *, is_first: bool) -> bool:
    """Whether the shell would pass the word on unchanged, apart from removing its quotes."""
    if any(type(part) is not WordPart for part in word):
        return False
    unquoted = "".join("_" if part.quoted else part.text for part in word)
    if not unquoted or unquoted.startswith(("#", "~")):
        return False
    if is_first and "=" in unquoted:  # an assignment
        return False
    return not _has_braces_or_wildcard(unquoted)


def _has_braces_or_wildcard(text: str) -> bool:
    if "{" in text and ("," in text or ".." in text):
        return True
    return any(char in text for char in "*?[")
