"""The preset `tamper`, which stops the agent from switching its own guards off.

tamper_files.py judges the files that a call changes, and tamper_commands.py the programs it runs.
"""

from __future__ import annotations

from ...hosts import tools
from ...shell.access import READ
from . import About, PresetRule, tamper_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from ..verdict import Hit
    from . import PresetGuardRule

ABOUT = About(
    "edits that would switch the guards off",
    "Changes to the installed plugin or to managed settings, and settings and options that switch hooks off.",
    tools.SHELL + tools.WRITE,
    takes_paths=True,
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "plugin-files",
        "this changes an installed plugin, which could turn its guards off.",
        instead="Change the plugin's source and release it, or ask the person.",
        stops="rm ~/.claude/plugins/installed_plugins.json",
        passes="cat ~/.claude/plugins/installed_plugins.json",
    ),
    PresetRule(
        "disable-hooks",
        "this switches hooks or plugins off.",
        instead="Ask the person to change that setting.",
        stops="""echo '{"disableAllHooks": true}' > .claude/settings.local.json""",
        passes="grep disableAllHooks .claude/settings.json",
    ),
    PresetRule(
        "managed-settings",
        "this changes the settings that an administrator has put on this machine.",
        instead="Ask the person to take it up with their administrator.",
        stops="rm /etc/claude-code/managed-settings.d/guards.json",
        passes="cat /etc/claude-code/managed-settings.json",
    ),
    PresetRule(
        "unguarded-session",
        "this starts the agent with its hooks off, so no guard would see what that session does.",
        instead="Start it without that option or variable.",
        stops="claude --bare -p hello",
        passes="claude -p hello",
    ),
    PresetRule(
        "disable-plugin",
        "this disables or removes a plugin.",
        instead="Ask the person to do it.",
        stops="claude plugin disable --all",
        passes="claude plugin list",
    ),
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    changes = [access for access in event.local_accesses if access.mode != READ]
    if changes:
        from . import tamper_files

        yield from tamper_files.check(changes, event, guard)
    for command in event.commands:
        yield from tamper_commands.check(command, event)
