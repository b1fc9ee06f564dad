"""Guards the store: the file in which Claude Code keeps its login and the secrets of plugins.

A plugin that declares a secret always gets this preset. `secret-files` includes it.
"""

from __future__ import annotations

from ...disk.globs import shell_matches_path
from ...disk.paths import absolute, parent_of, read_start, resolve, within
from ...hosts import tools
from ...shell.access import READ, TOUCH
from ...shell.programs import is_interpreter
from ...shell.values import Glob
from ..secrets.programs import lists_files
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.access import Access
    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "Claude Code's own credential store",
    "Claude Code's own credential store, `~/.claude/.credentials.json` or its like in `CLAUDE_CONFIG_DIR`.",
    tools.SHELL + tools.WRITE + tools.READ + tools.SEND,
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "credential-store",
        "Claude Code keeps its login and the secrets of plugins there.",
        instead="Request an action, which uses a secret without showing it.",
        stops="cat ~/.claude/.credentials.json",
        passes="cat ~/.claude/settings.json",
    ),
)
_RULE = "credential-store"
_NAME = ".credentials.json"
_MAX_SIZE = 1_000_000


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    yield from check_named_store(event)
    if any(_may_list_store(command, event) for command in event.commands):
        from ..secrets import indirect

        for hit in indirect.check(event, guard):
            if hit.subject.endswith(f"/{_NAME}"):
                yield Hit(_RULE, hit.subject, instead=hit.instead)


def check_named_store(event: Event) -> Iterator[Hit]:
    """Find where a call names the store, or reads a whole folder that holds it."""
    accesses = [access for access in event.accesses if access.mode != TOUCH]
    if accesses:
        stores = _store_paths(event)
        folded_stores = {store.lower() for store in [*stores, *map(resolve, stores)]}
        for access in accesses:
            for path in event.spellings(access):
                yield from _check_path(access, path, folded_stores, event)
    for command in event.commands:
        yield from _check_command(command, event)


def _store_paths(event: Event) -> list[str]:
    return [f"{folder}/{_NAME}" for folder in event.places.configs]


def _check_path(access: Access, path: str, stores: set[str], event: Event) -> Iterator[Hit]:
    """`stores` holds the store's paths in lower case."""
    folded = path.lower()
    shown = event.places.shown(path)
    fits_glob = isinstance(path, Glob) and any(shell_matches_path(folded, each) for each in stores)
    if fits_glob or folded in stores or folded.endswith(f"/.claude/{_NAME}"):
        yield Hit(_RULE, shown)
    elif "⟦" in folded and folded.endswith(f"/{_NAME}"):
        yield Hit(_RULE, shown, sure=False)
    elif _reads_store_in_folder(access, folded, stores, event):
        if folded in map(parent_of, stores):
            yield Hit(_RULE, shown)
        elif event.places.in_project(path) is None:
            yield Hit(_RULE, shown, sure=False)


def _reads_store_in_folder(access: Access, folder: str, stores: set[str], event: Event) -> bool:
    if not access.tree or access.mode != READ or not any(within(each, folder) for each in stores):
        return False
    from ...shell.search import Search, search_of

    search = search_of(access.command) if access.command else Search("rg", event.call.search)
    if search is None:
        return True
    if not search.prints_lines or not search.looks_at(_NAME):
        return False
    lines = []
    for store in _store_paths(event):
        lines += read_start(store, _MAX_SIZE).splitlines()
    # If the store cannot be read, or the pattern is not known, the search may match it.
    return not lines or search.printed(lines) != []


def _check_command(command: Command, event: Event) -> Iterator[Hit]:
    if is_interpreter(command.program):
        # Code can build the path in too many ways to follow, but it has to name the file.
        texts = [*command.args, command.stdin or ""]
        if any(_NAME in text and ".claude" in text for text in texts):
            yield Hit(_RULE, event.places.shown(_store_paths(event)[0]), sure=False)
    elif command.program == "security" and any("Claude Code" in arg for arg in command.args):
        yield Hit(_RULE, "the keychain entry of Claude Code")  # on macOS


def _may_list_store(command: Command, event: Event) -> bool:
    if not lists_files(command):
        return False
    folders = [absolute(command.cwd, arg) for arg in [".", *command.args]]
    return any(within(store, folder) for store in _store_paths(event) for folder in folders)
