"""The secrets that an action or a hook lists, as its program's variables."""

from __future__ import annotations

import os

from ..errors import Failure
from ..plugin import OPTION_PREFIX, InstalledPlugin


def secret_variables(plugin: InstalledPlugin, names: list[str]) -> dict[str, str]:
    secrets = plugin.secrets
    env = {}
    for name in names:
        if name not in secrets:
            raise Failure(_how_to_set(plugin, name))
        env[name.upper()] = env[OPTION_PREFIX + name.upper()] = secrets[name]
    return env


def _how_to_set(plugin: InstalledPlugin, secret: str) -> str:
    if not plugin.agent.KEEPS_SECRETS:
        return f"it needs the secret {secret}, and {plugin.agent.TITLE} keeps none for plugins. Never ask for its value"
    # An installed plugin's data folder is named <plugin>-<marketplace>.
    marketplace = os.path.basename(plugin.data).partition(f"{plugin.name}-")[2]
    installed = f"{plugin.name}@{marketplace if marketplace not in ('', 'inline') else 'MARKETPLACE'}"
    return (
        f"the secret {secret} is not set. Never ask for its value. The user sets it with `/plugin configure "
        f"{installed}`, or in their own terminal with `claude plugin install {installed} --config {secret}=VALUE`, "
        "and then starts a new session"
    )
