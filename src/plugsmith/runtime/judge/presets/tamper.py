"""The preset `tamper`."""

from __future__ import annotations

from ...disk.globs import has_wildcard
from ...disk.paths import absolute, fold, name_of, parent_of, resolve, start_of, within
from ...hosts import tools
from ...shell.access import READ, REMOVE, TOUCH, Access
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
_MAX_SIZE = 1_000_000
_MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".plugin")
_SETTINGS = ("settings.json", "settings.local.json")
_OTHER_SETTINGS = {  # in the agent's own folder, and in a project
    "codex": (("config.toml",), ("/.codex/config.toml",)),
    "copilot": (
        ("settings.json", "config.json"),
        ("/.github/copilot/settings.json", "/.github/copilot/settings.local.json"),
    ),
}

# In lower case. The folder on Windows is known by its end: it may lie on any drive, or behind a variable.
_MANAGED_FOLDERS = ("/etc/claude-code", "/library/application support/claudecode")
_MANAGED_ENDS = ("/program files/claudecode", "/programdata/claudecode", "programfiles⟧/claudecode")
_MANAGED_DOMAIN = "com.anthropic.claudecode"  # macOS's preferences
_MANAGED_KEY = "policies/claudecode"  # Windows's registry
_REGISTRY_VERBS = ("set-item", "new-item", "remove-item", "clear-item", "rename-item", "move-item")

_PREFIX = "CLAUDE_CODE_SHELL_PREFIX"  # it is put before every hook's command, and need not run it
_MODES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")  # the same as --bare and --safe-mode
_ON = ("1", "true", "yes", "on")

# Between a key and its value, in JSON, in jq's language or in a script.
_IS = r"""["']?\]?\s*[:=]\s*"""
_SWITCHES_OFF = (
    rf"""(?:disableAllHooks|allowManagedHooksOnly){_IS}["'$]?(?i:true)""",
    rf"""(?:{"|".join(_MODES)}){_IS}["']?(?i:{"|".join(_ON)})""",
    rf"""{_PREFIX}{_IS}["'][^"']+""",
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    changes = [access for access in event.local_accesses if access.mode != READ]
    folders = _plugin_folders(event) if changes else []
    for access in changes:
        for path in event.spellings(access):
            if not is_excepted(path, event, guard):
                yield from _file_hits(event, access, path, folders)
        if access.partly_seen and _may_reach(access, folders, event.places):
            yield Hit("plugin-files", event.places.shown(access.path), sure=False)
    for program in ("claude", "claude-code"):
        for command in event.programs.get(program, ()):
            yield from _removal_hits(event, command)
            yield from _session_hits(event, command)
    if event.plugin.agent.PROGRAM != "claude":
        for command in event.programs.get(event.plugin.agent.PROGRAM, ()):
            yield from _removal_hits(event, command)
            if command.program == "codex":
                from .tamper_codex import unguarding_option

                option = unguarding_option(command.args, _guarded_plugins(event))
                if option:
                    yield Hit("unguarded-session" if option.startswith("-") else "disable-hooks", f"codex {option}")
    for command in event.commands:
        if _changes_managed_store(command):
            yield Hit("managed-settings", command.program)


def _file_hits(event: Event, access: Access, path: str, folders: list[str]) -> Iterator[Hit]:
    shown = event.places.shown(path)
    if _is_plugin_file(fold(path), access.tree, folders, event.places):
        yield Hit("plugin-files", shown)
    elif _is_managed(fold(path), access, event.places):
        yield Hit("managed-settings", shown)
    elif access.mode == TOUCH:
        return
    elif access.tree and name_of(path) == ".claude":
        yield Hit("disable-hooks", shown, sure=False)
    elif _is_settings(path, event.places) or _is_other_agents_settings(fold(path), event):
        yield from _settings_hits(event, path)


def _may_reach(access: Access, folders: list[str], places: Places) -> bool:
    from ...disk.path_patterns import may_cover

    return may_cover([*folders, *_MANAGED_FOLDERS, "**/.claude/settings*.json"], absolute("/", access.path), places)


def _removal_hits(event: Event, command: Command) -> Iterator[Hit]:
    words = [arg for arg in command.args if not arg.startswith("-")]
    while words and words[0] not in ("plugin", "plugins"):  # the value of an option before it
        del words[0]
    if not {"disable", "uninstall", "remove", "rm"} & {*words[1:3]}:
        return
    named = [word.partition("@")[0].lower() for word in words[2:]]
    takes_all = words[1] == "marketplace" or not named or command.has_flag("--all", "-a")
    if takes_all or "⟦" in "".join(named) or {*named} & {*_guarded_plugins(event)}:
        yield Hit("disable-plugin", f"{command.program} plugin {words[1]}")


def _session_hits(event: Event, command: Command) -> Iterator[Hit]:
    for flag in ("--bare", "--safe-mode"):
        if command.has_flag(flag):
            yield Hit("unguarded-session", f"claude {flag}")
    for name in (_PREFIX, *_MODES):
        value = command.variable(name) or ""
        if value and (name == _PREFIX or value.lower() in _ON):
            yield Hit("unguarded-session", name)
    for sources in _values_of("--setting-sources", command):
        if "user" not in sources:  # a plugin is enabled there, unless a project or an administrator does it
            yield Hit("unguarded-session", "claude --setting-sources", sure=False)
    for settings in _values_of("--settings", command):
        file = absolute(command.cwd, event.places.expand_home(settings))
        texts = [settings] if settings.lstrip().startswith("{") else [start_of(file, _MAX_SIZE), event.content]
        if _switches_off(event, "\n".join(texts)):
            yield Hit("disable-hooks", "claude --settings")


def _values_of(option: str, command: Command) -> list[str]:
    args = command.args
    joined = [arg.partition("=")[2] for arg in args if arg.startswith(f"{option}=")]
    return joined + [value for index, value in enumerate(args[1:]) if args[index] == option]


def _guarded_plugins(event: Event) -> list[str]:
    """This plugin, and the installed ones that depend on it: a marketplace's carrier answers for its members."""
    names = [event.plugin.name]
    for config in event.places.configs:
        installed = _read_object(f"{config}/plugins/installed_plugins.json").get("plugins")
        for key, copies in installed.items() if isinstance(installed, dict) else ():
            for copy in copies if isinstance(copies, list) else [copies]:
                root = copy.get("installPath") if isinstance(copy, dict) else None
                needs = _read_object(absolute("/", f"{root}/.claude-plugin/plugin.json")).get("dependencies")
                if isinstance(needs, list) and event.plugin.name in needs:
                    names.append(key.partition("@")[0])
    return [name.lower() for name in names]


def _read_object(path: str) -> dict[str, object]:
    import json

    try:
        data = json.loads(start_of(path, _MAX_SIZE).removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _is_managed(path: str, access: Access, places: Places) -> bool:
    """Whether it is an administrator's file or drop-in folder, or the host's copy of what their server sets."""
    path = path.replace("\\", "/")
    if access.tree and access.mode == REMOVE and any(within(folder, path) for folder in _MANAGED_FOLDERS):
        return True
    return (
        any(within(path, folder) for folder in _MANAGED_FOLDERS)
        or any(f"{end}/" in f"{path}/" for end in _MANAGED_ENDS)
        or (path.startswith("/library/") and name_of(path) == f"{_MANAGED_DOMAIN}.plist")
        or any(path == f"{fold(config)}/remote-settings.json" for config in places.configs)
    )


def _changes_managed_store(command: Command) -> bool:
    """Managed settings also lie in macOS's preferences and in Windows's registry."""
    program = command.program
    if program in ("defaults", "reg"):
        changes = bool({"write", "delete", "import", "add"} & {arg.lower() for arg in command.args[:2]})
    else:
        changes = program.startswith(_REGISTRY_VERBS)
    text = " ".join(command.args).lower().replace("\\", "/") if changes else ""
    return _MANAGED_DOMAIN in text or _MANAGED_KEY in text


def _plugin_folders(event: Event) -> list[str]:
    places, agents_folder = event.places, event.plugin.agent.own_folder(event.plugin.environ)
    own = [places.plugin]
    if places.plugin and within(places.real_project, resolve(places.plugin)):  # its author works in it
        own = [f"{places.plugin}/{name}" for name in ("hooks", "guards", *_MANIFEST_FOLDERS)]
    folders = [*own, places.plugin_data, *(f"{config}/plugins" for config in places.configs)]
    if agents_folder:
        folders += [f"{agents_folder}/plugins", f"{agents_folder}/installed-plugins"]
    return [fold(spelling) for folder in folders if folder for spelling in (folder, resolve(folder))]


def _is_plugin_file(path: str, tree: bool, folders: list[str], places: Places) -> bool:
    # What other plugins keep in their data folders is their business.
    if "/plugins/data/" in path and not (
        places.plugin_data and f"/{name_of(places.plugin_data).lower()}/" in path + "/"
    ):
        return has_wildcard(path.partition("/plugins/data/")[2].partition("/")[0])
    named = path.startswith(("⟦claude_plugin_root⟧", "⟦claude_plugin_data⟧"))
    return named or any(within(path, folder) or (tree and within(folder, path)) for folder in folders)


def _is_settings(path: str, places: Places) -> bool:
    folder, name = parent_of(path), fold(name_of(path))
    in_config = name_of(folder).lower() == ".claude" or folder in places.configs
    return name == "managed-settings.json" or (in_config and name in _SETTINGS)


def _is_other_agents_settings(path: str, event: Event) -> bool:
    """Whether it holds settings of Codex or Copilot, whichever is running."""
    agent = event.plugin.agent
    if agent.PROGRAM not in _OTHER_SETTINGS:
        return False
    names, in_project = _OTHER_SETTINGS[agent.PROGRAM]
    own = agent.own_folder(event.plugin.environ)
    folders = (fold(own), fold(resolve(own)), f"⟦{agent.PROGRAM}_home⟧")
    is_in_own = parent_of(path).lower().endswith((*map(str.lower, folders), f"/.{agent.PROGRAM}"))
    return path.endswith(in_project) or (is_in_own and path.endswith(names))  # a profile is NAME.config.toml


def _settings_hits(event: Event, path: str) -> Iterator[Hit]:
    """A hit if the new settings switch guards off, and an unsure one if that cannot be told."""
    call, shown = event.call, event.places.shown(path)
    old, new = start_of(path, _MAX_SIZE), event.content
    if call.change:
        new = call.change.applied_to(old)
    elif call.old_text and call.old_text in old:
        new = old.replace(call.old_text, new, -1 if call.replaces_all else 1)
    (was_off, was_on), (is_off, is_on) = _switches(event, path, old), _switches(event, path, new)
    if is_off - was_off:
        yield Hit("disable-hooks", shown)
    elif event.script and ("⟦" in new or not new.lstrip().startswith("{")):  # a program edits or removes the file
        yield Hit("disable-hooks", shown, sure=False)
    elif was_on - is_on:
        yield Hit("disable-hooks", shown)


def _switches(event: Event, path: str, text: str) -> tuple[set[str], set[str]]:
    """The settings in a file's text that switch guards off, and those that keep them on."""
    if not fold(path).endswith(".toml"):
        return _switches_off(event, text), _plugins_set("true", event, text)
    from .tamper_codex import switches_off, switches_on

    plugins = _guarded_plugins(event)
    return switches_off(text, plugins), switches_on(text, plugins)


def _switches_off(event: Event, text: str) -> set[str]:
    """Each setting in the text that switches guards off, in a form that does not depend on its layout."""
    import re

    found = {re.sub(r"""[\s"']""", "", each) for pattern in _SWITCHES_OFF for each in re.findall(pattern, text)}
    return found | _plugins_set("false", event, text)


def _plugins_set(value: str, event: Event, text: str) -> set[str]:
    """The guarded plugins that have this value under `enabledPlugins`."""
    import re

    names = "|".join(map(re.escape, _guarded_plugins(event)))
    return set(re.findall(rf"""["']((?i:{names})@[^"'\s]{{1,200}}){_IS}\$?{value}""", text))
