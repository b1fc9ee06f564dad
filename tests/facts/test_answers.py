"""What the runtime relies on: how the host takes a hook's answer, and what it hands a hook."""

import json

import pytest
from commands import write_tree
from handwritten import decides, hook, hooks, markdown, plugin, says, specific

from plugsmith.prove.model import Call

TOUCH = Call("Bash", {"command": "touch ran"})


def payloads(run, event):
    """Of a hook that is `cat >&2`."""
    return [json.loads(answer["stderr"]) for answer in run.hooks(event)]


@pytest.mark.parametrize(
    ("command", "runs", "runs_with_on_failure"),
    [
        ("exit 2", False, False),
        (decides("deny"), False, False),
        (f"{decides('allow')}; exit 2", False, False),
        ("exit 1", True, False),
        ("no-such-program", True, False),
        ("sleep 5", True, False),
        ("""echo '{"a": }'""", True, False),
        ("echo plain text", True, True),
        (f"echo stray; {decides('deny')}", True, True),
        (says(permissionDecision="deny"), True, True),
    ],
    ids=["exit-2", "deny", "allow-2", "exit-1", "missing", "timeout", "bad-json", "text", "stray-line", "top-level"],
)
def test_which_answers_stop_a_call(host, tmp_path, command, runs, runs_with_on_failure):
    limit = {"timeout": 1} if "sleep" in command else {}
    groups = [hook(command, "Bash", **limit), hook(command, "Write", onFailure="block", **limit)]
    calls = [TOUCH, Call("Write", {"file_path": str(host.project / "written"), "content": ""})]
    results = host.run(script=calls, plugins=[plugin(tmp_path / "p", hooks(PreToolUse=groups))]).results
    assert [not each.is_error for each in results] == [runs, runs_with_on_failure if host.since("2.1.295") else runs]


def test_allow_skips_the_permission_check_and_ask_brings_it_back(host, tmp_path):
    root = plugin(tmp_path / "p", hooks(PreToolUse=[hook(decides("allow"), "Bash"), hook(decides("ask"), "Glob")]))
    results = host.run(script=[TOUCH, Call("Glob", {"pattern": "*"})], plugins=[root], allow=["Glob"]).results
    assert [each.is_error for each in results] == [False, True]


def test_who_hears_what(host, tmp_path):
    stub = {"stdout": "replaced-output", "stderr": "", "interrupted": False}
    before = [
        hook(says(systemMessage="for-the-person")),
        hook(specific("PreToolUse", additionalContext="for-the-model")),
    ]
    before.append(hook(f"{decides('deny')}; echo Why deny. >&2; exit 2 # whole-command", "Glob"))
    files = hooks(PreToolUse=before, PostToolUse=specific("PostToolUse", updatedToolOutput=stub))
    run = host.run(script=[TOUCH, Call("Glob", {"pattern": "*"})], plugins=[plugin(tmp_path / "p", files)])
    assert run.results[0].text == "replaced-output"
    assert "Why deny." in run.results[1].text
    assert "for-the-model" in run.seen_by_model
    assert "for-the-person" not in run.seen_by_model
    assert "whole-command" not in run.seen_by_model


def test_a_refused_permission_comes_between_the_two_hooks(host, tmp_path):
    root = plugin(tmp_path / "p", hooks(PreToolUse="true", PostToolUse="true"))
    assert [each["hook_event"] for each in host.run(script=[TOUCH], plugins=[root], allow=[]).hooks()] == ["PreToolUse"]


def test_a_skills_two_paths_fire_different_events(host, tmp_path):
    files = hooks(PreToolUse="cat >&2", UserPromptExpansion="cat >&2") | {"skills/s/SKILL.md": markdown(name="s")}
    run = host.run(["/s a b"], [Call("Skill", {"skill": "s"})], plugins=[plugin(tmp_path / "p", files)])
    [typed], [chosen] = payloads(run, "UserPromptExpansion"), payloads(run, "PreToolUse")
    assert (typed["command_name"], typed["command_args"]) == ("p:s", "a b")
    assert (chosen["tool_name"], chosen["tool_input"]) == ("Skill", {"skill": "s"})
    assert not run.results[0].is_error


def test_what_skips_pre_tool_use(host, tmp_path):
    write_tree(host.project, {"notes.txt": "attached words"})
    files = {"skills/s/SKILL.md": markdown("!`touch ran`"), "skills/k/SKILL.md": markdown("preloaded words")}
    files |= {"agents/a.md": markdown(skills=["p:k"])} | hooks(PreToolUse="cat >&2")
    agent = Call(
        "Agent", {"description": "d", "prompt": "Go.", "subagent_type": "p:a", "run_in_background": False}, [TOUCH]
    )
    run = host.run(["See @notes.txt", "/p:s"], ["Seen.", agent], plugins=[plugin(tmp_path / "p", files)])
    assert all(words in run.seen_by_model for words in ("attached words", "preloaded words"))
    seen = [(each["tool_name"], each.get("agent_type")) for each in payloads(run, "PreToolUse")]
    assert seen == [("Agent", None), ("Bash", "p:a")]


def test_a_stop_hook_is_told_that_it_has_refused_already(host, tmp_path):
    root = plugin(tmp_path / "p", hooks(Stop="cat >&2; [ -e once ] || { touch once; exit 2; }"))
    assert [each["stop_hook_active"] for each in payloads(host.run(plugins=[root]), "Stop")] == [False, True]


def test_a_projects_settings_can_switch_every_hook_off(host, tmp_path):
    write_tree(host.project, {".claude/settings.json": '{"disableAllHooks": true}'})
    assert (
        not host.run(script=[TOUCH], plugins=[plugin(tmp_path / "p", hooks(PreToolUse="exit 2"))]).results[0].is_error
    )
