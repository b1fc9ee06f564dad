"""The preset `tamper`."""

from __future__ import annotations

from ...disk.globs import has_wildcard
from ...disk.paths import name_of, parent_of, resolve, start_of, within
from ...hosts import tools
from ..verdict import Hit
from . import PresetRule, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ...disk.places import Places
    from ..event import Event

SUMMARY = "Changes to the installed plugin, and settings that switch hooks off."
TOOLS: tuple[str, ...] = tools.SHELL + tools.WRITE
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


def check(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    places = event.places
    folders = _plugin_folders(places) if event.accesses else []
    for access in event.accesses:
        for path in event.spellings(access) if access.mode != "read" else ():
            if is_excepted(path, event, guard):
                continue
            shown = places.shown(path)
            if _is_plugin_file(path.lower(), access.tree, folders, places):
                yield Hit("plugin-files", shown)
            elif access.tree and access.mode != "touch" and name_of(path) == ".claude":
                yield Hit("disable-hooks", shown, sure=False)
            elif (
                access.mode != "touch" and _is_settings(path, places) and (sure := _turns_off(event, path)) is not None
            ):
                yield Hit("disable-hooks", shown, sure)
    for command in [*event.programs.get("claude", ()), *event.programs.get("claude-code", ())]:
        words = [arg for arg in command.args if not arg.startswith("-")]
        removes = {"disable", "uninstall", "remove", "rm"} & {*words[1:3]}
        if words[:1] in (["plugin"], ["plugins"]) and removes:
            named = [word.partition("@")[0] for word in words[2:]]
            if words[1] == "marketplace" or not named or any(name == event.plugin or "⟦" in name for name in named):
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


def _turns_off(event: Event, path: str) -> bool | None:
    """True if the new settings switch guards off, False if that cannot be told, and None if they do not."""
    import re

    old, new = start_of(path, 1_000_000), event.content
    if event.tool == "Edit" and (replaced := event.input.get("old_string")) and replaced in old:
        new = old.replace(replaced, new, -1 if event.input.get("replace_all") else 1)
    enabled = rf""""{re.escape(event.plugin)}@[^"\s]{{1,200}}["']\]?\s*[:=]\s*"""
    for off in (_SWITCHES_OFF, enabled + "false"):
        if re.search(off, new) and not re.search(off, old):
            return True
    if event.script and ("⟦" in new or not new.lstrip().startswith("{")):
        return False  # a program edits, replaces or removes the file
    return True if re.search(enabled + "true", old) and not re.search(enabled + "true", new) else None
