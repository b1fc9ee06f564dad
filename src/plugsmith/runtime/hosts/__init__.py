"""Translates between an agent's hook protocol and the neutral event and answer.

Each agent has a module with the names of `Agent`. Guards' and hooks' own programs are written for Claude Code, so the
other agents' modules first restate a call as Claude Code would have made it, and its module reads that.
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
        PROGRAM: str
        KEEPS_SECRETS: bool
        RUNS_PATCHES: bool  # its shell has the program apply_patch

        def prepare(self, rules: Rules, environ: dict[str, str]) -> Rules:
            """Supply the variables that the agent does not set, and give the rules that it can serve."""

        def own_folder(self, environ: dict[str, str]) -> str:
            """Where it keeps the user's settings and plugins."""

        def read_calls(self, payload: dict[str, Any], rules: Rules, environ: dict[str, str]) -> list[HookInput]:
            """The calls that the payload stands for. A patch has one for each file."""

        def own_answer(self, call: HookInput, blocks: bool, line: str) -> tuple[bool, str]:
            """An answer in Claude Code's protocol, as this agent takes it: whether to exit with 2, and the output."""


# Between the runtime's processes, a call travels as `HookInput.payload`, whichever agent made it.
read_call = claude_code.read_input


def running_agent(environ: dict[str, str]) -> Agent:
    """The agent that started this hook. One that merely runs around it has not named this plugin's folder."""
    root = environ.get("CLAUDE_PLUGIN_ROOT")
    if root and environ.get("COPILOT_PLUGIN_ROOT") == root:
        from . import copilot

        return copilot
    if root and environ.get("PLUGIN_ROOT") == root:
        from . import codex

        return codex
    return claude_code
