"""A script is judged by its structure, and only a certain failure is an error. The levels are model-labelled."""

import json
from pathlib import Path

import pytest
from samples import (
    DENY,
    PY_INPUT,
    PY_REFUSE,
    REFUSE,
    ROOT,
    SAY_DENY,
    envelope,
    hook,
    hooks,
    js,
    py,
    says,
    sh,
    skill_hook,
)

from plugsmith.check.run import check_plugin
from plugsmith.prove.model import Call

SOUND = Path(__file__).parents[1] / "cases/sound-scripts"
SWALLOWS = f"try:\n    {PY_INPUT}except Exception:\n    sys.exit(0)\nif event:\n{PY_REFUSE}"
GUARD_JS = "require('fs');\nconsole.error('no');\nprocess.exit(2);"

LEVELS = [
    ("decision-outside-envelope", "error", says({"permissionDecision": "deny"})),
    ("decision-outside-envelope", "warning", py("send(lambda: {'permissionDecision': 'deny'})")),
    ("decision-unknown", "error", says({"decision": "deny"})),
    ("decision-unknown", "warning", says({"decision": "allow"})),
    ("script-broken", "error", sh("if true; then\n  exit 2\n")),
    ("script-broken", "warning", sh("exit 0\nit's an archive from here on")),
    ("guard-passes-on-error", "warning", py(SWALLOWS)),
    ("guard-passes-on-error", "note", py(SWALLOWS, onFailure=None)),
    ("guard-in-background", "error", hook(onFailure=None, **{"async": True})),
    ("guard-in-background", "warning", hook(onFailure=None, asyncRewake=True)),
    ("variable-unavailable", "error", skill_hook('sh "${CLAUDE_SKILL_DIR}/g.sh"')),
    ("variable-unavailable", "warning", skill_hook('echo "${CLAUDE_SESSION_ID}" >> log')),
    ("stop-loop", "error", sh("echo More >&2\nexit 2", "Stop")),
    ("stop-loop", "warning", sh(REFUSE, "Stop")),
    ("stop-loop", "note", sh(f"jq .last_assistant_message | {REFUSE}", "Stop")),
]

# Each has a guard that means to refuse the call, and a fault that its script's text shows for certain.
DISARMED = [
    ("decision-outside-envelope", says(envelope(answer={"permissionDecision": "deny"}))),
    ("decision-without-event", says({"hookSpecificOutput": {"permissionDecision": "deny"}}, onFailure=None)),
    ("decision-wrong-event", says(envelope("PostToolUse", permissionDecision="deny"), onFailure=None)),
    ("decision-unknown", says({"decision": "deny"}, onFailure=None)),
    ("decision-key-misspelt", says(envelope(permission_decision="deny"))),
    ("output-spoils-decision", sh(SAY_DENY.replace("'\n", "' >&2\n"))),
    ("guard-status-hidden", hook(f'sh "{ROOT}/g.sh" || true') | {"g.sh": REFUSE}),
    ("input-read-twice", sh("a=$(cat)\nb=$(cat)\ncase $b in *marker*) echo no >&2; exit 2;; esac")),
    ("module-kind-wrong", js(GUARD_JS, onFailure=None) | {"package.json": {"type": "module"}}),
]


def levels(root, rule):
    return {finding.severity for finding in check_plugin(root) if finding.rule == rule}


@pytest.mark.parametrize("case", sorted(SOUND.iterdir()), ids=lambda path: path.name)
def test_a_plugin_that_works_has_no_finding(case):
    assert check_plugin(case) == []


@pytest.mark.parametrize(("rule", "level", "files"), LEVELS)
def test_the_level_says_how_certain_the_failure_is(plugin, rule, level, files):
    assert levels(plugin(files), rule) == {level}


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_python_finding_points_at_its_key(plugin, start, newline):
    text = f"{start}import json{newline}note = '한글'; print(json.dumps({{'permissionDecision': 'deny'}})){newline}"
    findings = check_plugin(plugin(py("") | {"run.py": text.encode()}))
    (span,) = (each.span for each in findings if each.rule == "decision-outside-envelope")
    assert span.source.text[span.start : span.end] == "'permissionDecision'"


def test_indentation_does_not_matter(plugin):
    flat = f"if test -f busy; then\necho '{json.dumps(DENY)}'\nelse\necho Free\nfi"
    assert levels(plugin(sh(flat)), "output-spoils-decision") == set()


@pytest.mark.parametrize(("rule", "files"), DISARMED, ids=[rule for rule, _ in DISARMED])
def test_an_error_disarms_the_guard(plugin, host, rule, files):
    root = plugin(files)
    assert levels(root, rule) == {"error"}
    run = host.run("go", [Call("Bash", {"command": "echo marker"})], plugins=[root], allow=["Bash"])
    assert not run.results[0].is_error


def test_a_hook_on_task_is_given_the_name_agent(plugin, host):
    root = plugin(hook("cat > input.json; exit 2", matcher="Task"))
    call = Call("Agent", {"subagent_type": "general-purpose", "description": "Look", "prompt": "Look."})
    host.run("go", [call], plugins=[root])
    assert json.loads((host.project / "input.json").read_text())["tool_name"] == "Agent"


def test_context_in_a_wrong_place_does_not_reach_the_model(plugin, host):
    answers = [
        envelope("SessionStart", additionalContext="in-its-place"),
        {"additionalContext": "lost-at-the-top"},
        envelope("SessionStart", message="lost-under-another-key"),
        envelope("SessionStart", context={"additionalContext": "lost-too-deep"}),
        envelope("SessionStart", additionalContext={"text": "lost-in-an-object"}),
        {"output": envelope("SessionStart", additionalContext="lost-in-a-wrapper")},
    ]
    entries = [{"type": "command", "command": f"echo '{json.dumps(each)}'"} for each in answers]
    root = plugin(hooks({"SessionStart": [{"hooks": entries}]}))
    assert [finding.severity for finding in check_plugin(root)] == ["error"] * 5
    seen = host.run("go", [], plugins=[root]).seen_by_model
    assert "in-its-place" in seen
    assert "lost-" not in seen


def test_an_event_that_takes_no_context_rejects_it(plugin, reference_host):
    answer = json.dumps(envelope("SessionEnd", additionalContext="Bye."))
    root = plugin(hook(f"echo '{answer}'", "SessionEnd"))
    assert levels(root, "decision-wrong-event") == {"error"}
    assert "validation failed" in reference_host.run("go", [], plugins=[root]).shown
