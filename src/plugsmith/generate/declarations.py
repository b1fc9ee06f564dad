"""The manifest's `userConfig` and the entries of `.mcp.json`."""

from collections.abc import Callable
from typing import Any

from plugsmith.spec.wiring import Option, Server


def user_config(option: Option) -> dict[str, Any]:
    entry = {
        "type": option.type,
        "title": option.title or option.name.replace("_", " ").strip().capitalize() or option.name,
        "description": option.description,
        "sensitive": option.secret or None,
        "required": option.required or None,
        "default": option.typed_default,
    }
    return {key: value for key, value in entry.items() if value is not None}


def mcp_server(server: Server, in_plugin: Callable[[str], bool]) -> dict[str, Any]:
    secrets = {name: f"${{user_config.{name}}}" for name in server.unplaced_secrets}
    if server.url:
        headers = ({"Authorization": f"Bearer {secrets.popitem()[1]}"} if secrets else {}) | server.headers
        return {"type": "http", "url": server.url} | ({"headers": headers} if headers else {})
    command, *args = (
        f"${{CLAUDE_PLUGIN_ROOT}}/{word.removeprefix('./')}" if in_plugin(word.removeprefix("./")) else word
        for word in server.run
    )
    env = {name.upper(): value for name, value in secrets.items()} | server.env
    return {"command": command, "args": args} | ({"env": env} if env else {})
