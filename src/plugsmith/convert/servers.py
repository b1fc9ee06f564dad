"""The servers of a project's `.mcp.json`. Their tokens become secrets, whose values are never copied."""

import re
from typing import Any

from plugsmith.convert import programs
from plugsmith.convert.conversion import Conversion
from plugsmith.runtime.judge.secrets.tokens import looks_random
from plugsmith.runtime.judge.secrets.values import is_secret_name
from plugsmith.spec.written_secrets import holds_a_secret

_VARIABLE = re.compile(r"\$\{(\w+)(?::-[^}]*)?\}")


def convert_servers(conversion: Conversion, servers: object) -> None:
    for name, server in servers.items() if isinstance(servers, dict) else ():
        origin = f"the MCP server {name}"
        if why := _why_not(server):
            conversion.left.append(f"{origin}: {why}.")
            continue
        secrets: dict[str, str] = {}
        part: dict[str, Any] = {"name": name}
        for key in "env", "headers":
            if server.get(key):
                part[key] = {each: _hidden(name, each, str(value), secrets) for each, value in server[key].items()}
        if "command" in server:
            part["run"] = programs.moved(conversion, _words(server), takes_script=True)
        else:
            part["url"] = server["url"]
        if conversion.add("mcp", part | ({"secrets": list(secrets)} if secrets else {}), origin):
            _declare(conversion, secrets)


def _words(server: dict[str, Any]) -> list[str]:
    return [str(word) for word in (server["command"], *server.get("args", []))]


def _why_not(server: object) -> str:
    shapes = {"command": str, "url": str, "args": list, "env": dict, "headers": dict}
    if not isinstance(server, dict) or not all(
        isinstance(server.get(key, kind()), kind) for key, kind in shapes.items()
    ):
        return "its entry has not the form that Claude Code reads"
    if not server.get("command") and not server.get("url"):
        return "it has neither a command nor a URL"
    if server.get("type", "stdio") not in ("stdio", "http", "streamable-http"):
        return f"its type is {server['type']}, and only programs and HTTP servers can move"
    if unknown := sorted(set(server) & {"headersHelper", "oauth"}):
        return f"plugin.yaml has no word for its {unknown[0]}"
    if holds_a_secret(" ".join(_words(server)) if "command" in server else server["url"]):
        return "it takes a secret in its arguments or URL. Add it with plugin-add mcp, and pass that another way"
    return ""


def _hidden(server: str, name: str, value: str, secrets: dict[str, str]) -> str:
    """The value with a reference in place of its secret, which is added to `secrets` with a description."""

    def reference(wanted: str) -> str:
        key = re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_0123456789").lower()
        secrets[key] = f"{name} of the MCP server {server}"
        return f"${{user_config.{key}}}"

    is_secret = is_secret_name(name.upper()) or name.lower() == "authorization"
    is_written_out = holds_a_secret(f"{name}={value}") or looks_random(value, 20)
    if not is_written_out and (_VARIABLE.search(value) or name.lower() != "authorization"):
        return _VARIABLE.sub(lambda var: reference(var[1]) if is_secret or is_secret_name(var[1]) else var[0], value)
    scheme = re.match(r"(?i)(?:bearer|basic|token) ", value)
    own_name = "token" if name.lower() == "authorization" else name
    wanted = own_name if server.lower() in own_name.lower() else f"{server}_{own_name}"
    return (scheme[0] if scheme else "") + reference(wanted)


def _declare(conversion: Conversion, secrets: dict[str, str]) -> None:
    options = conversion.parts.setdefault("options", [])
    taken = {option["name"] for option in options}
    options += [{"name": key, "description": text, "secret": True} for key, text in secrets.items() if key not in taken]
