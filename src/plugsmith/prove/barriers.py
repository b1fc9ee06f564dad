"""Two independent reasons why a scenario is never carried out. Both stand behind the plugin's hooks.

`NoPermission` sees to it that no call is ever approved. `NoEffect` sees to it that an approved call does nothing.
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

from plugsmith import jsontext
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.tools import TOOLS
from plugsmith.prove.model import Call, Json, Script
from plugsmith.prove.run import Run
from plugsmith.prove.runner import Host
from plugsmith.prove.shells import hook_program
from plugsmith.prove.workspace import PYTHON, STANDINS, Workspace

HELD = "plugin-test held this call."  # as in standins/gate.js
FILE_KEYS = ("file_path", "notebook_path", "path")

_NOTHING = {"type": "command", "command": "exit 0"}


def control(request_id: str, subtype: str, **fields: object) -> Json:
    return {"type": "control_request", "request_id": request_id, "request": {"subtype": subtype, **fields}}


def reply(request_id: str, response: Json) -> Json:
    return {
        "type": "control_response",
        "response": {"subtype": "success", "request_id": request_id, "response": response},
    }


class Barrier(Protocol):
    def hear(self, event: Json) -> Json | None:
        """Sees each of the host's events, and may return a message for the host."""


@dataclass
class Setup:
    """What the barriers ask of the session."""

    permissions: dict[str, list[str]] = field(default_factory=dict)
    settings: Json = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    preamble: list[Json] = field(default_factory=list)

    def play(
        self,
        workspace: Workspace,
        barriers: list[Barrier],
        prompts: Iterable[str],
        script: Script,
        options: Json | None = None,
    ) -> Run:
        return workspace.play(
            prompts,
            script,
            options=options,
            allow=("Grep", "Glob"),  # newer hosts offer these only when they are named here; the ask rule still holds
            settings=self.settings | {"permissions": self.permissions},
            env=self.env,
            args=self.args,
            preamble=self.preamble,
            listener=lambda event: next(filter(None, (barrier.hear(event) for barrier in barriers)), None),
        )


class NoPermission:
    """Every tool needs the person's permission, we are that person, and nothing else can answer in our place.

    An ask rule outranks a hook's `allow` and a skill's `allowed-tools`. Two things outrank it in turn: a
    PermissionRequest hook, which is therefore heard only when it refuses, and a mod, around which we put our own.
    """

    def __init__(self, workspace: Workspace, calls: list[Call], setup: Setup, *, grant: bool = False) -> None:
        """`grant` approves the calls after all, unless a hook changed them: for our own, and an action's request."""
        self._granted = calls if grant else []
        self._question: Json | None = None
        self._deciding: set[str] = set()  # the PermissionRequest hooks that are running
        self._heard = False
        self._waits = _hear_only_refusals(workspace) and not setup.settings.get("disableAllHooks")
        setup.permissions["ask"] = sorted({*TOOLS, *(call.tool for call in calls)})
        setup.args += ["--permission-prompt-tool", "stdio"]
        if self._waits:  # one hook that fires for certain, so that there is always a last answer to wait for
            setup.settings["hooks"] = {"PermissionRequest": [{"hooks": [_NOTHING]}]}
        if workspace.has_mod:
            gate: Json = {HOOKS_FILE: {"modules": ["./gate.js"]}, "hooks/gate.js": (STANDINS / "gate.js").read_text()}
            workspace.add_plugin("plugin-test-gate", gate)
            workspace.folders.insert(0, workspace.folders.pop())

    def hear(self, event: Json) -> Json | None:
        if event.get("type") == "user":  # a call has its result
            self._question, self._heard = None, False
        elif event.get("request", {}).get("subtype") == "can_use_tool":
            self._question = event
        elif (event.get("hook_event"), event.get("subtype")) == ("PermissionRequest", "hook_started"):
            self._deciding.add(event["hook_id"])
        elif (event.get("hook_event"), event.get("subtype")) == ("PermissionRequest", "hook_response"):
            self._deciding.discard(event["hook_id"])
            self._heard = True
        if not self._question or (self._waits and (self._deciding or not self._heard)):
            return None
        question, self._question = self._question, None
        request = question["request"]
        if any(_is_unchanged(call, request["tool_name"], request["input"]) for call in self._granted):
            return reply(question["request_id"], {"behavior": "allow", "updatedInput": request["input"]})
        return reply(question["request_id"], {"behavior": "deny", "message": HELD})


def _is_unchanged(call: Call, tool: str, given: Json) -> bool:
    """The host adds and drops flags that are false, and the runtime takes an action's request out of the sandbox."""

    def essence(fields: Json) -> Json:
        return {
            key: value for key, value in fields.items() if value is not False and key != "dangerouslyDisableSandbox"
        }

    return (call.tool, essence(call.input)) == (tool, essence(given))


def _hear_only_refusals(workspace: Workspace) -> bool:
    """Rewrite the copy's PermissionRequest hooks, and say whether it has any."""
    hooks = [
        hook for plugin in workspace.current_plugins() for hook in plugin.hooks if hook.event == "PermissionRequest"
    ]
    texts = {hook.entry.source.path: hook.entry.source.text for hook in hooks}
    for hook in hooks:
        entry: Json = _NOTHING
        if hook.command:
            program = hook_program(workspace.target.program, hook) if hook.args is None else [hook.command, *hook.args]
            entry = {key: value for key, value in hook.entry.value.items() if key != "shell"}
            entry |= {"command": PYTHON[0], "args": [*PYTHON[1:], str(STANDINS / "refusals_only.py"), *program]}
        texts[hook.entry.source.path] = jsontext.put(texts[hook.entry.source.path], hook.entry.place, entry)
    for path, text in texts.items():
        workspace.write(path, text)
    return bool(hooks)


class NoEffect:
    """Bash gets a shell that ignores its input, MCP tools are stand-ins, and any other tool meets a deny rule.

    The rule is set while the hooks run and lifted after the call. Were it there from the start, the host would refuse
    the call before any hook saw it. A mod can overrule it, so beside a mod only what is `harmless` may be tried.
    """

    def __init__(self, workspace: Workspace, setup: Setup) -> None:
        setup.env |= stand_in_shell(workspace.root)
        self._permissions = setup.permissions
        if not workspace.has_mod:
            moments = {moment: [{"hookCallbackIds": [moment]}] for moment in ("PreToolUse", "PostToolBatch")}
            setup.preamble.append(control("initialize", "initialize", hooks=moments))
        self._denying = False

    def hear(self, event: Json) -> Json | None:
        if event.get("request", {}).get("subtype") == "hook_callback":
            call = event["request"]["input"]
            deny = call["hook_event_name"] == "PreToolUse" and not _has_stand_in(call["tool_name"])
            if not deny and not self._denying:
                return reply(event["request_id"], {})
            self._denying = deny
            settings = {"permissions": self._permissions | {"deny": [call["tool_name"]] if deny else []}}
            return control(f"rule {event['request_id']}", "apply_flag_settings", settings=settings)
        # The call waits for our hook, and our hook for the rule. If the host refuses the rule, it waits for ever.
        response = event.get("response", {}) if event.get("type") == "control_response" else {}
        if response.get("subtype") == "success" and response["request_id"].startswith("rule "):
            return reply(response["request_id"].removeprefix("rule "), {})
        return None


def stand_in_shell(folder: Path, status: int = 0) -> dict[str, str]:
    """The environment in which every command ends with this status, and none runs."""
    shell = folder / "inert" / "bash"
    shell.parent.mkdir(exist_ok=True)
    shell.write_text(f'#!/bin/sh\ncase "$*" in *eval*) exit {status};; esac\n')  # the host's own checks must pass
    shell.chmod(0o755)
    return {"CLAUDE_CODE_SHELL": str(shell)}


@cache
def takes_stand_in_shell(program: Path, status: int = 0) -> bool:
    """Whether this build is seen to run nothing. Only then may a command be approved."""
    if sys.platform == "win32":
        return False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        host = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath))
        run = host.run(script=[Call("Bash", {"command": "echo > marker"})], env=stand_in_shell(host.root, status))
        return [result.is_error for result in run.results] == [bool(status)] and not (host.project / "marker").exists()


def _has_stand_in(tool: str) -> bool:
    return tool.startswith("mcp__") or (tool == "Bash" and sys.platform != "win32")


def harmless(workspace: Workspace, call: Call) -> bool:
    """Whether the call, carried out, would reach only stand-ins, the scripted model and the scratch folders."""
    if call.tool in ("Read", "Write", "Edit", "NotebookEdit", "Grep", "Glob"):
        return all(workspace.holds(workspace.locate(str(call.input[key]))) for key in FILE_KEYS if key in call.input)
    return _has_stand_in(call.tool) or call.tool in ("Skill", "Agent")
