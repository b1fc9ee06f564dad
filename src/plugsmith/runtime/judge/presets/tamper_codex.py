"""For the preset `tamper`: finds the settings and options that switch Codex's hooks off.

Its settings are TOML, for which Python 3.9 has no reader.
"""

from __future__ import annotations

import re

from ..verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FEATURES = ("hooks", "codex_hooks", "plugins")
_FEATURE_KEYS = [f"features.{feature}" for feature in _FEATURES]
_SETTING = re.compile(r"""\s*(?P<key>[\w"'][^=]*)=(?P<value>.*)""")


def switches_off(text: str, plugins: list[str]) -> set[str]:
    """Return the keys that switch off all hooks, one of these plugins, or one of their hooks."""
    keys = set()
    for key, value in _settings(text):
        is_enabled_key = key.endswith(".enabled") and _is_plugins_switch(key, plugins)
        if value == "false" and (is_enabled_key or key in _FEATURE_KEYS):
            keys.add(key)
    return keys


def switches_on(text: str, plugins: list[str]) -> set[str]:
    """Return the settings that say that these plugins are enabled and their hooks are trusted."""
    settings = set()
    for key, value in _settings(text):
        if value != "false" and _is_plugins_switch(key, plugins):
            settings.add(f"{key}={value}")
    return settings


def check_options(args: list[str], plugins: list[str]) -> Iterator[Hit]:
    if "--ignore-user-config" in args:  # the plugins and the trust in them are kept there
        yield Hit("unguarded-session", "codex --ignore-user-config")
        return
    words = []
    for arg in args:
        words += arg.split("=", 1) if arg.startswith("--") else [arg]
    for index, (option, value) in enumerate(zip(words, words[1:])):
        if option == "disable" and "features" in words[:index] and value in _FEATURES:
            yield Hit("disable-hooks", f"codex disable {value}")
        elif _option_switches_off(option, value, plugins):
            yield Hit("unguarded-session", f"codex {option} {value}")


def _option_switches_off(option: str, value: str, plugins: list[str]) -> bool:
    if option in ("-c", "--config"):
        return bool(switches_off(value, plugins))
    return option == "--disable" and value in _FEATURES


def _is_plugins_switch(key: str, plugins: list[str]) -> bool:
    if not key.endswith((".enabled", "_hash")) or ".mcp_servers." in key:
        return False
    tables = [f"{table}.{plugin}@" for table in ("plugins", "hooks.state") for plugin in plugins]
    return key.lower().startswith(tuple(tables))


def _settings(text: str) -> Iterator[tuple[str, str]]:
    """Yield each whole dotted key with its value, both without quotes."""
    table = ""
    for line in text.removeprefix("\ufeff").splitlines():
        setting = _SETTING.match(line)
        if setting:
            key = table + _strip(setting["key"])
            value = _strip(setting["value"].partition("#")[0])
            yield key, value
            if value.startswith("{"):
                yield from _inline_settings(key, value)
        elif line.lstrip().startswith("["):
            table = _strip(line.partition("]")[0]).lstrip("[") + "."


def _inline_settings(key: str, table: str) -> Iterator[tuple[str, str]]:
    """Read a table such as `{hooks=false,a={b=1}}`."""
    for setting in table.strip("{}").split(","):
        name, _, value = setting.replace("={", ".").strip("}").partition("=")
        yield f"{key}.{name}", value


def _strip(text: str) -> str:
    """Remove all quotes and spaces."""
    return re.sub(r"""[\s"']""", "", text)
