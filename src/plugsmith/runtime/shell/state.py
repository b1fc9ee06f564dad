"""The state that all commands of one shell call share, such as functions and written files."""

from __future__ import annotations

from ..disk.paths import absolute
from ..disk.places import Places
from .command import Command
from .grammar import Parser
from .limits import Budget
from .scope import REMOTE_ROOT, Scope, locate
from .syntax import Node
from .values import unknown_output, with_unknowns_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..disk.wildcards import WildcardExpander

STDERR = "/dev/stderr"
SHOWN_STREAMS = (STDERR, "/dev/stdout", "/dev/tty")  # the model reads what is written to these


class CallState:
    """The part of a call's state that is the same in every branch.

    What differs between branches is a `Scope`.
    """

    def __init__(self, budget: Budget, places: Places, *, powershell: bool) -> None:
        self.budget = budget
        self.places = places
        self.powershell = powershell  # the language of the text that is being read
        self.unclosed = ""  # the first quote or bracket that was left open
        self.files: dict[str, str] = {}  # what the call itself has written, by path
        self.made_folders: set[str] = set()  # what `mkdir` may have made in any branch
        self.removed_paths: list[str] = []  # what any branch has deleted or moved away
        self.temp_folders: set[str] = set()  # what `mktemp -d` has made
        self.wildcards: WildcardExpander | None = None  # made on first use
        self.functions: dict[str, Node] = {}
        self.postponed: list[Node] = []  # traps, and functions in case nothing calls them
        self.traps: set[str] = set()
        self.outputs: list[tuple[Command, list[str]]] = []  # what each command has printed
        # For each placeholder, the commands that share its name.
        self._printers: dict[str, dict[object, int]] = {}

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

    def placeholder_for(self, command: Command, programs: list[str]) -> str:
        """Name unknown output: `⟦gh…⟧` for the first call of gh, and `⟦gh#2…⟧` for another."""
        printers = self._printers.setdefault(unknown_output(programs), {})
        identity = (*command.words, command.stdin, command.cwd)
        number = printers.setdefault(identity, len(printers) + 1)
        return unknown_output(programs, number)

    def write_file(self, file: str, scope: Scope, text: str, *, append: bool = False) -> None:
        """Remember what the call writes to a file, in case it runs or reads that file later."""
        path = _file_key(file, scope)
        if append or path in SHOWN_STREAMS:
            text = self.files.get(path, "") + text
        self.files[path] = text

    def written_to(self, file: str, scope: Scope) -> str:
        """Return what this call has written to a file, placeholders included."""
        if not self.files:
            return ""
        return self.files.get(_file_key(file, scope), "")

    def text_of(self, file: str, scope: Scope) -> str | None:
        """The text that this call has written to a file, or None if that is not known.

        A saved download counts as unknown, like a file that was there before the call.
        """
        if not self.files:
            return None
        text = self.files.get(_file_key(file, scope))
        if not text or file.startswith("/dev/fd/"):
            return text
        known_text = with_unknowns_as(text[:200], "")
        return text if known_text.strip() else None


def _file_key(file: str, scope: Scope) -> str:
    """Return the file's key in `CallState.files`.

    A remote file's differs from that of the same path here.
    """
    path = absolute("/", locate(scope.cwd, file))
    if scope.remote and not path.startswith((REMOTE_ROOT, "/dev/")):
        return REMOTE_ROOT + path
    return path
