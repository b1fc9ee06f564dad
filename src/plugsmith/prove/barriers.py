"""Two barriers keep a scenario's call from being carried out when the plugin's hooks allow it.

`NoPermission` sees to it that no call is approved, and `NoEffect` that an approved call does
nothing. Either is enough alone.
"""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path

from plugsmith import jsontext
from plugsmith.host.hooks import HookEntry
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.tools import TOOLS
from plugsmith.prove.model import Call, Json
from plugsmith.prove.runner import Host
from plugsmith.prove.session_config import SessionConfig, control_request, control_response, request_subtype
from plugsmith.prove.shells import hook_program
from plugsmith.prove.workspace import STANDINS, Workspace, standin_command

HELD = "plugin-test held this call."  # standins/gate.js has the same text
FILE_TOOLS = ("Read", "Write", "Edit", "NotebookEdit", "Grep", "Glob")
FILE_KEYS = ("file_path", "notebook_path", "path")

_IDLE_HOOK = {"type": "command", "command": "exit 0"}
_RULE_REQUEST = "rule "  # starts the id of our request to change the deny rule


class NoPermission:
    """Makes the host ask for permission for every tool, and answers no.

    An ask rule outranks a hook's `allow` and a skill's `allowed-tools`. Two things outrank the
    rule in turn. One is a PermissionRequest hook, so only its refusals are passed on. The other
    is a mod, so a mod of ours is loaded around it.
    """

    def __init__(self, workspace: Workspace, calls: list[Call], config: SessionConfig, *, grant: bool = False) -> None:
        """With `grant`, each of the calls is approved, unless a hook has changed it."""
        self._granted = calls if grant else []
        self._question: Json | None = None
        self._running_hooks: set[str] = set()
        self._a_hook_has_answered = False
        has_hooks = _wrap_permission_hooks(workspace)
        self._waits_for_hooks = has_hooks and not config.settings.get("disableAllHooks")
        config.permissions["ask"] = sorted({*TOOLS, *(call.tool for call in calls)})
        config.args += ["--permission-prompt-tool", "stdio"]
        if self._waits_for_hooks:
            # The plugin's hooks may not match a call. This one does, so an answer always comes.
            config.settings["hooks"] = {"PermissionRequest": [{"hooks": [_IDLE_HOOK]}]}
        if workspace.has_mod:
            _add_outer_mod(workspace)

    def respond(self, event: Json) -> Json | None:
        self._track(event)
        if not self._question:
            return None
        if self._waits_for_hooks and (self._running_hooks or not self._a_hook_has_answered):
            return None
        question, self._question = self._question, None
        return control_response(question["request_id"], self._decide(question["request"]))

    def _track(self, event: Json) -> None:
        """Note the host's question, and the PermissionRequest hooks that run beside it."""
        if event.get("type") == "user":  # a call has its result
            self._question = None
            self._a_hook_has_answered = False
        elif request_subtype(event) == "can_use_tool":
            self._question = event
        elif event.get("hook_event") == "PermissionRequest":
            if event.get("subtype") == "hook_started":
                self._running_hooks.add(event["hook_id"])
            elif event.get("subtype") == "hook_response":
                self._running_hooks.discard(event["hook_id"])
                self._a_hook_has_answered = True

    def _decide(self, request: Json) -> Json:
        asked = _significant_input(request["input"])
        for call in self._granted:
            if call.tool == request["tool_name"] and _significant_input(call.input) == asked:
                return {"behavior": "allow", "updatedInput": request["input"]}
        return {"behavior": "deny", "message": HELD}


def _significant_input(tool_input: Json) -> Json:
    """Leave out the fields that may change on a call's way to the permission check.

    The host adds and drops flags that are false, and our runtime takes an action's request out
    of the sandbox.
    """
    return {
        key: value for key, value in tool_input.items() if value is not False and key != "dangerouslyDisableSandbox"
    }


def _add_outer_mod(workspace: Workspace) -> None:
    files: Json = {
        HOOKS_FILE: {"modules": ["./gate.js"]},
        "hooks/gate.js": (STANDINS / "gate.js").read_text(),
    }
    folder = workspace.add_plugin("plugin-test-gate", files)
    workspace.folders.remove(folder)
    workspace.folders.insert(0, folder)


def _wrap_permission_hooks(workspace: Workspace) -> bool:
    """Make the copy's PermissionRequest hooks unable to approve. Return whether it has any."""
    texts: dict[Path, str] = {}
    for hook in workspace.current_hooks("PermissionRequest"):
        source = hook.entry.source
        text = texts.get(source.path, source.text)
        texts[source.path] = jsontext.put(text, hook.entry.place, _wrap_hook(workspace, hook))
    for path, text in texts.items():
        workspace.write(path, text)
    return bool(texts)


def _wrap_hook(workspace: Workspace, hook: HookEntry) -> Json:
    if not hook.command:
        return _IDLE_HOOK
    program = [hook.command, *(hook.args or ())]
    if hook.args is None:  # the command is for a shell
        program = hook_program(workspace.target.program, hook)
    entry = {key: value for key, value in hook.entry.value.items() if key != "shell"}
    return entry | standin_command("refusals_only.py", *program)


class NoEffect:
    """Gives Bash a shell that runs nothing, and stops every tool without a stand-in by a deny rule.

    The rule is set while a call's hooks run, and is lifted after the call. If it were there from
    the start, the host would refuse the call before any hook saw it. A mod can overrule it, so
    beside a mod only calls that pass `is_harmless` may be tried.
    """

    def __init__(self, workspace: Workspace, calls: list[Call], config: SessionConfig) -> None:
        config.env |= stand_in_shell(workspace.root)
        self._permissions = config.permissions
        self._is_denying = False
        # The callbacks slow every call down, so they are left out where no rule is needed.
        needs_deny_rules = not all(_has_stand_in(call.tool) for call in calls)
        if needs_deny_rules and not workspace.has_mod:
            events = ("PreToolUse", "PostToolBatch")
            callbacks = {event: [{"hookCallbackIds": [event]}] for event in events}
            config.preamble.append(control_request("initialize", "initialize", hooks=callbacks))

    def respond(self, event: Json) -> Json | None:
        # The call waits for our callback, which we answer only once the host has taken the rule.
        if request_subtype(event) == "hook_callback":
            return self._update_rule(event["request_id"], event["request"]["input"])
        if event.get("type") == "control_response" and event["response"].get("subtype") == "success":
            request_id = event["response"]["request_id"]
            if request_id.startswith(_RULE_REQUEST):
                return control_response(request_id.removeprefix(_RULE_REQUEST), {})
        return None

    def _update_rule(self, callback_id: str, payload: Json) -> Json:
        denied = []
        if payload["hook_event_name"] == "PreToolUse" and not _has_stand_in(payload["tool_name"]):
            denied = [payload["tool_name"]]
        if not denied and not self._is_denying:
            return control_response(callback_id, {})
        self._is_denying = bool(denied)
        settings = {"permissions": self._permissions | {"deny": denied}}
        return control_request(_RULE_REQUEST + callback_id, "apply_flag_settings", settings=settings)


def stand_in_shell(folder: Path, status: int = 0) -> dict[str, str]:
    """Write a shell that runs nothing and exits with `status`. Return the variable for it."""
    shell = folder / "inert" / "bash"
    shell.parent.mkdir(exist_ok=True)
    # The host wraps the model's commands in `eval`. Its own checks of the shell must succeed.
    shell.write_text(f'#!/bin/sh\ncase "$*" in *eval*) exit {status};; esac\n')
    shell.chmod(0o755)
    return {"CLAUDE_CODE_SHELL": str(shell)}


@cache
def takes_stand_in_shell(program: Path, status: int = 0) -> bool:
    """Try whether this build runs nothing with the stand-in shell. If so, Bash may be approved."""
    if sys.platform == "win32":
        return False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        host = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath))
        call = Call("Bash", {"command": "echo > marker"})
        run = host.run(script=[call], env=stand_in_shell(host.root, status))
        if (host.project / "marker").exists():
            return False
        return [result.is_error for result in run.results] == [status != 0]


def _has_stand_in(tool: str) -> bool:
    return tool.startswith("mcp__") or (tool == "Bash" and sys.platform != "win32")


def is_harmless(workspace: Workspace, call: Call) -> bool:
    """Return whether the call can reach only stand-ins, the scripted model and the workspace."""
    if call.tool in FILE_TOOLS:
        paths = [str(call.input[key]) for key in FILE_KEYS if key in call.input]
        return all(workspace.contains(workspace.locate(path)) for path in paths)
    return _has_stand_in(call.tool) or call.tool in ("Skill", "Agent")
