"""Scenarios with `hook:`, which try one hook of plugin.yaml on a copy without the other parts.

Where the host cannot be made to send the event, the hook's command is started as the host would, with a sample.
"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from functools import partial

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.prove import process
from plugsmith.prove.compiled_rules import is_generated, rules_by_name
from plugsmith.prove.hook_relay import Sent, send_on_host
from plugsmith.prove.model import Json
from plugsmith.prove.outcome import SCENARIOS, Outcome
from plugsmith.prove.sample_events import sample_event
from plugsmith.prove.shells import hook_program
from plugsmith.prove.workspace import PYTHON, Target, Workspace
from plugsmith.runtime.hosts.printed_answer import REFUSALS, all_fields, decision_of, split_answer
from plugsmith.runtime.plugin import OPTION_PREFIX
from plugsmith.runtime.run.log import LOG
from plugsmith.signature import signed_json
from plugsmith.spec.scenario import Scenario

_STAND_IN = "import sys; n = int(sys.argv[1]); print(sys.argv[2], file=sys.stderr if n else sys.stdout); sys.exit(n)"
_SAMPLE_VERDICT = {"event": "verdict", "guard": "example", "rule": "example", "action": "block", "reason": "A test."}
_PATIENCE = 120  # seconds


@dataclass
class _Effect:
    """What the host would make of the answers."""

    messages: dict[str, str] = field(default_factory=dict)  # by verdict
    context: str = ""
    fields: Json = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        return next((verdict for verdict in ("block", "ask", "warn") if verdict in self.messages), "allow")


def try_hook(target: Target, where: str, scenario: Scenario) -> Outcome:
    outcome = partial(Outcome, SCENARIOS, scenario.title, where=where)
    remark = ""
    try:
        if sink := rules_by_name(target.plugin.root, "sinks").get(str(scenario.hook)):
            difference = _difference(scenario, _deliver(target, sink.value, scenario))
            return outcome("fail" if difference else "pass", difference, remark="(a sample verdict)")
        with target.workspace() as workspace:
            event = _leave_only(workspace, scenario)
            entries = [hook for hook in workspace.plugin.hooks if hook.event == event and is_generated(hook)]
            if not entries:
                return outcome("fail", f"the plugin's hooks have no entry for {event}.", "Run plugin-sync.")
            sent = send_on_host(workspace, entries, scenario)
        if sent is None:
            sent, remark = _send_sample(target, entries, scenario), "(a sample event, without Claude Code)"
    except (subprocess.TimeoutExpired, TimeoutError):
        return outcome("fail", f"the hook had not ended after {_PATIENCE} s.")
    except OSError as error:
        return outcome("fail", f"it could not be tried: {error}.")
    target.tick()
    target.canaries.search_answers(sent.answers)
    if difference := sent.fault or _difference(scenario, _effect(sent.answers)):
        fix = "" if sent.answers else "The hook did not fire. Check its matcher and its `if`."
        return outcome("fail", difference, fix, remark=remark, hooks=sent.answers)
    return outcome(remark=remark, hooks=sent.answers)


def _deliver(target: Target, sink: Json, scenario: Scenario) -> _Effect:
    """A hook with `when: verdict` answers no one. The plugin's log says how it ended."""
    with target.workspace() as workspace:
        _change_rules(workspace, {"sinks": [_with_stand_in(sink, scenario)]})
        (workspace.root / "data").mkdir()
        report = _SAMPLE_VERDICT | scenario.event
        work = {"time": "2026-01-01T00:00:00Z", "payload": sample_event(workspace, "PreToolUse", scenario)}
        program = [*PYTHON, "-B", "-X", "utf8", str(workspace.plugin.root / RUNTIME / "boot"), "", PYTHON[0], "sink"]
        _run(workspace, program, work | {"reports": [report]}, scenario)
        lines = [line for log in (workspace.root / "data").glob(LOG) for line in log.read_bytes().splitlines()]
    result = json.loads(lines[-1]).get("result") if lines else "not-started"
    return _Effect({} if result == "done" else {"warn": str(result)})


def _send_sample(target: Target, entries: list[HookEntry], scenario: Scenario) -> Sent:
    with target.workspace() as workspace:
        payload = sample_event(workspace, _leave_only(workspace, scenario), scenario)
        return Sent([_start(workspace, hook, payload, scenario) for hook in _matching(entries, payload)])


def _leave_only(workspace: Workspace, scenario: Scenario) -> str:
    """Take every other part out of the copy's rules, and say at which event the hook runs."""
    helpers = json.loads((workspace.plugin.root / COMPILED_RULES).read_bytes())["helpers"]
    own = [_with_stand_in(rule, scenario) for rule in helpers if rule["name"] == scenario.hook]
    _change_rules(workspace, {"helpers": own, "guards": [], "detectors": [], "actions": []})
    return str(own[0]["events"][0])


def _change_rules(workspace: Workspace, changes: Json) -> None:
    path = workspace.plugin.root / COMPILED_RULES
    rules = json.loads(path.read_bytes())
    rules.pop("$comment", None)
    workspace.write(path, signed_json(rules | changes).decode())


def _with_stand_in(rule: Json, scenario: Scenario) -> Json:
    if "run" not in rule or not scenario.has_stand_in:
        return rule
    return rule | {"run": [*PYTHON, "-X", "utf8", "-c", _STAND_IN, str(scenario.exits or 0), scenario.prints or ""]}


def _matching(entries: list[HookEntry], payload: Json) -> list[HookEntry]:
    """An entry's `if` is for the host to judge, so entries that differ only in that count as one."""
    subject = str(payload.get(PROTOCOLS[entries[0].event].subject, ""))
    if entries[0].event == "FileChanged":
        subject = os.path.basename(subject)
    return list({hook.command: hook for hook in entries if read_matcher(hook.matcher).hits(subject)}.values())


def _start(workspace: Workspace, hook: HookEntry, payload: Json, scenario: Scenario) -> Json:
    """The hook's answer, in the shape in which the host reports one."""
    program = hook_program(workspace.target.program, hook)
    return {"hook_event": hook.event, "hook_name": hook.event, **_run(workspace, program, payload, scenario)}


def _run(workspace: Workspace, program: list[str], payload: Json, scenario: Scenario) -> Json:
    if workspace.target.stopped.is_set():
        raise InterruptedError
    env = workspace.host.env | {
        "CLAUDE_PLUGIN_ROOT": str(workspace.plugin.root),
        "CLAUDE_PLUGIN_DATA": str(workspace.root / "data"),
        "CLAUDE_PROJECT_DIR": str(workspace.host.project),
    }
    for key, value in workspace.option_values(scenario.options).items():
        env[OPTION_PREFIX + key.upper()] = value if isinstance(value, str) else json.dumps(value)
    with tempfile.TemporaryFile() as stderr:
        with process.started(program, lambda _: env, workspace.host.project, stderr, sealed=True) as (child, _):
            stdout = child.communicate(json.dumps(payload, default=str).encode(), _PATIENCE)[0]
        stderr.seek(0)
        printed = {"stdout": stdout.decode(errors="replace"), "stderr": stderr.read().decode(errors="replace")}
    ending = {"exit_code": child.returncode, "outcome": "error" if child.returncode else "success"}
    return ending | printed


def _effect(answers: list[Json]) -> _Effect:
    effect = _Effect()
    for answer in answers:
        printed, plain = split_answer(answer["stdout"])
        fields = all_fields(printed or {})
        decision, reason = decision_of(fields)
        complaint = answer["stderr"].strip()
        if answer["exit_code"] == 2 or decision in REFUSALS or fields.get("continue") is False:
            effect.messages["block"] = reason or str(fields.get("stopReason", complaint))
        elif decision == "ask":
            effect.messages["ask"] = reason
        elif answer["exit_code"] or complaint or "systemMessage" in fields:
            effect.messages["warn"] = str(fields.get("systemMessage", complaint))
        effect.context += str(fields.get("additionalContext", "")) + plain
        effect.fields |= fields
    return effect


def _difference(scenario: Scenario, effect: _Effect) -> str:
    message = effect.messages.get(effect.verdict, "")
    if effect.verdict != scenario.expect:
        return f"expected {scenario.expect}, observed {effect.verdict}."
    if scenario.message and not _holds(message, scenario.message):
        return f"expected a message with: {scenario.message}\nobserved: {message}"
    if scenario.context and not _holds(effect.context, scenario.context):
        return f"expected context with: {scenario.context}\nobserved: {effect.context or 'none'}"
    if scenario.gives_context not in (None, bool(effect.context.strip())):
        return "expected context, and it gave none." if scenario.gives_context else "expected no context."
    if not _is_part(scenario.answer, effect.fields):
        return f"expected an answer with: {json.dumps(scenario.answer)}\nobserved: {json.dumps(effect.fields)}"
    return ""


def _holds(text: str, part: str) -> bool:
    return " ".join(part.split()) in " ".join(text.split())


def _is_part(expected: object, observed: object) -> bool:
    if isinstance(expected, dict) and isinstance(observed, dict):
        return all(_is_part(value, observed.get(key)) for key, value in expected.items())
    return expected == observed
