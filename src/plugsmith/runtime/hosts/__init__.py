"""Translates between each agent's hook protocol and the `HookInput` and `Answer` of neutral.py.

An agent is Claude Code, Codex or Copilot CLI. Each has a module here, which defines the names that
`Agent` lists. Guards and hooks are written for Claude Code, so the other agents' modules first
restate a call as Claude Code would have made it. Start reading at neutral.py.

Claude Code:           claude_code.py, jsonio.py, tools.py, mentions.py, mod.js
Its transcripts:       transcript.py, tool_calls.py
The other agents:      codex.py, copilot.py, restate.py, patch.py, mcp_names.py
A plugin's programs:   guard_script.py, printed_answer.py
"""

from __future__ import annotations

from . import claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from ..rules import Rules
    from .neutral import HookInput

    class Agent(Protocol):
        TITLE: str
        DISABLE: str  # the command that switches the plugin `{}` off
        PROGRAM: str  # the command that starts it
        KEEPS_SECRETS: bool  # it stores secrets for plugins
        RUNS_PATCHES: bool  # its shell has the program apply_patch

        def prepare(self, rules: Rules, environ: dict[str, str]) -> Rules:
            """Add the variables that the agent does not set, and return the rules it can serve."""

        def own_folder(self, environ: dict[str, str]) -> str:
            """Return the folder in which it keeps the user's settings and plugins."""

        def read_calls(self, payload: dict[str, Any], rules: Rules, environ: dict[str, str]) -> list[HookInput]:
            """Return the calls that the payload stands for. A patch has one for each file."""

        def translate_answer(self, call: HookInput, blocks: bool, line: str) -> tuple[bool, str]:
            """Translate an answer for Claude Code. Return whether to exit with 2, and the output."""


# Between the runtime's processes, a call travels as `HookInput.payload`, whichever agent made it.
read_call = claude_code.read_input


def running_agent(environ: dict[str, str]) -> Agent:
    """Return the agent that started this hook.

    An agent may run inside another and inherit its variables. So only a variable that names this
    plugin's folder counts.
    """
    root = environ.get("CLAUDE_PLUGIN_ROOT")
    if root and environ.get("COPILOT_PLUGIN_ROOT") == root:
        from . import copilot

        return copilot
    if root and environ.get("PLUGIN_ROOT") == root:
        from . import codex

        return codex
    return claude_code
