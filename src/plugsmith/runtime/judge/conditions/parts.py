"""Divides a call into its commands and files, each with its own repository, branch and target."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.paths import exists, names_in, within
from ...shell.access import READ
from .checkouts import CheckoutValues, folder_of
from .history import CallFacts, History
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


class CallPart:
    """A command, or a file that a command or a tool touches. A call with neither is one part."""

    def __init__(
        self,
        event: Event,
        checkouts: CheckoutValues,
        history: History | None = None,
        access: Access | None = None,
    ) -> None:
        self.command = history.command if history else None
        self.access = access
        self._history = history
        self._event = event
        self._checkouts = checkouts
        self._values: dict[str, list[ConditionValue]] = {}

    def values_of(self, key: str) -> list[ConditionValue]:
        """Return each value that its `repository`, `branch` or `target` may have."""
        if key not in self._values:
            self._values[key] = self._find_values(key)
        return self._values[key]

    @property
    def is_changed_file(self) -> bool:
        return self.access is not None and self.access.mode != READ and not self.access.guessed

    def is_relevant_to(self, key: str) -> bool:
        """Whether its value for the key says something of the call as a whole."""
        if self.command is None:
            return True
        if self.access:
            return key != "target" and not self.access.guessed
        program = self.command.program
        if self.command.wraps:  # the command that it starts is a part of its own
            return program.startswith("⟦")
        if key == "target" and self._works_on_files(self.command):
            return True
        if not program or program in _PLUMBING:
            return False
        return key != "target" or program not in _FILTERS

    def _find_values(self, key: str) -> list[ConditionValue]:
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
        from .targets import find_targets

        return find_targets(history)

    def _folder(self) -> str:
        """Return the folder whose repository and branch count, or "" if that is not known."""
        if self._history and self._history.runs_in_found_folders:
            return ""
        if self.access and not (self.command and self.command.remote):
            tops = self._checkouts_touched(self.access)
            if tops:
                return tops.pop() if len(tops) == 1 else ""
        # A file that lies in no checkout counts where the call works.
        return folder_of(self.command) if self.command else self._event.cwd

    def _checkouts_touched(self, access: Access) -> set[str]:
        """Return the tops of the checkouts that the file lies in, with "" for an unknown one."""
        if not access.rooted:
            return {""}
        paths = self._event.spellings(access)
        tops = set(filter(None, map(self._checkouts.top_of, paths)))
        changes_tree = access.tree and self.is_changed_file
        if not tops and changes_tree and any(map(self._holds_checkouts, paths)):
            return {""}
        return tops

    def _holds_checkouts(self, folder: str) -> bool:
        """Whether the call works inside the folder, or a folder right below it is a checkout."""
        if within(self._event.cwd, folder):
            return True
        return any(exists(f"{folder}/{name}/.git") for name in names_in(folder))

    def _works_on_files(self, command: Command) -> bool:
        """Tell `cat .env` and `sed -i` from a filter in a pipeline."""
        if command.stdin is not None:
            return False
        for access in self._event.accesses:
            if access.command is not command or access.guessed or access.path.startswith("/dev/"):
                continue
            if access.mode != READ or command.output_shown:
                return True
        return False


def parts_of(event: Event) -> list[CallPart]:
    checkouts = CheckoutValues(event.plugin.environ)
    facts = CallFacts(event)
    histories: dict[Command | None, History] = {}
    for command in event.commands:
        histories[command] = History(event, command, facts)
    parts = [CallPart(event, checkouts, history) for history in histories.values()]
    for access in event.accesses:
        parts.append(CallPart(event, checkouts, histories.get(access.command), access))
    return parts or [CallPart(event, checkouts)]
