"""For the preset `tamper`: finds changes to installed plugins and to the files of settings.

Managed settings are those that an administrator has put on the machine.
"""

from __future__ import annotations

from ...disk.globs import has_wildcard
from ...disk.paths import absolute, fold, name_of, parent_of, resolve, within
from ...shell.access import REMOVE, TOUCH
from ..verdict import Hit
from . import is_excepted
from .tamper_commands import MANAGED_DOMAIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.places import Places
    from ...shell.access import Access
    from ..event import Event
    from . import PresetGuardRule

# Of a plugin whose author is working in it, only these folders are guarded.
_WIRING_FOLDERS = ("hooks", "guards", ".claude-plugin", ".codex-plugin", ".plugin")
_SETTINGS = ("settings.json", "settings.local.json")
# How the paths of other agents' settings end. A profile of Codex is NAME.config.toml.
_IN_AGENTS_FOLDER = {"codex": ("config.toml",), "copilot": ("settings.json", "config.json")}
_IN_PROJECT = {
    "codex": ("/.codex/config.toml",),
    "copilot": ("/.github/copilot/settings.json", "/.github/copilot/settings.local.json"),
}
_MANAGED_FOLDERS = ("/etc/claude-code", "/library/application support/claudecode")
# On Windows the folder may lie on any drive, or behind a variable, so it is known by its end.
_MANAGED_ON_WINDOWS = (
    "/program files/claudecode/",
    "/programdata/claudecode/",
    "programfiles⟧/claudecode/",
)


def check(changes: list[Access], event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    plugin_folders = _plugin_folders(event)
    for access in changes:
        for path in event.spellings(access):
            if not is_excepted(path, event, guard):
                yield from _check_path(access, path, plugin_folders, event)
        if access.partly_seen and _wildcard_may_reach(access, plugin_folders, event.places):
            yield Hit("plugin-files", event.places.shown(access.path), sure=False)


def _check_path(access: Access, path: str, plugin_folders: list[str], event: Event) -> Iterator[Hit]:
    places = event.places
    shown = places.shown(path)
    if _is_plugin_file(fold(path), access.tree, plugin_folders, places):
        yield Hit("plugin-files", shown)
    elif _is_managed(fold(path), access, places):
        yield Hit("managed-settings", shown)
    elif access.mode == TOUCH:
        return
    elif access.tree and name_of(path) == ".claude":
        yield Hit("disable-hooks", shown, sure=False)
    elif _is_claude_settings(path, places) or _is_other_agents_settings(fold(path), event):
        from .tamper_settings import check_change

        yield from check_change(path, event)


def _wildcard_may_reach(access: Access, plugin_folders: list[str], places: Places) -> bool:
    from ...disk.path_patterns import may_cover

    guarded = [*plugin_folders, *_MANAGED_FOLDERS, "**/.claude/settings*.json"]
    return may_cover(guarded, absolute("/", access.path), places)


def _plugin_folders(event: Event) -> list[str]:
    """Return the guarded folders in lower case, both as they are named and with links followed."""
    places = event.places
    folders = [places.plugin]
    if places.plugin and within(places.real_project, resolve(places.plugin)):
        folders = [f"{places.plugin}/{name}" for name in _WIRING_FOLDERS]
    folders.append(places.plugin_data)
    folders += [f"{config}/plugins" for config in places.configs]
    agents_folder = event.plugin.agent.own_folder(event.plugin.environ)
    if agents_folder:
        folders += [f"{agents_folder}/plugins", f"{agents_folder}/installed-plugins"]
    folders = list(filter(None, folders))
    return [fold(folder) for folder in [*folders, *map(resolve, folders)]]


def _is_plugin_file(path: str, tree: bool, plugin_folders: list[str], places: Places) -> bool:
    if "/plugins/data/" in path and not _is_own_data(path, places):
        # What other plugins keep is their business, but a wildcard may take in our folder too.
        data_folder = path.partition("/plugins/data/")[2].partition("/")[0]
        return has_wildcard(data_folder)
    if path.startswith(("⟦claude_plugin_root⟧", "⟦claude_plugin_data⟧")):
        return True
    if tree and any(within(folder, path) for folder in plugin_folders):
        return True
    return any(within(path, folder) for folder in plugin_folders)


def _is_own_data(path: str, places: Places) -> bool:
    return bool(places.plugin_data) and f"/{name_of(places.plugin_data).lower()}/" in f"{path}/"


def _is_managed(path: str, access: Access, places: Places) -> bool:
    """Whether it holds managed settings, or the host's copy of those that a server sets."""
    path = path.replace("\\", "/")
    removes_tree = access.tree and access.mode == REMOVE
    if removes_tree and any(within(folder, path) for folder in _MANAGED_FOLDERS):
        return True
    return (
        any(within(path, folder) for folder in _MANAGED_FOLDERS)
        or any(folder in f"{path}/" for folder in _MANAGED_ON_WINDOWS)
        or (path.startswith("/library/") and name_of(path) == f"{MANAGED_DOMAIN}.plist")
        or any(path == f"{fold(config)}/remote-settings.json" for config in places.configs)
    )


def _is_claude_settings(path: str, places: Places) -> bool:
    folder = parent_of(path)
    name = fold(name_of(path))
    is_in_config = name_of(folder).lower() == ".claude" or folder in places.configs
    return name == "managed-settings.json" or (is_in_config and name in _SETTINGS)


def _is_other_agents_settings(path: str, event: Event) -> bool:
    """Whether it holds settings of Codex or Copilot, whichever is running."""
    program = event.plugin.agent.PROGRAM
    if program not in _IN_PROJECT:
        return False
    if path.endswith(_IN_PROJECT[program]):
        return True
    folder = event.plugin.agent.own_folder(event.plugin.environ)
    spellings = (fold(folder), fold(resolve(folder)), f"⟦{program}_home⟧", f"/.{program}")
    return parent_of(path).endswith(spellings) and path.endswith(_IN_AGENTS_FOLDER[program])
