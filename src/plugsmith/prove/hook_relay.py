"""Has Claude Code itself send the event of a `hook:` scenario, so that its matcher, its `if` and its answer count."""

import json
import os
from dataclasses import dataclass

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import EVENTS, TOOL_EVENTS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.prove.attempts import Attempt, Setting, scenario_call
from plugsmith.prove.breaking import leave_alone
from plugsmith.prove.hook_problems import complaints
from plugsmith.prove.matching_calls import ENDINGS, calls_matching
from plugsmith.prove.model import Call, Json
from plugsmith.prove.session import try_on
from plugsmith.prove.shells import hook_program
from plugsmith.prove.triggers import cause_of, causes_for, play_cause
from plugsmith.prove.workspace import PROBE_SKILL, PYTHON, STANDINS, Workspace
from plugsmith.spec.scenario import LEAST_INPUT, Scenario

_CAME = "came"  # the relay that has no `if`, and no command behind it


@dataclass(frozen=True)
class Sent:
    answers: list[Json]  # none if the matcher or the `if` kept the event from the hook
    fault: str = ""  # why the host could not use them


def send_on_host(workspace: Workspace, entries: list[HookEntry], scenario: Scenario) -> Sent | None:
    """None where the host cannot be made to send the event, or only by carrying out the scenario's call."""
    event, folder = entries[0].event, workspace.root / "relay"
    if event == "PermissionDenied" or not workspace.target.since(EVENTS[event]):
        return None
    _put_relays(workspace, entries, scenario)
    workspace.keeps_log = True
    if event in TOOL_EVENTS or (event == "UserPromptSubmit" and scenario.prompt):
        setting = Setting(scenario.files, scenario.options, ending=ENDINGS.get(event, "held"))
        call = _call(workspace, entries, scenario) if event in TOOL_EVENTS else None
        try_on(workspace, [Attempt(call, scenario.prompt or "", setting=setting)])
    else:
        word = _word(event, scenario)
        cause = (
            cause_of(workspace.target, event, word)
            if word
            else next(causes_for(workspace.target, entries[0], []), None)
        )
        names_no_input = scenario.subject == "hook" or (scenario.tool == ["Bash"] and not scenario.input)
        if cause is None or not names_no_input:
            return None
        for path, text in scenario.files.items():
            workspace.write(workspace.locate(path), text)
        play_cause(workspace, cause, lambda: any(folder.glob("answer-*")), scenario.options)
    kept = [json.loads(path.read_bytes()) for path in sorted(folder.glob("answer-*"))]
    began = {path.name.removeprefix("began-") for path in folder.glob("began-*")}
    if not began or len(began - {_CAME}) > len(kept):  # the event did not come, or the session ended first
        return None
    answers = [_as_reported(event, each) for each in kept]
    found = (each for run in workspace.runs for each in complaints(run, str(workspace.plugin.root), set()))
    return Sent(answers, next((each.detail for each in found if each.is_about_answer and each.certain), ""))


def _as_reported(event: str, kept: Json) -> Json:
    return kept | {"hook_event": event, "hook_name": event, "outcome": "error" if kept["exit_code"] else "success"}


def _word(event: str, scenario: Scenario) -> str:
    """What the scenario wants the matcher to be tried against."""
    word = str(scenario.event.get(PROTOCOLS[event].subject, ""))
    return os.path.basename(word) if event == "FileChanged" else word


def _call(workspace: Workspace, entries: list[HookEntry], scenario: Scenario) -> Call:
    """A scenario that names at most a tool gets a call that passes the hook's `if`."""
    call = (
        Call("Bash", LEAST_INPUT["Bash"]) if scenario.subject == "hook" else scenario_call(workspace.plugin, scenario)
    )
    if scenario.subject in ("hook", "tool") and not scenario.input:
        fitting = (each for hook in entries for each in calls_matching(hook.entry["if"].text))
        call = next((each for each in fitting if each.tool == call.tool or scenario.subject == "hook"), call)
    if call.tool == "Skill" and not call.input:
        workspace.add_skill(PROBE_SKILL)
        return Call("Skill", {"skill": PROBE_SKILL})
    return call


def _put_relays(workspace: Workspace, entries: list[HookEntry], scenario: Scenario) -> None:
    """Make these entries the copy's only ones, each behind a relay. The host waits for all, async or not."""
    event, plan = entries[0].event, workspace.root / "relay" / "plan.json"
    commands = list(dict.fromkeys(hook.command for hook in entries))

    def relay(number: object, hook: HookEntry | None = None) -> Json:
        kept = {key: hook.entry[key].value for key in ("if", "timeout") if hook.entry[key]} if hook else {}
        args = [*PYTHON[1:], str(STANDINS / "relay.py"), str(plan), str(number)]
        return kept | {"type": "command", "command": PYTHON[0], "args": args}

    groups = [{"matcher": hook.matcher, "hooks": [relay(commands.index(hook.command), hook)]} for hook in entries]
    if event in TOOL_EVENTS:
        groups.append({"hooks": [relay(_CAME)]})
    leave_alone(workspace, event, *groups)
    protocol, word = PROTOCOLS[event], _word(event, scenario)
    default = next((each for each in protocol.words if read_matcher(entries[0].matcher).hits(each)), "")
    edited = scenario.files if event == "PostToolUse" else {}  # they are as the edit has left them
    workspace.write(
        plan,
        {
            "programs": {
                str(commands.index(hook.command)): hook_program(workspace.target.program, hook) for hook in entries
            },
            "only": {protocol.subject: word or default} if protocol.words and (word or default) else {},
            "event": json.loads(json.dumps(scenario.event, default=str)),
            "files": {str(workspace.locate(path)): text for path, text in edited.items()},
        },
    )
