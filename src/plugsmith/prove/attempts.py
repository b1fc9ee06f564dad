"""A scenario as the calls and prompts that try it, made so that the host's input checks let them reach the hooks."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from plugsmith.host.plugin import Plugin
from plugsmith.host.tools import mcp_prefix
from plugsmith.layout import RUNTIME
from plugsmith.prove.barriers import FILE_KEYS, Setup, control
from plugsmith.prove.model import Call, Json
from plugsmith.prove.shells import powershell_words, shell_tool
from plugsmith.prove.workspace import Target, Workspace
from plugsmith.spec.scenario import RUNS_AN_ACTION, Scenario
from plugsmith.spec.surroundings import Surroundings

# A call is held after its hooks have judged it. Or it is approved, and ends among the stand-ins and scratch folders.
Ending = Literal["held", "succeeds", "fails"]

TYPED, CHOSEN = "typed", "chosen by the model"
_OLD = "old text"
_NOTEBOOK = json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


@dataclass(frozen=True)
class Setting:
    """What attempts must have in common to share a session."""

    files: dict[str, str] = field(default_factory=dict)
    options: Json = field(default_factory=dict)
    after: str = ""
    arrange: Callable[[Workspace], None] | None = None  # gives the scratch project another shape
    surroundings: Surroundings = field(default_factory=Surroundings)
    ending: Ending = "held"
    without_hooks: bool = False


@dataclass(frozen=True, eq=False)
class Attempt:
    """A call or a prompt."""

    call: Call | None = None
    prompt: str = ""
    skill: str = ""  # the skill that it uses
    setting: Setting = field(default_factory=Setting)
    alone: bool = False  # needs a session of its own
    carried_out: bool = False  # the request of an action that is expected to run
    before: Callable[[], None] = lambda: None

    @cached_property
    def size(self) -> int:
        return len(self.prompt) + len(str(self.call.input) if self.call else "")

    @property
    def path(self) -> str:
        """Which of a skill's two paths this is."""
        return (CHOSEN if self.call else TYPED) if self.skill else ""

    @property
    def attaches_a_real_file(self) -> bool:
        """`@/path` and `@../path` in a prompt read a file outside the scratch folders, with no tool call."""
        return re.search(r'@"?(/|\w:|\S*\.\.)', self.prompt) is not None

    @property
    def needs(self) -> dict[str, str | None]:
        """The file that the call is about, with the text that it must have, or None where it must be absent."""
        tool, given = (self.call.tool, self.call.input) if self.call else ("", {})
        texts = {"Read": _OLD, "Write": None, "NotebookEdit": _NOTEBOOK, "Edit": given.get("old_string", _OLD) or None}
        path = given.get("file_path") or given.get("notebook_path")
        if tool not in texts or not isinstance(path, str):
            return {}
        return {posixpath.normpath(path): texts[tool]}


def skill_attempts(target: Target, name: str, args: str = "", setting: Setting | None = None) -> list[Attempt]:
    """One for each path on which the skill can be used."""
    skill, setting = target.qualified(name), setting or Setting()
    own = target.components(skill)
    attempts = []
    if not any(str(each.fields["user-invocable"].value).lower() == "false" for each in own):
        lasting = any(each.fields["hooks"] for each in own)  # they would judge the session's later prompts
        attempts.append(Attempt(prompt=f"/{skill} {args}".strip(), skill=skill, setting=setting, alone=lasting))
    if not any(str(each.fields["disable-model-invocation"].value).lower() == "true" for each in own):
        call = Call("Skill", {"skill": skill} | ({"args": args} if args else {}))
        attempts.append(Attempt(call, skill=skill, setting=setting))
    return attempts


def scenario_attempts(target: Target, scenario: Scenario) -> list[Attempt]:
    if scenario.hook:  # it has a session of its own
        return []
    options = {key: _option(target.plugin, key, value) for key, value in scenario.options.items()}
    setting = Setting(
        scenario.files, options, target.qualified(scenario.after or ""), surroundings=Surroundings(**scenario.setting)
    )
    if scenario.skill:
        if scenario.expect in RUNS_AN_ACTION:  # only a skill that is loaded can show that its text arrives
            setting = replace(setting, ending="succeeds")
        attempts = skill_attempts(target, scenario.skill, " ".join(scenario.args), setting)
        return [replace(each, alone=True) for each in attempts] if scenario.context else attempts
    if scenario.prompt:  # context may be from the session's start, or must not be from an earlier prompt
        return [Attempt(prompt=scenario.prompt, setting=setting, alone=bool(scenario.context))]
    if scenario.action:
        request = _request(shell_tool(target.program), [scenario.action, *scenario.args])
        runs = scenario.expect in RUNS_AN_ACTION
        return [Attempt(request, setting=setting, alone=runs, carried_out=runs)]
    return [Attempt(scenario_call(target.plugin, scenario), setting=setting)]


def _request(tool: str, words: list[str]) -> Call:
    stub = f"${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}request"
    if tool == "PowerShell":
        return Call(tool, {"command": f'& "{stub}.ps1" {powershell_words(words)}'})
    return Call(tool, {"command": f'sh "{stub}" {shlex.join(words)}'})


def _option(plugin: Plugin, key: str, value: str) -> object:
    if plugin.options[key]["type"].text in ("number", "boolean"):
        try:
            return json.loads(value.lower())
        except ValueError:
            return value
    return value


def scenario_call(plugin: Plugin, scenario: Scenario) -> Call:
    tool, given = scenario.call
    for server in plugin.mcp_servers:  # the host knows a plugin's own tools only by their long names
        if tool.startswith(short := f"mcp__{server}__"):
            return Call(mcp_prefix(plugin.name, server) + tool.removeprefix(short), given)
    return Call(tool, given)


def make_files(workspace: Workspace, attempts: list[Attempt], setup: Setup) -> None:
    """Make the files that the attempts need, and tell the host that the model has read those that are to change."""
    needs = {workspace.locate(path): text for attempt in attempts for path, text in attempt.needs.items()}
    given = {workspace.locate(path): text for path, text in attempts[0].setting.files.items()}
    workspace.host.env |= attempts[0].setting.surroundings.arrange(workspace.host.project, workspace.host.home)
    for path, text in [*given.items(), *needs.items()]:
        if text is not None and workspace.holds(path) and not os.path.lexists(path):
            workspace.write(path, text)
    changed = {path for each in attempts if each.call and each.call.tool != "Read" for path in each.needs}
    for path in filter(os.path.isfile, map(workspace.locate, changed)):
        # The host believes it only of a file in a working folder.
        setup.permissions.setdefault("additionalDirectories", []).append(os.path.dirname(os.path.realpath(path)))
        mtime = path.stat().st_mtime_ns // 10**6 + 1
        setup.preamble.append(control(f"seed {path}", "seed_read_state", path=str(path), mtime=mtime))


def placed(workspace: Workspace, call: Call) -> Call:
    """The call as a model would make it on this workspace, with absolute paths."""
    given = dict(call.input)
    if isinstance(given.get("command"), str):
        given["command"] = workspace.expand(given["command"], shell=True)
    for key in () if call.tool.startswith("mcp__") else FILE_KEYS:
        if isinstance(given.get(key), str):
            given[key] = str(workspace.locate(given[key]))
    if call.tool == "Edit" and "old_string" not in given:
        given |= _something_to_replace(Path(given.get("file_path", "")))
    return Call(call.tool, given)


def _something_to_replace(path: Path) -> Json:
    """The file's first line. An edit that replaces nothing makes a file, so it is valid where there is none."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return {"old_string": ""}
    with path.open(encoding="utf-8", errors="replace") as file:
        return {"old_string": file.read(200).strip().partition("\n")[0], "replace_all": True}
