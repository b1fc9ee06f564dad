"""For the preset `tamper`: tells whether the new text of a settings file switches guards off.

The text is searched and not parsed, since it may be a script or a jq filter that edits the file.
"""

from __future__ import annotations

import json
import re

from ...disk.paths import absolute, fold, read_start
from ...shell.values import is_known
from ..verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event

MAX_SIZE = 1_000_000
PREFIX_VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"  # it wraps every hook's command, and need not run it
MODE_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")  # like --bare and --safe-mode
TRUE_WORDS = ("1", "true", "yes", "on")

_IS = r"""["']?\]?\s*[:=]\s*"""  # between a key and its value, as in `": ` or `"] = `
_ANY_MODE = "|".join(MODE_VARIABLES)
_ANY_TRUE_WORD = "|".join(TRUE_WORDS)
_SWITCHES_OFF = (
    rf"""(?:disableAllHooks|allowManagedHooksOnly){_IS}["'$]?(?i:true)""",
    rf"""(?:{_ANY_MODE}){_IS}["']?(?i:{_ANY_TRUE_WORD})""",
    rf"""{PREFIX_VARIABLE}{_IS}["'][^"']+""",
)


def check_change(path: str, event: Event) -> Iterator[Hit]:
    """Compare a settings file with what the call would make of it."""
    shown = event.places.shown(path)
    old = read_start(path, MAX_SIZE)
    new = _text_after_call(old, event)
    was_off, was_on = _switches(path, old, event)
    is_off, is_on = _switches(path, new, event)
    is_whole_file = is_known(new) and new.lstrip().startswith("{")
    if is_off - was_off:
        yield Hit("disable-hooks", shown)
    elif event.script and not is_whole_file:  # a program edits or removes the file
        yield Hit("disable-hooks", shown, sure=False)
    elif was_on - is_on:
        yield Hit("disable-hooks", shown)


def switches_off(text: str, event: Event) -> set[str]:
    """Return each setting that switches guards off, without its quotes and spaces."""
    found = _plugins_set_to("false", text, event)
    for pattern in _SWITCHES_OFF:
        found.update(re.sub(r"""[\s"']""", "", setting) for setting in re.findall(pattern, text))
    return found


def guarded_plugins(event: Event) -> list[str]:
    """Name this plugin, and the installed ones that depend on it and so rely on its guards."""
    names = [event.plugin.name]
    for config in event.places.configs:
        for name, root in _installed_plugins(config):
            manifest = _read_object(absolute("/", f"{root}/.claude-plugin/plugin.json"))
            dependencies = manifest.get("dependencies")
            if isinstance(dependencies, list) and event.plugin.name in dependencies:
                names.append(name)
    return [name.lower() for name in names]


def _text_after_call(old: str, event: Event) -> str:
    call = event.call
    if call.change:
        return call.change.applied_to(old)
    if call.old_text and call.old_text in old:
        count = -1 if call.replaces_all else 1
        return old.replace(call.old_text, event.content, count)
    return event.content


def _switches(path: str, text: str, event: Event) -> tuple[set[str], set[str]]:
    """Return the settings that switch guards off, and those that keep them on."""
    if not fold(path).endswith(".toml"):
        return switches_off(text, event), _plugins_set_to("true", text, event)
    from . import tamper_codex

    plugins = guarded_plugins(event)
    return tamper_codex.switches_off(text, plugins), tamper_codex.switches_on(text, plugins)


def _plugins_set_to(value: str, text: str, event: Event) -> set[str]:
    """Return each guarded `plugin@marketplace` that is given this value anywhere in the text."""
    any_name = "|".join(map(re.escape, guarded_plugins(event)))
    key = rf"""(?i:{any_name})@[^"'\s]{{1,200}}"""
    return set(re.findall(rf"""["']({key}){_IS}\$?{value}""", text))


def _installed_plugins(config: str) -> Iterator[tuple[str, object]]:
    """Yield the name and the folder of each copy of a plugin that the host has installed."""
    installed = _read_object(f"{config}/plugins/installed_plugins.json").get("plugins")
    if not isinstance(installed, dict):
        return
    for key, entry in installed.items():
        copies = entry if isinstance(entry, list) else [entry]
        for copy in copies:
            if isinstance(copy, dict):
                yield key.partition("@")[0], copy.get("installPath")


def _read_object(path: str) -> dict[str, object]:
    try:
        data = json.loads(read_start(path, MAX_SIZE).removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
