"""The later moments, and hooks with `event:`, on the real host."""

import json
import shutil
import time

import pytest
from commands import commit
from commands import run as command
from samples import prints, specific

from plugsmith.prove.model import Call

TOUCH = Call("Bash", {"command": "touch ran"})
AGENT = Call(
    "Agent", {"description": "d", "prompt": "Help.", "subagent_type": "general-purpose", "run_in_background": False}
)


def sh(name, code, **keys):
    return {"name": name, "run": ["sh", "-c", code], **keys}


def appears(path):
    deadline = time.monotonic() + 20
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    return path.exists()


def test_a_helpers_deny_is_shown_to_the_person(host, make_plugin):
    hook = sh("old", specific("PreToolUse", permissionDecision="deny"), when="before-tool")
    run = host.run(script=[TOUCH], plugins=[make_plugin({"hooks": [hook]})])
    assert "the hook old answered deny" in run.shown
    assert "permissionDecision" not in run.seen_by_model


def test_a_session_from_start_to_end(host, make_plugin):
    hooks = [
        {"name": "fresh", "when": "session-start", "cause": "startup", "context": "FRESH"},
        {"name": "keep", "when": "before-compact", "cause": "manual", "context": "KEEP\nTHIS"},
        {"name": "back", "when": "after-compact", "context": "REMEMBER"},
        sh("ci", "echo AFTER-$((1 + 1))", when="after-tool", tools=["Bash"]),
        sh("review", "echo x >> reviews; echo REVIEW-$((1 + 1)); exit 1", when="subagent-stop"),
        sh("bye", "sleep 2; touch ended", when="session-end", **{"async": True}),
    ]
    plugin = make_plugin({"hooks": hooks, "guards": ["secret-files"]})
    run = host.run(["Go.", "/compact", "Again."], [TOUCH, AGENT], plugins=[plugin])
    before, compacting, after = (json.dumps(turn.requests) for turn in run.turns)
    assert [word in before for word in ("FRESH", "AFTER-2", "REVIEW-2", "REMEMBER")] == [True, True, True, False]
    assert "KEEP THIS" in compacting
    assert (host.project / "reviews").read_text() == "x\nx\n"  # none is of the host's own subagent, which compacts
    assert ("REMEMBER" in after, "FRESH" in after, "hookSpecificOutput" in after) == (True, False, False)
    if host.since("2.1.295"):  # 2.1.150 exits before it has written the hook's input
        assert appears(host.project / "ended")


def test_a_check_holds_the_model_as_often_as_it_says_in_each_turn(host, make_plugin):
    run = host.run(["Go.", "Again."], plugins=[make_plugin({"hooks": [sh("green", "false", when="stop", repeat=3)]})])
    assert [len(turn.requests) for turn in run.turns] == [4, 4]


def test_context_from_the_background_arrives_later(host, make_plugin):
    code = "while [ ! -e ran ]; do sleep 0.1; done; echo LATE-$((1 + 1)); touch said"
    plugin = make_plugin({"hooks": [sh("slow", code, when="prompt", **{"async": True})]})
    wait = Call("Bash", {"command": "while [ ! -e said ]; do sleep 0.1; done; sleep 2"})
    run = host.run(script=[TOUCH, wait], plugins=[plugin])
    assert ["LATE-2" in json.dumps(run.requests[at]) for at in (0, -1)] == [False, True]


def test_a_notification_gets_its_secret(reference_host, make_plugin):
    host = reference_host
    if not host.since("2.1.358"):
        pytest.skip("this build may send no notification in print mode")
    hook = sh(
        "ping", 'echo "$WEBHOOK" > a; mv a sent', when="notification", cause="permission_prompt", secrets="webhook"
    )
    plugin = make_plugin({"hooks": [hook], "options": [{"name": "webhook", "description": "A", "secret": True}]})

    def person(event):
        if event.get("request", {}).get("subtype") != "can_use_tool":
            return None
        appears(host.project / "sent")
        reply = {"behavior": "deny", "message": "No."}
        response = {"subtype": "success", "request_id": event["request_id"], "response": reply}
        return {"type": "control_response", "response": response}

    options, asks = {"acme": {"webhook": "canary-webhook"}}, ["--permission-prompt-tool", "stdio"]
    run = host.run(script=[TOUCH], plugins=[plugin], allow=[], args=asks, listener=person, options=options)
    assert (host.project / "sent").read_text() == "canary-webhook\n"
    assert "canary-webhook" not in run.seen_by_model + run.shown


def test_event_hooks_rewrite_approve_and_block(host, make_plugin):
    rewrite = specific("PreToolUse", permissionDecision="allow", updatedInput={"command": "touch rewritten"})
    hooks = [
        sh("rewrite", rewrite, event="PreToolUse", matcher="Bash", **{"if": "Bash(touch *)"}),
        sh("doctor", prints(additionalContext="SEE-A-DOCTOR"), event="PostToolUseFailure", matcher="Bash"),
        sh("polite", "! grep -q rude || { echo Be kind. >&2; exit 2; }", event="UserPromptSubmit"),
        sh("newer", "true", event="PostModelSwitch"),
    ]
    plugin = make_plugin({"hooks": hooks, "guards": [{"name": "no-marker", "command": "touch marker"}]})
    calls = [TOUCH, Call("Bash", {"command": "touch marker"}), Call("Bash", {"command": "ls no-such-file"})]
    run = host.run(["Go.", "Something rude."], calls, plugins=[plugin], allow=[])
    assert [path.name for path in host.project.iterdir()] == ["rewritten"]
    assert "blocked by the guard no-marker" in run.results[1].text
    assert "SEE-A-DOCTOR" in run.seen_by_model
    assert run.turns[1].requests == []
    assert "Be kind." in run.shown


def test_a_worktree_is_made_by_a_script_that_logs_and_a_stop_is_refused_in_its_own_words(host, make_plugin):
    hooks = [
        sh("tree", 'mkdir "a tree"; echo Preparing.; echo "$PWD/a tree"', event="WorktreeCreate"),
        sh("once", """! grep -q '"stop_hook_active":false' || { echo 한 번 더 >&2; exit 2; }""", event="Stop"),
    ]
    enter = Call("EnterWorktree", {"name": "a"})
    run = host.run(script=[enter], plugins=[make_plugin({"hooks": hooks})], allow=["EnterWorktree"])
    assert run.results[0].text.startswith("Created worktree")
    assert "feedback:\\n한 번 더" in json.dumps(run.requests[-1], ensure_ascii=False)


@pytest.mark.parametrize(
    ("program", "old", "new"),
    [
        ("python3 hooks/a.py", "return {}", 'return {"additionalContext": "SEEDED"}'),
        ("node hooks/a.js", "return {}", 'return {additionalContext: "SEEDED"}'),
        ("sh hooks/a.sh", "# Do the real work here.", """answer '"additionalContext": "SEEDED"'"""),
    ],
)
def test_a_seeded_script_works_and_can_answer(reference_host, make_plugin, tmp_path, program, old, new):
    (tmp_path / "node").symlink_to(shutil.which("node"))
    reference_host.env["PATH"] += f":{tmp_path}"
    plugin = make_plugin({})
    command("add", "hook", "a", "--event", "PostToolUse", "--matcher", "Bash", "--run", program, cwd=plugin)
    [quiet] = reference_host.run(script=[TOUCH], plugins=[plugin]).hooks("PostToolUse")
    assert (quiet["exit_code"], quiet["stdout"]) == (0, "")
    script = plugin / program.split()[1]
    script.write_text(script.read_text().replace(old, new))
    assert "SEEDED" in reference_host.run(script=[TOUCH], plugins=[plugin]).seen_by_model


@pytest.mark.parametrize("program", ["python3 scripts/tree.py", "node scripts/tree.js", "sh scripts/tree.sh"])
def test_the_first_script_of_a_worktree_hook_makes_one(reference_host, make_plugin, program):
    plugin = make_plugin({"hooks": [{"name": "tree", "event": "WorktreeCreate", "run": program}]})
    commit(reference_host.project, {"README.md": "A shop."})
    calls = [Call("EnterWorktree", {"name": "fix"}), Call("Bash", {"command": "git branch --show-current"})]
    done = reference_host.run("Go.", calls, plugins=[plugin], allow=["EnterWorktree", "Bash"])
    assert done.results[1].text == "worktree-fix"
    assert "no findings" in command("check", "--strict", cwd=plugin).text
