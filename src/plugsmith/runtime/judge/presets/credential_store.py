"""The file in which Claude Code keeps plugin secrets. A plugin that declares a secret always guards it."""

from __future__ import annotations

from ...disk.globs import shell_matches_path
from ...disk.paths import absolute, parent_of, resolve, start_of, within
from ...hosts import tools
from ...shell.programs import is_interpreter
from ...shell.values import Glob
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.access import Access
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
_NAME = ".credentials.json"
_MAX_SIZE = 1_000_000


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    places = event.places
    accesses = [access for access in event.accesses if access.mode != "touch"]
    if not accesses and not event.script:
        return
    written = [f"{folder}/{_NAME}" for folder in places.configs]
    stores = {store.lower() for store in written + [resolve(store) for store in written]}
    for access in accesses:
        for path in event.spellings(access):
            folded, shown = path.lower(), places.shown(path)
            wild = isinstance(path, Glob) and any(shell_matches_path(folded, store) for store in stores)
            if wild or folded in stores or folded.endswith(f"/.claude/{_NAME}"):
                yield Hit("credential-store", shown)
            elif "⟦" in folded and folded.endswith(f"/{_NAME}"):
                yield Hit("credential-store", shown, sure=False)
            elif access.tree and access.mode == "read" and any(within(store, folded) for store in stores):
                if _searches_in_vain(access, written, event):
                    continue
                if any(folded == parent_of(store) for store in stores):
                    yield Hit("credential-store", shown)
                elif places.in_project(path) is None:
                    yield Hit("credential-store", shown, sure=False)
    if guard["preset"] == "credential-store" and any(within(store, cwd) for store in written for cwd in _roots(event)):
        from ..secrets import searches

        found = (hit for hit in searches.check(event, guard) if hit.subject.endswith(f"/{_NAME}"))
        yield from (Hit("credential-store", hit.subject, instead=hit.instead) for hit in found)
    for command in event.commands:
        # Code in another language builds the path in too many ways to follow, but it has to name the file.
        if is_interpreter(command.program):
            if any(_NAME in text and ".claude" in text for text in [*command.args, command.stdin or ""]):
                yield Hit("credential-store", places.shown(written[0]), sure=False)
        elif command.program == "security" and any("Claude Code" in arg for arg in command.args):  # macOS's keychain
            yield Hit("credential-store", "the keychain entry of Claude Code")


def _searches_in_vain(access: Access, stores: list[str], event: Event) -> bool:
    """Whether it is a search that prints no line of a store. If none can be read, only `-l` and its kin are sure."""
    from ...shell.search import Search, search_of

    search = search_of(access.command) if access.command else Search("rg", event.call.search)
    if search is None:
        return False
    lines = [line for store in stores for line in start_of(store, _MAX_SIZE).splitlines()]
    return not search.prints_lines or not search.looks_at(_NAME) or (bool(lines) and search.printed(lines) == [])


def _roots(event: Event) -> Iterator[str]:
    """The folders in which the call's listings may start. `secret-files` judges every listing by itself."""
    for command in event.commands:
        if command.program in ("find", "fd", "ls"):
            yield from (absolute(command.cwd, arg) for arg in [".", *command.args])
