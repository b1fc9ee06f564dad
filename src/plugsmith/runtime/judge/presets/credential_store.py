"""The file in which Claude Code keeps plugin secrets. A plugin that declares a secret always guards it."""

from __future__ import annotations

from ...disk.globs import shell_matches_path
from ...disk.paths import parent_of, resolve, within
from ...hosts import tools
from ...shell.programs import is_interpreter
from ...shell.values import Glob
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "Claude Code's own credential store",
    "Claude Code's own credential store, `~/.claude/.credentials.json` or its like in `CLAUDE_CONFIG_DIR`.",
    tools.SHELL + tools.WRITE + tools.READ,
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
            elif access.tree and access.mode == "read":
                if any(folded == parent_of(store) for store in stores):
                    yield Hit("credential-store", shown)
                elif places.in_project(path) is None and any(within(store, folded) for store in stores):
                    yield Hit("credential-store", shown, sure=False)
    for command in event.commands:
        # Code in another language builds the path in too many ways to follow, but it has to name the file.
        if is_interpreter(command.program):
            if any(_NAME in text and ".claude" in text for text in [*command.args, command.stdin or ""]):
                yield Hit("credential-store", places.shown(written[0]), sure=False)
        elif command.program == "security" and any("Claude Code" in arg for arg in command.args):  # macOS's keychain
            yield Hit("credential-store", "the keychain entry of Claude Code")
