"""The guards' shell parser, extended to record where each node stands and the mistakes that it steps over."""

from typing import TypeVar

from plugsmith.check.outline import Range, ScriptProblem
from plugsmith.runtime.shell.grammar import Parser
from plugsmith.runtime.shell.limits import Budget
from plugsmith.runtime.shell.syntax import Node, Redirect

AnyNode = TypeVar("AnyNode", bound=Node)


class LocatingParser(Parser):
    """What stands in backticks or in a heredoc is read by another parser, so its nodes have no range."""

    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.ranges: dict[Node, Range] = {}
        self.keywords: dict[Node, str] = {}  # `if`, `while`, `case` and so on
        self.heredoc_ranges: dict[Redirect, Range] = {}
        self._problems: list[ScriptProblem] = []
        self._last_statement_start = 0
        self._pending_heredocs: list[Redirect] = []

    @property
    def syntax_error(self) -> ScriptProblem | None:
        """The first mistake in the text, once it is parsed."""
        if self._problems:
            return self._problems[0]
        if self.unclosed:
            what = f"The shell finds {self.unclosed} that is never closed."
            return ScriptProblem(what, self._last_statement_start)
        return None

    def source_of(self, node: Node) -> str:
        start, end = self.ranges.get(node, (0, 0))
        return self.text[start:end].strip()

    def _record(self, start: int, node: AnyNode) -> AnyNode:
        """Callers pass `self.at` first, so it is read before the parse in the second argument moves it."""
        self.ranges.setdefault(node, (start, self.at))
        return node

    def _sequence(self, ends: tuple[str, ...]) -> Node:
        return self._record(self.at, super()._sequence(ends))

    def _chain(self) -> Node:
        if self.budget.depth == 1 and not self.unclosed:
            self._last_statement_start = self.at
        return self._record(self.at, super()._chain())

    def _pipeline(self) -> Node:
        return self._record(self.at, super()._pipeline())

    def _command(self) -> Node:
        return self._record(self.at, super()._command())

    def _compound(self, keyword: str) -> Node:
        node = self._record(self.at, super()._compound(keyword))
        self.keywords[node] = keyword
        return node

    def _block(self, end: str) -> Node:
        start = self.at
        body = self._sequence((end,))
        if not self.take(end):
            offset = min(start, self._last_statement_start)
            self._problems.append(ScriptProblem(f"The shell finds no `{end}` for this.", offset))
        return body

    def _cannot_start_command(self, keyword: str) -> bool:
        is_stray = super()._cannot_start_command(keyword)
        if is_stray and keyword not in (";", "&"):
            self._problems.append(ScriptProblem(f"The shell does not expect `{keyword}` here.", self.at))
        return is_stray

    def _heredoc_bodies(self) -> None:
        self._pending_heredocs = list(self.heredocs)
        super()._heredoc_bodies()

    def _heredoc_text(self, delimiter: str, *, strip_tabs: bool) -> str:
        start = self.at
        body = super()._heredoc_text(delimiter, strip_tabs=strip_tabs)
        end = max(start, self.text.rfind(delimiter, start, self.at))
        self.heredoc_ranges[self._pending_heredocs.pop(0)] = (start, end)
        return body
