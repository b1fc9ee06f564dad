"""Tries a scenario with `hook:`, on a copy of the plugin that has only that hook of plugin.yaml.

Where Claude Code cannot be made to send the event, we start the hook's command with a sample.
"""

import json
import os
import subprocess
from dataclasses import dataclass, field, replace

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.prove import process
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.expectations import contains_words
from plugsmith.prove.hook_relay import HookResult, make_answer, send_through_host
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

# Takes the place of a hook's program. Its arguments are the scenario's `exits` and `prints`.
_STAND_IN = "import sys; n = int(sys.argv[1]); print(sys.argv[2], file=sys.stderr if n else sys.stdout); sys.exit(n)"
_SAMPLE_VERDICT = {
    "event": "verdict",
    "guard": "example",
    "rule": "example",
    "action": "block",
    "reason": "A test.",
}
_TIMEOUT = 120  # seconds


@dataclass
class _Effect:
    """What the host would make of a hook's answers."""

    messages: dict[str, str] = field(default_factory=dict)  # by verdict
    context: str = ""
    fields: Json = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        for verdict in "block", "ask", "warn":
            if verdict in self.messages:
                return verdict
        return "allow"


def try_hook(target: Target, where: str, scenario: Scenario) -> Outcome:
    outcome = Outcome(SCENARIOS, scenario.title, where=where)
    sink = rules_by_name(target.plugin.root, "sinks").get(str(scenario.hook))
    try:
        if sink:
            return _try_sink(target, sink.value, scenario, outcome)
        return _try_event_hook(target, scenario, outcome)
    except (subprocess.TimeoutExpired, TimeoutError):
        return outcome.failed(f"the hook had not ended after {_TIMEOUT} s.")
    except OSError as error:
        return outcome.failed(f"it could not be tried: {error}.")


def _try_event_hook(target: Target, scenario: Scenario, outcome: Outcome) -> Outcome:
    with target.workspace() as workspace:
        event = _remove_other_parts(workspace, scenario)
        hooks = [hook for hook in workspace.plugin.hooks if hook.event == event and hook.is_generated]
        if not hooks:
            return outcome.failed(f"the plugin's hooks have no entry for {event}.", "Run plugin-sync.")
        result = send_through_host(workspace, hooks, scenario)
    if result is None:
        result = _send_sample(target, hooks, scenario)
        outcome = replace(outcome, remark="(a sample event, without Claude Code)")
    target.tick()
    target.canaries.search_answers(result.answers)
    outcome = outcome.with_hooks(result.answers)
    problem = result.problem or _compare(scenario, _effect_of(result.answers))
    if not problem:
        return outcome
    if not result.answers:
        return outcome.failed(problem, "The hook did not fire. Check its matcher and its `if`.")
    return outcome.failed(problem)


def _try_sink(target: Target, sink: Json, scenario: Scenario, outcome: Outcome) -> Outcome:
    """Try a hook with `when: verdict`. It gives no answer, so we read the plugin's log."""
    with target.workspace() as workspace:
        _change_rules(workspace, {"sinks": [_with_stand_in(sink, scenario)]})
        data = workspace.root / "data"
        data.mkdir()
        work = {
            "time": "2026-01-01T00:00:00Z",
            "payload": sample_event(workspace, "PreToolUse", scenario),
            "reports": [_SAMPLE_VERDICT | scenario.event],
        }
        boot = str(workspace.plugin.root / RUNTIME / "boot")
        _run(workspace, [*PYTHON, "-B", "-X", "utf8", boot, "", PYTHON[0], "sink"], work, scenario)
        lines = [line for log in data.glob(LOG) for line in log.read_bytes().splitlines()]
    result = json.loads(lines[-1]).get("result") if lines else "not-started"
    effect = _Effect()
    if result != "done":
        effect.messages["warn"] = str(result)
    outcome = replace(outcome, remark="(a sample verdict)")
    problem = _compare(scenario, effect)
    return outcome.failed(problem) if problem else outcome


def _send_sample(target: Target, hooks: list[HookEntry], scenario: Scenario) -> HookResult:
    answers = []
    with target.workspace() as workspace:
        event = _remove_other_parts(workspace, scenario)
        payload = sample_event(workspace, event, scenario)
        for hook in _matching_hooks(hooks, payload):
            done = _run(workspace, hook_program(target.program, hook), payload, scenario)
            answers.append(make_answer(event, done.returncode, done.stdout, done.stderr))
    return HookResult(answers)


def _remove_other_parts(workspace: Workspace, scenario: Scenario) -> str:
    """Leave only the scenario's hook in the copy's rules, and return the event at which it runs."""
    helpers = json.loads((workspace.plugin.root / COMPILED_RULES).read_bytes())["helpers"]
    own = [_with_stand_in(rule, scenario) for rule in helpers if rule["name"] == scenario.hook]
    _change_rules(workspace, {"helpers": own, "guards": [], "detectors": [], "actions": []})
    return str(own[0]["events"][0])


def _change_rules(workspace: Workspace, changes: Json) -> None:
    path = workspace.plugin.root / COMPILED_RULES
    rules = json.loads(path.read_bytes())
    workspace.write(path, signed_json(rules | changes).decode())


def _with_stand_in(rule: Json, scenario: Scenario) -> Json:
    if "run" not in rule or not scenario.has_stand_in:
        return rule
    args = [str(scenario.exits or 0), scenario.prints or ""]
    return rule | {"run": [*PYTHON, "-X", "utf8", "-c", _STAND_IN, *args]}


def _matching_hooks(hooks: list[HookEntry], payload: Json) -> list[HookEntry]:
    """Only the host can judge an `if`, so hooks that differ in nothing else count as one."""
    event = hooks[0].event
    word = str(payload.get(PROTOCOLS[event].subject, ""))
    if event == "FileChanged":
        word = os.path.basename(word)
    by_command = {hook.command: hook for hook in hooks if read_matcher(hook.matcher).hits(word)}
    return list(by_command.values())


def _run(
    workspace: Workspace, program: list[str], payload: Json, scenario: Scenario
) -> subprocess.CompletedProcess[str]:
    """Run a program with the environment that the host gives a plugin's hooks."""
    workspace.target.raise_if_stopped()
    env = workspace.host.env | {
        "CLAUDE_PLUGIN_ROOT": str(workspace.plugin.root),
        "CLAUDE_PLUGIN_DATA": str(workspace.root / "data"),
        "CLAUDE_PROJECT_DIR": str(workspace.host.project),
    }
    for name, value in workspace.option_values(scenario.options).items():
        env[OPTION_PREFIX + name.upper()] = value if isinstance(value, str) else json.dumps(value)
    stdin = json.dumps(payload, default=str)
    return process.run(program, env, workspace.host.project, stdin, _TIMEOUT)


def _effect_of(answers: list[Json]) -> _Effect:
    effect = _Effect()
    for answer in answers:
        printed, plain_text = split_answer(answer["stdout"])
        fields = all_fields(printed or {})
        decision, reason = decision_of(fields)
        stderr = answer["stderr"].strip()
        if answer["exit_code"] == 2 or decision in REFUSALS or fields.get("continue") is False:
            effect.messages["block"] = reason or str(fields.get("stopReason", stderr))
        elif decision == "ask":
            effect.messages["ask"] = reason
        elif answer["exit_code"] or stderr or "systemMessage" in fields:
            effect.messages["warn"] = str(fields.get("systemMessage", stderr))
        effect.context += str(fields.get("additionalContext", "")) + plain_text
        effect.fields |= fields
    return effect


def _compare(scenario: Scenario, effect: _Effect) -> str:
    """Return how the effect differs from what the scenario expects, if it does."""
    if effect.verdict != scenario.expect:
        return f"expected {scenario.expect}, observed {effect.verdict}."
    message = effect.messages.get(effect.verdict, "")
    if scenario.message and not contains_words(message, scenario.message):
        return f"expected a message with: {scenario.message}\nobserved: {message}"
    if scenario.context and not contains_words(effect.context, scenario.context):
        return f"expected context with: {scenario.context}\nobserved: {effect.context or 'none'}"
    if scenario.gives_context is not None and scenario.gives_context != bool(effect.context.strip()):
        return "expected context, and it gave none." if scenario.gives_context else "expected no context."
    if not _is_subset(scenario.answer, effect.fields):
        expected = json.dumps(scenario.answer)
        return f"expected an answer with: {expected}\nobserved: {json.dumps(effect.fields)}"
    return ""


def _is_subset(expected: object, observed: object) -> bool:
    if isinstance(expected, dict) and isinstance(observed, dict):
        return all(_is_subset(value, observed.get(key)) for key, value in expected.items())
    return expected == observed
