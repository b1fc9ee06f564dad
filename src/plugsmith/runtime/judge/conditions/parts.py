"""A call as its commands and files, each with its own repository, branch and target."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.paths import exists, names_in, within
from ...shell.access import READ
from .checkouts import Checkouts, folder_of
from .history import Call, History
from .values import undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.access import Access
    from ...shell.command import Command
    from ..event import Event
    from .values import ConditionValue

_MAX_COMMANDS = 200  # looking back from each command takes quadratic time
# These move the shell or pass text on, so they say nothing of where a call acts.
_PLUMBING = frozenset("cd pushd popd export unset set true : sleep test [ echo printf".split())
_FILTERS = frozenset("cat grep egrep rg head tail wc sort uniq cut tr jq yq column less tee awk sed base64".split())


class Part:
    """A command, a file that a command or a tool touches, or with neither a call that has no such parts."""

    def __init__(self, event: Event, checkouts: Checkouts, history: History | None, access: Access | None) -> None:
        self.command = history.command if history else None
        self._history = history
        self.access = access
        self._event = event
        self._checkouts = checkouts
        self._found: dict[str, list[ConditionValue]] = {}

    def values_of(self, key: str) -> list[ConditionValue]:
        """Each value that its repository, branch or target may have."""
        if key not in self._found:
            self._found[key] = self._find(key)
        return self._found[key]

    def _find(self, key: str) -> list[ConditionValue]:
        script = self._event.script
        if script and (script.exceeded_limit or script.unclosed):
            return undetermined("the call cannot be read to its end")
        if len(self._event.commands) > _MAX_COMMANDS:
            return undetermined(f"the call has more than {_MAX_COMMANDS} commands")
        history = self._history
        if key == "repository":
            return self._checkouts.repository(self._folder(), history)
        if key == "branch":
            return self._checkouts.branch(self._folder(), history)
        if history is None:
            return undetermined("only a shell command has one")
        from .targets import target, with_short_names

        return [with_short_names(each) for each in target(history)]

    def _folder(self) -> str:
        """A file counts in its own checkout. One that lies in none counts where the call works."""
        if self._history and self._history.runs_in_found_folders:
            return ""
        access = self.access
        if access and not (self.command and self.command.remote):
            if not access.rooted:
                return ""
            paths = self._event.spellings(access)
            tops = {self._checkouts.top_of(path) for path in paths} - {""}
            if tops:
                return tops.pop() if len(tops) == 1 else ""
            if access.tree and self.is_changed_file and any(map(self._holds_checkouts, paths)):
                return ""
        return folder_of(self.command) if self.command else self._event.cwd

    def _holds_checkouts(self, folder: str) -> bool:
        """As `..` and `~` do. Only the call's own checkout and those right in the folder are looked for."""
        return within(self._event.cwd, folder) or any(exists(f"{folder}/{name}/.git") for name in names_in(folder))

    @property
    def is_changed_file(self) -> bool:
        return self.access is not None and self.access.mode != READ and not self.access.guessed

    def _works_on_files(self, command: Command) -> bool:
        """As `cat .env` and `sed -i` do, unlike a filter in a pipeline."""
        if command.stdin is not None:
            return False
        own = [each for each in self._event.accesses if each.command is command and not each.guessed]
        files = [each for each in own if not each.path.startswith("/dev/")]
        return any(each.mode != READ or command.output_shown for each in files)

    def is_relevant_to(self, key: str) -> bool:
        """Whether its value for the key says something of the call as a whole."""
        if self.access:
            return self.command is None or (key != "target" and not self.access.guessed)
        if self.command is None:
            return True
        program = self.command.program
        if key == "target" and not self.command.wraps and self._works_on_files(self.command):
            return True
        if not program or program in _PLUMBING or (self.command.wraps and not self.command.program.startswith("⟦")):
            return False
        return key != "target" or program not in _FILTERS


def parts_of(event: Event) -> list[Part]:
    checkouts = Checkouts(event.plugin.environ)
    call = Call(event)
    histories: dict[Command | None, History] = {each: History(event, each, call) for each in event.commands}
    parts = [Part(event, checkouts, history, None) for history in histories.values()]
    parts += [Part(event, checkouts, histories.get(access.command), access) for access in event.accesses]
    return parts or [Part(event, checkouts, None, None)]
