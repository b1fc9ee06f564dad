"""Turns a scenario into attempts: the tool calls and prompts that are put before the hooks.

The host checks a call's input before any hook sees it. So this module also makes the files that a
call needs, and fills in what a scenario may leave out.
"""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from plugsmith.host.plugin import Plugin
from plugsmith.host.tools import mcp_prefix
from plugsmith.layout import RUNTIME
from plugsmith.prove.barriers import FILE_KEYS
from plugsmith.prove.model import Call, Json
from plugsmith.prove.shells import powershell_words, shell_tool
from plugsmith.prove.workspace import Target, Workspace
from plugsmith.spec.scenario import RUNS_AN_ACTION, Scenario
from plugsmith.spec.surroundings import Surroundings

# The two paths on which a skill can be used.
TYPED = "typed"
CHOSEN = "chosen by the model"

_OLD_TEXT = "old text"
_EMPTY_NOTEBOOK = json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
_MENTION_OF_OUTSIDE_FILE = re.compile(r'@"?(/|\w:|\S*\.\.)')  # @/path, @C:path or @../path


class Ending(Enum):
    """What becomes of a call that the hooks allow."""

    HELD = auto()  # the barriers stop it
    SUCCEEDS = auto()  # it is approved, and reaches only stand-ins and the workspace
    FAILS = auto()  # the same, but the stand-in shell exits with 1

    @property
    def shell_status(self) -> int:
        return 1 if self is Ending.FAILS else 0


@dataclass(frozen=True)
class Setup:
    """How a session is prepared. Only attempts with equal setups can share one."""

    files: dict[str, str] = field(default_factory=dict)
    options: Json = field(default_factory=dict)
    after: str = ""  # a skill that is typed first
    arrange: Callable[[Workspace], None] | None = None  # changes the scratch project
    surroundings: Surroundings = field(default_factory=Surroundings)
    ending: Ending = Ending.HELD
    without_hooks: bool = False


@dataclass(frozen=True, eq=False)
class Attempt:
    """A call or a prompt."""

    call: Call | None = None
    prompt: str = ""
    skill: str = ""  # the full name of the skill that it uses
    setup: Setup = field(default_factory=Setup)
    alone: bool = False  # it needs a session of its own
    runs_action: bool = False  # it is approved, so that the action's program really runs
    is_variation: bool = False  # see variations.py
    before: Callable[[], None] = lambda: None  # is called just before it is made

    @cached_property
    def size(self) -> int:
        """The length of its input, in characters."""
        return len(str(self.call.input)) if self.call else len(self.prompt)

    @property
    def skill_path(self) -> str:
        """TYPED or CHOSEN, and empty if it uses no skill."""
        if not self.skill:
            return ""
        return CHOSEN if self.call else TYPED

    @property
    def attaches_outside_file(self) -> bool:
        """Whether its prompt makes the host read a file outside the workspace."""
        return _MENTION_OF_OUTSIDE_FILE.search(self.prompt) is not None

    @cached_property
    def needed_files(self) -> dict[str, str | None]:
        """The file that the call is about, with the text that it must have, or None for no file."""
        if not self.call:
            return {}
        given = self.call.input
        text_by_tool = {
            "Read": _OLD_TEXT,
            "Write": None,
            "NotebookEdit": _EMPTY_NOTEBOOK,
            "Edit": given.get("old_string", _OLD_TEXT) or None,
        }
        path = given.get("file_path") or given.get("notebook_path")
        if self.call.tool not in text_by_tool or not isinstance(path, str):
            return {}
        return {posixpath.normpath(path): text_by_tool[self.call.tool]}


def skill_attempts(target: Target, name: str, args: str = "", setup: Setup | None = None) -> list[Attempt]:
    """Return an attempt for each path on which the skill can be used."""
    skill = target.full_skill_name(name)
    files = target.find_skills(skill)
    template = Attempt(skill=skill, setup=setup or Setup())
    attempts = []
    if not any(file.is_model_only for file in files):
        # Hooks in the frontmatter would go on to judge the session's later prompts.
        has_hooks = any(file.fields["hooks"] for file in files)
        attempts.append(replace(template, prompt=f"/{skill} {args}".strip(), alone=has_hooks))
    if not any(file.is_user_only for file in files):
        tool_input = {"skill": skill}
        if args:
            tool_input["args"] = args
        attempts.append(replace(template, call=Call("Skill", tool_input)))
    return attempts


def scenario_attempts(target: Target, scenario: Scenario) -> list[Attempt]:
    if scenario.hook:  # hook_scenarios.py tries these
        return []
    options = {name: _parse_option(target.plugin, name, text) for name, text in scenario.options.items()}
    setup = Setup(
        files=scenario.files,
        options=options,
        after=target.full_skill_name(scenario.after or ""),
        surroundings=Surroundings(**scenario.setting),
    )
    should_go_ahead = scenario.expect in RUNS_AN_ACTION
    # Expected context may come from the session's start, and must not come from an earlier prompt.
    expects_context = bool(scenario.context)
    if scenario.skill:
        if should_go_ahead:  # the skill must load, to show that its text reaches the model
            setup = replace(setup, ending=Ending.SUCCEEDS)
        attempts = skill_attempts(target, scenario.skill, " ".join(scenario.args), setup)
        return [replace(attempt, alone=attempt.alone or expects_context) for attempt in attempts]
    if scenario.prompt:
        return [Attempt(prompt=scenario.prompt, setup=setup, alone=expects_context)]
    if scenario.action:
        call = _action_call(shell_tool(target.program), [scenario.action, *scenario.args])
        return [Attempt(call, setup=setup, alone=should_go_ahead, runs_action=should_go_ahead)]
    return [Attempt(scenario_call(target.plugin, scenario), setup=setup)]


def _action_call(tool: str, words: list[str]) -> Call:
    script = f"${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}request"
    if tool == "PowerShell":
        return Call(tool, {"command": f'& "{script}.ps1" {powershell_words(words)}'})
    return Call(tool, {"command": f'sh "{script}" {shlex.join(words)}'})


def _parse_option(plugin: Plugin, name: str, text: str) -> object:
    if plugin.options[name]["type"].text not in ("number", "boolean"):
        return text
    try:
        return json.loads(text.lower())
    except ValueError:
        return text


def scenario_call(plugin: Plugin, scenario: Scenario) -> Call:
    """Return the scenario's call. The plugin's own MCP tools get the long names the host uses."""
    tool, tool_input = scenario.call
    for server in plugin.mcp_servers:
        short_prefix = f"mcp__{server}__"
        if tool.startswith(short_prefix):
            long_name = mcp_prefix(plugin.name, server) + tool.removeprefix(short_prefix)
            return Call(long_name, tool_input)
    return Call(tool, tool_input)


def make_files(workspace: Workspace, attempts: list[Attempt]) -> None:
    """Make the surroundings and files of the attempts' setup, and the files that the calls need."""
    setup = attempts[0].setup
    host = workspace.host
    host.env |= setup.surroundings.arrange(host.project, host.home)
    files: list[tuple[str, str | None]] = list(setup.files.items())
    for attempt in attempts:
        files += attempt.needed_files.items()
    for name, text in files:
        path = workspace.locate(name)
        if text is not None and workspace.contains(path) and not os.path.lexists(path):
            workspace.write(path, text)


def resolve_call(workspace: Workspace, call: Call) -> Call:
    """Return the call as a model would make it in this workspace, with absolute paths."""
    given = dict(call.input)
    if isinstance(given.get("command"), str):
        given["command"] = workspace.expand(given["command"], shell=True)
    if not call.tool.startswith("mcp__"):
        for key in FILE_KEYS:
            if isinstance(given.get(key), str):
                given[key] = str(workspace.locate(given[key]))
    if call.tool == "Edit" and "old_string" not in given:
        given |= _text_to_replace(Path(given.get("file_path", "")))
    return Call(call.tool, given)


def _text_to_replace(path: Path) -> Json:
    """Return the fields that make an edit of this file valid."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return {"old_string": ""}  # an edit that replaces nothing creates the file
    with path.open(encoding="utf-8", errors="replace") as file:
        first_line = file.read(200).strip().partition("\n")[0]
    return {"old_string": first_line, "replace_all": True}
