"""The state that all the commands of one shell call share."""

from __future__ import annotations

from ..disk.paths import absolute
from ..disk.places import Places
from .grammar import Parser
from .limits import Budget
from .scope import Scope, locate
from .syntax import Node
from .values import with_unknowns_as


class CallState:
    """The part of a call's state that is the same in every branch. What differs between branches is a `Scope`."""

    def __init__(self, budget: Budget, places: Places, *, powershell: bool) -> None:
        self.budget = budget
        self.places = places
        self.powershell = powershell  # the language of the text that is being read
        self.unclosed = ""  # the first quote or bracket that was left open
        self.files: dict[str, str] = {}  # what the call itself has written, by path
        self.functions: dict[str, Node] = {}
        self.postponed: list[Node] = []  # traps, and functions in case nothing calls them
        self.traps: set[str] = set()

    def parse(self, text: str) -> Node:
        self.budget.spend(1, len(text))
        text = text.replace("\0", "")
        parser: Parser | PowerShellParser
        if self.powershell:
            from .powershell import PowerShellParser

            parser = PowerShellParser(text, self.budget)
        else:
            parser = Parser(text, self.budget)
        tree = parser.script()
        self.unclosed = self.unclosed or parser.unclosed
        return tree

    def write_file(self, file: str, scope: Scope, text: str, *, append: bool = False) -> None:
        """Remember what the call writes to a file, in case it runs or reads that file later."""
        path = absolute("/", locate(scope.cwd, file))
        if append:
            text = self.files.get(path, "") + text
        self.files[path] = text

    def text_of(self, file: str, scope: Scope) -> str | None:
        """The text that this call has written to a file, or None if that is not known.

        A saved download counts as unknown, like a file that was there before the call.
        """
        if not self.files:
            return None
        text = self.files.get(absolute("/", locate(scope.cwd, file)))
        if not text or file.startswith("/dev/fd/"):
            return text
        known_text = with_unknowns_as(text[:200], "")
        return text if known_text.strip() else None
