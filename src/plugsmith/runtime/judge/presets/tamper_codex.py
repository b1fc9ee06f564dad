"""Codex's switches, for the preset `tamper`. Its settings are TOML, where a key's meaning depends on its table."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FEATURES = ("hooks", "codex_hooks", "plugins")
_SETTING = re.compile(r"""\s*([\w"'][^=]*)=(.*)""")


def switches_off(text: str, plugins: list[str]) -> set[str]:
    """The keys that switch off all hooks, one of these plugins, or one of their hooks."""
    features = [f"features.{feature}" for feature in _FEATURES]
    return {
        key
        for key, value in _settings(text)
        if value == "false" and (key in features or (key.endswith(".enabled") and _is_about(key, plugins)))
    }


def switches_on(text: str, plugins: list[str]) -> set[str]:
    """The settings without which these plugins' hooks do not run: that they are enabled, and the person's trust."""
    return {f"{key}={value}" for key, value in _settings(text) if value != "false" and _is_about(key, plugins)}


def unguarding_option(args: list[str], plugins: list[str]) -> str:
    """The words among Codex's arguments that switch the guards off, if any."""
    if "--ignore-user-config" in args:  # the plugins and the trust are kept there
        return "--ignore-user-config"
    words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--") else [arg])]
    for index, value in enumerate(words[1:]):
        option = words[index]
        disables = option == "--disable" or (option == "disable" and "features" in words[:index])
        if (disables and value in _FEATURES) or (option in ("-c", "--config") and switches_off(value, plugins)):
            return f"{option} {value}"
    return ""


def _is_about(key: str, plugins: list[str]) -> bool:
    is_a_switch = key.endswith((".enabled", "_hash")) and ".mcp_servers." not in key
    tables = tuple(f"{table}.{plugin}@" for table in ("plugins", "hooks.state") for plugin in plugins)
    return is_a_switch and key.lower().startswith(tables)


def _settings(text: str) -> Iterator[tuple[str, str]]:
    """Each value with its whole dotted key, both without quotes. Python 3.9 has no reader for TOML."""
    table = ""
    for line in text.removeprefix("\ufeff").splitlines():
        setting = _SETTING.match(line)
        if setting:
            key, value = table + _bare(setting[1]), _bare(setting[2].partition("#")[0])
            yield key, value
            for inner in value.strip("{}").split(",") if value.startswith("{") else ():
                name, _, inner_value = inner.replace("={", ".").strip("}").partition("=")
                yield f"{key}.{name}", inner_value
        elif line.lstrip().startswith("["):
            table = _bare(line.partition("]")[0]).lstrip("[") + "."


def _bare(text: str) -> str:
    return re.sub(r"""[\s"']""", "", text)
