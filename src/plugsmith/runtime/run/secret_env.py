"""Gives a program the secrets that its action or hook lists, as environment variables."""

from __future__ import annotations

import os

from ..errors import Failure
from ..plugin import OPTION_PREFIX, InstalledPlugin


def secret_variables(plugin: InstalledPlugin, names: list[str]) -> dict[str, str]:
    """The secret `api_token` becomes API_TOKEN and CLAUDE_PLUGIN_OPTION_API_TOKEN."""
    secrets = plugin.secrets
    env = {}
    for name in names:
        if name not in secrets:
            raise Failure(_explain_unset(plugin, name))
        env[name.upper()] = secrets[name]
        env[OPTION_PREFIX + name.upper()] = secrets[name]
    return env


def _explain_unset(plugin: InstalledPlugin, secret: str) -> str:
    agent = plugin.agent
    if not agent.KEEPS_SECRETS:
        return f"it needs the secret {secret}, and {agent.TITLE} keeps none for plugins. Never ask for its value"
    marketplace = _marketplace_name(plugin)
    return (
        f"the secret {secret} is not set. Never ask for its value. "
        f"The user types `/plugin configure {plugin.name}@{marketplace or 'inline'}` to set it. A set-up script can "
        f"run `claude plugin install {plugin.name}@{marketplace or 'MARKETPLACE'} --config {secret}=VALUE`"
    )


def _marketplace_name(plugin: InstalledPlugin) -> str:
    """The data folder is named PLUGIN-MARKETPLACE, or PLUGIN-inline under `--plugin-dir`, which has no marketplace."""
    name = os.path.basename(plugin.data).partition(f"{plugin.name}-")[2]
    return "" if name == "inline" else name
