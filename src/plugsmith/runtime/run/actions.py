"""Actions: once the request stub has run, and with it the permission prompt and every guard, do the real work."""

from __future__ import annotations

import os
import re

from ..hosts.wire import Failure
from ..plugin import OPTION_PREFIX
from ..shell.grammar import literal_words
from . import programs
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..plugin import InstalledPlugin

# A word that PowerShell neither expands nor acts on. It takes typographic quotes for quotes too.
_POWERSHELL_WORD = (
    r"'(?:[^'\u2018-\u201b]|'')*'"
    r'|"[^"$`\u201c-\u201e]*"'
    r"""|[^\s'"$`;&|<>(){},@#\u2018-\u201e][^\s'"$`;&|<>(){},\u2018-\u201e]*"""
)
# An option of one of these names reaches an action only as CLAUDE_PLUGIN_OPTION_*.
SYSTEM_VARIABLES = ("PATH", "HOME", "USER", "SHELL", "LANG", "PWD", "TMPDIR", "TEMP", "TMP", "TERM")


def _powershell_words(command: str) -> list[str] | None:
    if not re.fullmatch(rf"&(?:[ \t]+(?:{_POWERSHELL_WORD}))+", command := command.strip()):
        return None
    words = re.findall(_POWERSHELL_WORD, command[1:])
    return ["&", *(word[1:-1].replace(word[0] * 2, word[0]) if word[0] in "'\"" else word for word in words)]


def _request(plugin: InstalledPlugin, payload: dict[str, Any]) -> list[str] | None:
    """The action and its arguments, if the whole command was a literal request to this very plugin."""
    command = payload["tool_input"]["command"]
    if payload["tool_name"] == "PowerShell":
        words, starter, stub = _powershell_words(command), "&", "request.ps1"
    else:
        words, starter, stub = literal_words(command), "sh", "request"
    if not words or len(words) < 2 or words[0] != starter:
        return None
    named, own = words[1], os.path.join(plugin.runtime, stub)
    is_ours = os.path.isabs(named) and os.path.exists(named) and os.path.exists(own) and os.path.samefile(named, own)
    return words[2:] if is_ours else None


def _how_to_set(plugin: InstalledPlugin, secret: str) -> str:
    # An installed plugin's data folder is named <plugin>-<marketplace>.
    marketplace = os.path.basename(plugin.data).partition(f"{plugin.name}-")[2]
    installed = f"{plugin.name}@{marketplace if marketplace not in ('', 'inline') else 'MARKETPLACE'}"
    return (
        f"the secret {secret} is not set. Never ask for its value. The user sets it with `/plugin configure "
        f"{installed}`, or in their own terminal with `claude plugin install {installed} --config {secret}=VALUE`, "
        "and then starts a new session"
    )


def _perform(plugin: InstalledPlugin, action: dict[str, Any], arguments: list[str]) -> tuple[str, str]:
    """How it went, in a word for the log and in full for the model."""
    secrets = plugin.secrets
    env = {key.upper(): value for key, value in plugin.options.items() if key.upper() not in SYSTEM_VARIABLES}
    for key in action.get("secrets", ()):
        if key not in secrets:
            raise Failure(_how_to_set(plugin, key))
        env[key.upper()] = env[OPTION_PREFIX + key.upper()] = secrets[key]
    argv = [*programs.command_line(plugin, action["run"]), *arguments]
    if argv[0].lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%!"\n]', "".join(arguments)):
        raise Failure("Windows would run a part of the arguments as a command")
    outcome = programs.run(plugin, argv, action["timeout"], env=env)
    title, output = f"The action {action['name']}", outcome.stdout.text(plugin)
    if outcome.status is None:
        return "timeout", f"{title} timed out after {action['timeout']} s and may be half done.\n{output}"
    if outcome.status:
        return "failed", f"{title} failed with exit status {outcome.status}.\n{output}"
    return "done", f"{title} succeeded.\n{output}"


def respond(plugin: InstalledPlugin, payload: dict[str, Any]) -> dict[str, Any] | None:
    """What replaces the stub's response, or None to leave it saying that nothing was done."""
    response = payload.get("tool_response")
    if not isinstance(response, dict) or response.get("interrupted") or payload["tool_input"].get("run_in_background"):
        return None
    if (request := _request(plugin, payload)) is None:
        return None
    actions = {action["name"]: action for action in plugin.rules["actions"]}
    name, *arguments = request or [""]
    if name not in actions:
        text = f"Nothing was done: {plugin.name} has no action {name!r}. Its actions: {', '.join(actions)}."
    else:
        try:
            result, text = _perform(plugin, actions[name], arguments)
        except Failure as failure:
            result, text = "not-started", f"Nothing was done, because {failure}."
        record(plugin, "action", action=name, result=result)
    return response | {"stdout": text.rstrip(), "stderr": ""}
