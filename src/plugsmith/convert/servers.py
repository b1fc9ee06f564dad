"""Converts the servers of a project's `.mcp.json`. Their tokens become secrets, whose values are never copied."""

import json
import re
from typing import Any

from plugsmith.convert import programs
from plugsmith.convert.conversion import CannotMove, Conversion, unused_name
from plugsmith.runtime.judge.secrets.tokens import looks_random
from plugsmith.runtime.judge.secrets.values import is_secret_name
from plugsmith.spec.written_secrets import holds_a_secret

_VARIABLE = re.compile(r"\$\{(?P<name>\w+)(?::-[^}]*)?\}")
_AUTH_SCHEME = re.compile(r"(?:bearer|basic|token) ", re.IGNORECASE)
_KEYS_THAT_MOVE = {
    "type": (str, "a string"),
    "command": (str, "a string"),
    "url": (str, "a string"),
    "args": (list, "a list"),
    "env": (dict, "an object"),
    "headers": (dict, "an object"),
}


def convert_servers(conversion: Conversion, servers: object) -> None:
    if not isinstance(servers, dict):
        conversion.not_moved.append("mcpServers of .mcp.json: it must be an object with a key for each server.")
        return
    secret_names: dict[str, str] = {}
    for name, server in servers.items():
        try:
            _check_can_move(server)
            _convert_server(conversion, name, server, _ServerSecrets(name, secret_names))
        except CannotMove as reason:
            conversion.not_moved.append(f"the MCP server {name}: {reason}")


class _ServerSecrets:
    """Replaces the secrets in one server's `env` and `headers` by references to options of the plugin."""

    def __init__(self, server: str, names_by_source: dict[str, str]) -> None:
        self.server = server
        # All servers share this, so that one variable becomes one option, and two secrets never get the same name.
        self.names_by_source = names_by_source
        self.descriptions: dict[str, str] = {}  # of this server's options, by name

    def hide(self, setting: str, value: str) -> str:
        is_authorization = setting.lower() == "authorization"
        is_written_out = holds_a_secret(f"{setting}={value}") or looks_random(value, 20)
        if is_written_out or (is_authorization and not _VARIABLE.search(value)):
            return self._hide_whole_value(setting, value)
        is_secret_setting = is_authorization or is_secret_name(setting.upper())

        def hide_variable(variable: re.Match[str]) -> str:
            name = variable["name"]
            if is_secret_setting or is_secret_name(name):
                return self._reference(setting, name, source=f"${name}")
            return variable[0]

        return _VARIABLE.sub(hide_variable, value)

    def _hide_whole_value(self, setting: str, value: str) -> str:
        name = "token" if setting.lower() == "authorization" else setting
        if self.server.lower() not in name.lower():
            name = f"{self.server}_{name}"
        reference = self._reference(setting, name, source=f"{self.server} {setting}")
        scheme = _AUTH_SCHEME.match(value)
        return scheme[0] + reference if scheme else reference

    def _reference(self, setting: str, name: str, source: str) -> str:
        if source not in self.names_by_source:
            name = re.sub(r"\W+", "_", name, flags=re.ASCII).lower()
            name = name.lstrip("_0123456789").rstrip("_") or "secret"
            self.names_by_source[source] = unused_name(name, self.names_by_source.values(), "_")
        option = self.names_by_source[source]
        self.descriptions[option] = f"{setting} of the MCP server {self.server}"
        return f"${{user_config.{option}}}"


def _check_can_move(server: object) -> None:
    if not isinstance(server, dict):
        raise CannotMove("its entry must be an object.")
    for key, (kind, expected) in _KEYS_THAT_MOVE.items():
        if key in server and not isinstance(server[key], kind):
            raise CannotMove(f"its {key} must be {expected}.")
    if not server.get("command") and not server.get("url"):
        raise CannotMove("it has neither a command nor a URL.")
    if server.get("type", "stdio") not in ("stdio", "http", "streamable-http"):
        raise CannotMove(f'its type is "{server["type"]}", and only "stdio" and "http" can move.')
    for key in ("headersHelper", "oauth"):
        if key in server:
            raise CannotMove(f"plugin.yaml has no word for its {key}.")
    if holds_a_secret(" ".join(_words(server)) or server["url"]):
        fix = "Add it with plugin-add mcp, and pass that another way."
        raise CannotMove(f"it takes a secret in its arguments or URL. {fix}")


def _convert_server(conversion: Conversion, name: str, server: dict[str, Any], secrets: _ServerSecrets) -> None:
    part: dict[str, Any] = {"name": name}
    for key in ("env", "headers"):
        for setting, value in server.get(key, {}).items():
            part.setdefault(key, {})[setting] = secrets.hide(setting, _as_text(value, setting))
    if server.get("command"):
        part["run"] = programs.run_for_words(conversion, _words(server), copies_scripts=True)
    else:
        part["url"] = server["url"]
    if secrets.descriptions:
        part["secrets"] = list(secrets.descriptions)
    conversion.add_part("mcp", part)
    _declare_secrets(conversion, secrets.descriptions)
    for key in server:
        if key not in _KEYS_THAT_MOVE:
            conversion.not_moved.append(f"{key} of the MCP server {name}: plugin.yaml has no such setting.")


def _words(server: dict[str, Any]) -> list[str]:
    if not server.get("command"):
        return []
    return [server["command"], *(_as_text(word, "each of its args") for word in server.get("args", []))]


def _as_text(value: object, place: str) -> str:
    """A number, `true` or `false` where a string belongs is taken as JSON spells it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    raise CannotMove(f"{place} must be a string.")


def _declare_secrets(conversion: Conversion, descriptions: dict[str, str]) -> None:
    options = conversion.parts.setdefault("options", [])
    declared = {option["name"] for option in options}
    for name, description in descriptions.items():
        if name not in declared:
            options.append({"name": name, "description": description, "secret": True})
