"""The preset `tamper`."""

from __future__ import annotations

from ...disk.globs import has_wildcard
from ...disk.paths import absolute, name_of, parent_of, resolve, start_of, within
from ...hosts import tools
from ...shell.access import READ, TOUCH, Access
from ..verdict import Hit
from . import About, PresetRule, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.places import Places
    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "edits that would switch the guards off",
    "Changes to the installed plugin, and settings that switch hooks off.",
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
        "disable-plugin",
        "this disables or removes a plugin.",
        instead="Ask the person to do it.",
        stops="claude plugin disable --all",
        passes="claude plugin list",
    ),
)
_SETTINGS = ("settings.json", "settings.local.json")
_SWITCHES_OFF = r"""(disableAllHooks|allowManagedHooksOnly)["']?\]?\s*[:=]\s*["']?(?i:true)"""


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    changes = [access for access in event.local_accesses if access.mode != READ]
    folders = _plugin_folders(event.places) if changes else []
    for access in changes:
        for path in event.spellings(access):
            if not is_excepted(path, event, guard):
                yield from _file_hits(event, access, path, folders)
        if access.partly_seen and _may_reach(access, folders, event.places):
            yield Hit("plugin-files", event.places.shown(access.path), sure=False)
    for program in ("claude", "claude-code"):
        for command in event.programs.get(program, ()):
            yield from _command_hits(command, event.plugin.name)


def _file_hits(event: Event, access: Access, path: str, folders: list[str]) -> Iterator[Hit]:
    shown = event.places.shown(path)
    if _is_plugin_file(path.lower(), access.tree, folders, event.places):
        yield Hit("plugin-files", shown)
    elif access.mode == TOUCH:
        return
    elif access.tree and name_of(path) == ".claude":
        yield Hit("disable-hooks", shown, sure=False)
    elif _is_settings(path, event.places):
        yield from _settings_hits(event, path)


def _may_reach(access: Access, folders: list[str], places: Places) -> bool:
    from ...disk.path_patterns import may_cover

    return may_cover([*folders, "**/.claude/settings*.json"], absolute("/", access.path), places)


def _command_hits(command: Command, plugin: str) -> Iterator[Hit]:
    words = [arg for arg in command.args if not arg.startswith("-")]
    removes = {"disable", "uninstall", "remove", "rm"} & {*words[1:3]}
    if words[:1] in (["plugin"], ["plugins"]) and removes:
        named = [word.partition("@")[0] for word in words[2:]]
        if words[1] == "marketplace" or not named or any(name == plugin or "⟦" in name for name in named):
            yield Hit("disable-plugin", f"claude plugin {words[1]}")
    elif any("disableAllHooks" in arg for arg in command.args) and command.has_flag("--settings"):
        yield Hit("disable-hooks", "claude --settings")


def _plugin_folders(places: Places) -> list[str]:
    own = [places.plugin]
    if places.plugin and within(places.real_project, resolve(places.plugin)):  # its author works in it
        own = [f"{places.plugin}/{name}" for name in ("hooks", "guards", ".claude-plugin")]
    folders = [*own, places.plugin_data, *(f"{config}/plugins" for config in places.configs)]
    return [spelling.lower() for folder in folders if folder for spelling in (folder, resolve(folder))]


def _is_plugin_file(path: str, tree: bool, folders: list[str], places: Places) -> bool:
    # What other plugins keep in their data folders is their business.
    if "/plugins/data/" in path and not (
        places.plugin_data and f"/{name_of(places.plugin_data).lower()}/" in path + "/"
    ):
        return has_wildcard(path.partition("/plugins/data/")[2].partition("/")[0])
    named = path.startswith(("⟦claude_plugin_root⟧", "⟦claude_plugin_data⟧"))
    return named or any(within(path, folder) or (tree and within(folder, path)) for folder in folders)


def _is_settings(path: str, places: Places) -> bool:
    folder, name = parent_of(path), name_of(path).lower()
    in_config = name_of(folder).lower() == ".claude" or folder in places.configs
    return name == "managed-settings.json" or (in_config and name in _SETTINGS)


def _settings_hits(event: Event, path: str) -> Iterator[Hit]:
    """A hit if the new settings switch guards off, and an unsure one if that cannot be told."""
    import re

    call, shown = event.call, event.places.shown(path)
    old, new = start_of(path, 1_000_000), event.content
    if call.old_text and call.old_text in old:
        new = old.replace(call.old_text, new, -1 if call.replaces_all else 1)
    enabled = rf""""{re.escape(event.plugin.name)}@[^"\s]{{1,200}}["']\]?\s*[:=]\s*"""
    if any(re.search(off, new) and not re.search(off, old) for off in (_SWITCHES_OFF, enabled + "false")):
        yield Hit("disable-hooks", shown)
    elif event.script and ("⟦" in new or not new.lstrip().startswith("{")):  # a program edits or removes the file
        yield Hit("disable-hooks", shown, sure=False)
    elif re.search(enabled + "true", old) and not re.search(enabled + "true", new):
        yield Hit("disable-hooks", shown)
