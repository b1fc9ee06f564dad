"""What the runtime relies on: how the host takes a hook's answer, and what it hands a hook."""

import json

from commands import write_tree
from samples import decides, hooks_file, markdown, matcher_group, plugin, prints, specific

from plugsmith.prove.model import Call

TOUCH = Call("Bash", {"command": "touch ran"})


def payloads(run, event):
    """Of a hook that is `cat >&2`."""
    return [json.loads(answer["stderr"]) for answer in run.hooks(event)]


ANSWERS = {  # the command, whether the call then runs, and whether it does with onFailure
    "exit-2": ("exit 2", False, False),
    "deny": (decides("deny"), False, False),
    "allow-2": (f"{decides('allow')}; exit 2", False, False),
    "exit-1": ("exit 1", True, False),
    "missing": ("no-such-program", True, False),
    "bad-json": ("""echo '{"a": }'""", True, False),
    "plain-text": ("echo plain text", True, True),
    "stray-line": (f"echo stray; {decides('deny')}", True, True),
    "top-level": (prints(permissionDecision="deny"), True, True),
}


def calls_that_run(host, tmp_path, answers, **keys):
    """Each answer is given to a Bash call without onFailure, and to a Write with it."""
    cases = " ".join(f"*'<{name}>'*) {command};;" for name, (command, *_) in answers.items())
    command = f"case $(cat) in {cases} esac"
    groups = [matcher_group(command, "Bash", **keys), matcher_group(command, "Write", onFailure="block", **keys)]
    calls = [Call("Bash", {"command": f"echo '<{name}>'"}) for name in answers]
    calls += [Call("Write", {"file_path": str(host.project / name), "content": f"<{name}>"}) for name in answers]
    results = host.run(script=calls, plugins=[plugin(tmp_path / "p", hooks_file(PreToolUse=groups))]).results
    ran = [not each.is_error for each in results]
    return dict(zip(answers, zip(ran[: len(answers)], ran[len(answers) :], strict=True), strict=True))


def test_which_answers_stop_a_call(host, tmp_path):
    heeded = host.since("2.1.295")
    expected = {name: (runs, still if heeded else runs) for name, (_, runs, still) in ANSWERS.items()}
    assert calls_that_run(host, tmp_path, ANSWERS) == expected


def test_only_on_failure_stops_a_call_when_a_hook_times_out(host, tmp_path):
    ran = calls_that_run(host, tmp_path, {"slow": ["sleep 30"]}, timeout=1)
    assert ran == {"slow": (True, not host.since("2.1.295"))}


def test_allow_skips_the_permission_check_and_ask_brings_it_back(host, tmp_path):
    root = plugin(
        tmp_path / "p",
        hooks_file(PreToolUse=[matcher_group(decides("allow"), "Bash"), matcher_group(decides("ask"), "Glob")]),
    )
    results = host.run(script=[TOUCH, Call("Glob", {"pattern": "*"})], plugins=[root], allow=["Glob"]).results
    assert [each.is_error for each in results] == [False, True]


def test_who_hears_what(host, tmp_path):
    stub = {"stdout": "replaced-output", "stderr": "", "interrupted": False}
    before = [
        matcher_group(prints(systemMessage="for-the-person")),
        matcher_group(specific("PreToolUse", additionalContext="for-the-model")),
    ]
    before.append(matcher_group(f"{decides('deny')}; echo Why deny. >&2; exit 2 # whole-command", "Glob"))
    files = hooks_file(PreToolUse=before, PostToolUse=specific("PostToolUse", updatedToolOutput=stub))
    run = host.run(script=[TOUCH, Call("Glob", {"pattern": "*"})], plugins=[plugin(tmp_path / "p", files)])
    assert run.results[0].text == "replaced-output"
    assert "Why deny." in run.results[1].text
    assert "for-the-model" in run.seen_by_model
    assert "for-the-person" not in run.seen_by_model
    assert "whole-command" not in run.seen_by_model


def test_a_refused_permission_comes_between_the_two_hooks(host, tmp_path):
    root = plugin(tmp_path / "p", hooks_file(PreToolUse="true", PostToolUse="true"))
    assert [each["hook_event"] for each in host.run(script=[TOUCH], plugins=[root], allow=[]).hooks()] == ["PreToolUse"]


def test_a_skills_two_paths_fire_different_events(host, tmp_path):
    files = hooks_file(PreToolUse="cat >&2", UserPromptExpansion="cat >&2") | {"skills/s/SKILL.md": markdown(name="s")}
    run = host.run(["/s a b"], [Call("Skill", {"skill": "s"})], plugins=[plugin(tmp_path / "p", files)])
    [typed], [chosen] = payloads(run, "UserPromptExpansion"), payloads(run, "PreToolUse")
    assert (typed["command_name"], typed["command_args"]) == ("p:s", "a b")
    assert (chosen["tool_name"], chosen["tool_input"]) == ("Skill", {"skill": "s"})
    assert not run.results[0].is_error


def test_what_skips_pre_tool_use(host, tmp_path):
    write_tree(host.project, {"notes.txt": "attached words"})
    files = {"skills/s/SKILL.md": markdown("!`touch ran`"), "skills/k/SKILL.md": markdown("preloaded words")}
    files |= {"agents/a.md": markdown(skills=["p:k"])} | hooks_file(PreToolUse="cat >&2")
    agent = Call(
        "Agent", {"description": "d", "prompt": "Go.", "subagent_type": "p:a", "run_in_background": False}, [TOUCH]
    )
    run = host.run(["See @notes.txt", "/p:s"], ["Seen.", agent], plugins=[plugin(tmp_path / "p", files)])
    assert all(words in run.seen_by_model for words in ("attached words", "preloaded words"))
    seen = [(each["tool_name"], each.get("agent_type")) for each in payloads(run, "PreToolUse")]
    assert seen == [("Agent", None), ("Bash", "p:a")]


def test_a_stop_hook_is_told_that_it_has_refused_already(host, tmp_path):
    root = plugin(tmp_path / "p", hooks_file(Stop="cat >&2; [ -e once ] || { touch once; exit 2; }"))
    assert [each["stop_hook_active"] for each in payloads(host.run(plugins=[root]), "Stop")] == [False, True]


def test_a_projects_settings_can_switch_every_hook_off(host, tmp_path):
    write_tree(host.project, {".claude/settings.json": '{"disableAllHooks": true}'})
    assert (
        not host.run(script=[TOUCH], plugins=[plugin(tmp_path / "p", hooks_file(PreToolUse="exit 2"))])
        .results[0]
        .is_error
    )
