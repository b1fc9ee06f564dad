"""The syntax tree that the parsers of sh and of PowerShell both build.

A word is a list of `WordPart`s: `"$HOME"/x` has a quoted variable and a literal. A command is a
`Node`.
"""

from __future__ import annotations


class WordPart:
    """A piece of a word. It is literal text, unless it is an instance of a subclass."""

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Variable(WordPart):
    """`$text`, or `${text operator operand}` as in `${DIR:-build}`.

    Arithmetic is a variable without a name.

    The operator is "other" for a form that is not worked out. It is "hidden" for a part that adds
    nothing to the word, but whose operand may hold a substitution, such as an array's index.
    """

    def __init__(self, text: str, quoted: bool, operator: str = "", operand: list[WordPart] | None = None) -> None:
        super().__init__(text, quoted)
        self.operator = operator
        self.operand = operand or []


class Substitution(WordPart):
    """`$(body)`; or `<(body)` and `>(body)`, with `<` or `>` as its text."""

    def __init__(self, text: str, quoted: bool, body: Node) -> None:
        super().__init__(text, quoted)
        self.body = body


class Redirect:
    """`operator target`. A heredoc's target is its body."""

    def __init__(self, descriptor: str, operator: str, target: list[WordPart]) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Assignment:
    def __init__(self, name: str, values: list[list[WordPart]], *, array: bool = False, append: bool = False) -> None:
        self.name = name
        self.values = values
        self.array = array
        self.append = append
        self.exports = False  # as PowerShell's `$env:NAME = …` does


class Node:
    pass


class Simple(Node):
    """One command. With a `body` in place of words, it is a compound command with redirections."""

    def __init__(self, words: list[list[WordPart]] | None = None, body: Node | None = None) -> None:
        self.words = words or []
        self.body = body
        self.assignments: list[Assignment] = []
        self.redirects: list[Redirect] = []


class Sequence(Node):
    """Commands that run one after another, whatever their exit status."""

    def __init__(self, steps: list[Node]) -> None:
        self.steps = steps


class Negation(Sequence):
    """`! command`, which has the opposite exit status. The command is its only step."""


class Conditional(Sequence):
    """An `if` or a `while`.

    There is a branch for each condition, and a last one for when none holds.
    """

    def __init__(self, conditions: list[Node], branches: list[Node]) -> None:
        super().__init__([*conditions, Choice(branches)])
        self.conditions = conditions
        self.branches = branches


class Chain(Node):
    """Commands joined by `&&` and `||`. Each step holds the operator that stands before it."""

    def __init__(self, steps: list[tuple[str, Node]]) -> None:
        self.steps = steps


class Pipeline(Node):
    """Each stage runs in its own shell. A subshell or a background job is a pipeline of one."""

    def __init__(self, stages: list[Node]) -> None:
        self.stages = stages


class Choice(Node):
    """Exactly one of the branches runs, as in a `case`."""

    def __init__(self, branches: list[Node]) -> None:
        self.branches = branches


class Loop(Node):
    """Runs `body` with `name` set to each of `values`, or if that is None, each line of input."""

    def __init__(self, name: str, values: list[list[WordPart]] | None, body: Node) -> None:
        self.name = name
        self.values = values
        self.body = body


class Function(Node):
    def __init__(self, name: str, body: Node) -> None:
        self.name = name
        self.body = body


class Test(Node):
    """Words that are expanded and start no program: `[[ ]]`, `(( ))`, and those of a `case`."""

    def __init__(self, words: list[list[WordPart]]) -> None:
        self.words = words


def unquoted_text(word: list[WordPart]) -> str:
    """Return the word's text if it is unquoted and literal, as a keyword must be, or else ""."""
    if len(word) == 1 and type(word[0]) is WordPart and not word[0].quoted:
        return word[0].text
    return ""
