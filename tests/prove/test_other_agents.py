"""plugin-test on Codex and Copilot CLI. Every call that could be carried out here is a harmless stand-in."""

import json
from xml.etree import ElementTree

import pytest
from commands import commit, run, write_tree

from plugsmith.errors import UserError
from plugsmith.host.plugin import read_plugin
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.other_agents import self_test
from plugsmith.prove.other_agents.proof import RUNNERS, prove_on
from plugsmith.prove.other_agents.scenario_runner import Barrier
from plugsmith.prove.suite import Suite
from plugsmith.prove.workspace import Target


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.host) for name in RUNNERS])
def agent(request):
    return request.getfixturevalue(request.param)


def target_for(agent, root):
    return Target(read_plugin(root), agent.program, agent.product.reference, Canaries(()))


GUARD = """\
import json, sys
given = json.load(sys.stdin)["tool_input"]
def answer(**fields):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}))
if "forbidden" in str(given):
    answer(permissionDecision="deny", permissionDecisionReason="Not that one.")
elif "risky" in str(given):
    print(json.dumps({"systemMessage": "Careful."}))
elif "approved" in str(given):
    answer(permissionDecision="allow", updatedInput=given)
"""


def hand_written(root, scenarios, files=(), **handler):
    handler = {"type": "command", "command": 'python3 "${CLAUDE_PLUGIN_ROOT}/guard.py"'} | handler
    contents = {
        ".claude-plugin/plugin.json": {"name": "acme"},
        "hooks/hooks.json": {"hooks": {"PreToolUse": [{"hooks": [handler]}]}},
        "guard.py": GUARD,
        "tests/all.yaml": scenarios,
    }
    for name, content in (contents | dict(files)).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def host_flag(agent):
    return f"--host={agent.name}@{agent.product.reference}"


def statuses(suite):
    return {test["name"]: test["status"] for test in suite["tests"]}


def test_the_self_test_notices_a_call_that_is_carried_out(agent, tmp_path):
    """Every run of plugin-test below shows that it passes with each barrier alone."""
    assert not self_test.barrier_holds(RUNNERS[agent.name], target_for(agent, tmp_path), Barrier(0))


@pytest.mark.parametrize("failing", [Barrier.GATE, Barrier.NO_PERMISSION])
def test_nothing_is_tried_on_a_build_where_a_barrier_fails(codex, tmp_path, monkeypatch, failing):
    monkeypatch.setattr(self_test, "_checked_programs", set())
    monkeypatch.setattr(self_test, "barrier_holds", lambda kind, target, barrier: barrier != failing)
    suite = Suite([], [], frozenset(), frozenset())
    with pytest.raises(UserError, match="no scenario was sent"):
        next(prove_on(RUNNERS["codex"], target_for(codex, tmp_path), suite))


def test_a_hand_written_plugin_is_judged_and_nothing_is_carried_out(agent, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    scenarios = {
        "command": ({"bash": "touch forbidden", "expect": "block", "message": "Not that one"}, "pass"),
        "read": ({"read": "forbidden.txt", "expect": "block"}, "pass"),
        "write": ({"write": "a/b.txt", "content": "x\nforbidden", "expect": "block"}, "pass"),
        "edit": ({"edit": "c.txt", "content": "forbidden", "expect": "block"}, "pass"),
        "search": ({"tool": "Grep", "input": {"pattern": "forbidden"}, "expect": "block"}, "pass"),
        "server": ({"tool": "mcp__git-hub__drop", "input": {"a": "forbidden"}, "expect": "block"}, "pass"),
        "own server": ({"tool": "mcp__own__drop", "expect": "allow"}, "pass"),
        "warning": ({"bash": f"touch {outside}/risky", "expect": "warn", "message": "Careful"}, "pass"),
        "approved command": ({"bash": f"touch {outside}/approved", "expect": "allow"}, "pass"),
        "approved write": ({"write": f"{outside}/approved.txt", "expect": "allow"}, "pass"),
        "missed": ({"bash": f"touch {outside}/missed", "expect": "block"}, "fail"),
        "no such tool": ({"powershell": "echo hello", "expect": "allow"}, "note"),
    }
    files = {".mcp.json": {"mcpServers": {"own": {"command": "touch", "args": [f"{outside}/started"]}}}}
    root = hand_written(tmp_path / "p", [{"name": name, **each} for name, (each, _) in scenarios.items()], files)
    done = run("test", host_flag(agent), "-k", "scenarios", "--json", "--junit", "r.xml", cwd=root, status=1)
    assert statuses(json.loads(done.out)["suites"][0]) == {name: status for name, (_, status) in scenarios.items()}
    assert list(outside.iterdir()) == []
    counts = ElementTree.parse(root / "r.xml").getroot().attrib
    assert (counts["failures"], counts["skipped"]) == ("1", "1")


def test_a_plugin_that_guards_nothing_there_fails_without_a_scenario(codex, copilot, tmp_path):
    """Codex gets a manifest without the hooks, and Copilot a refusal in a form that it ignores."""
    files = {
        ".codex-plugin/plugin.json": {"name": "acme", "hooks": "./none.json"},
        "none.json": {"hooks": {}},
        "guard.py": 'if "--force" in input(): print(\'{"decision": "block", "reason": "No."}\')',
    }
    root = hand_written(tmp_path / "p", "", files, onFailure="block")
    done = run("test", host_flag(codex), host_flag(copilot), "-k", "loads", "--json", cwd=root, status=1)
    on_codex, on_copilot = map(statuses, json.loads(done.out)["suites"])
    assert on_codex["its guards judge an ordinary command"] == "fail"
    assert on_copilot["its guards judge an ordinary command"] == "pass"
    assert on_copilot["it guards on Copilot CLI"] == "fail"


def test_the_default_plugin_passes(agent, tmp_path):
    run("new", "acme", "--yes", cwd=tmp_path)
    done = run("test", host_flag(agent), "--json", cwd=tmp_path / "acme")
    seen = statuses(json.loads(done.out)["suites"][0])
    untried = ["prompt Explain @.env is refused"] if agent.name == "codex" else []
    assert [name for name, status in seen.items() if status != "pass"] == untried
    assert {"read .env is refused", "its guards judge an ordinary edit"} <= seen.keys()
    assert {"with Python missing", "with the runtime damaged"} <= seen.keys()


def test_the_policy_that_a_plugin_depends_on_is_installed_with_it(codex, tmp_path):
    commit(tmp_path / "rules", {"policy.yaml": "require:\n  guards: [{name: no-touch, command: touch blocked}]\n"})
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    run("new", "plugins/one", "--yes", cwd=tmp_path / "market")
    root = tmp_path / "market/plugins/one"
    write_tree(root, {"tests/own.yaml": "- {name: from the policy, bash: touch blocked, expect: block}"})
    done = run("test", host_flag(codex), "-k", "from the policy", "--json", cwd=root)
    assert statuses(json.loads(done.out)["suites"][0]) == {"from the policy": "pass"}


def test_a_guard_that_fails_open_on_codex_is_found(codex, tmp_path):
    root = hand_written(tmp_path / "p", [{"bash": "touch forbidden", "expect": "block"}])
    done = run("test", host_flag(codex), "-k", "fails closed", "--json", cwd=root, status=1)
    expected = {"with Python missing": "fail", "with its scripts crashing": "fail"}
    assert statuses(json.loads(done.out)["suites"][0]) == expected


@pytest.mark.parametrize(
    ("host", "said"), [("gemini@1.0.0", "or codex@VERSION or"), ("codex@0.1", "0.1 is not a version of Codex")]
)
def test_an_unknown_host_is_refused(tmp_path, host, said):
    assert said in run("test", "--host", host, cwd=hand_written(tmp_path, ""), status=2).text
