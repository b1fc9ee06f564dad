"""The mod that masks the output of failed tool calls. A mod is JavaScript that runs inside Claude Code.

Claude Code loads one mod for each plugin, and none if the plugin names two. So a plugin whose
author has written a mod goes without ours.
"""

from pathlib import Path

from plugsmith.layout import RUNTIME
from plugsmith.runtime import hosts
from plugsmith.runtime.rules import Rules

MOD_FILE = RUNTIME + "mod.js"
MOD_ENTRY = "./" + MOD_FILE.removeprefix("hooks/")  # as hooks/hooks.json names it under `modules`


def masks_tool_output(rules: Rules) -> bool:
    """Say whether the plugin needs the mod. A mask without events serves only the plugin's own programs."""
    return any(mask["events"] for mask in rules["masks"])


def mod_source() -> bytes:
    return Path(hosts.__file__).with_name("mod.js").read_bytes()
