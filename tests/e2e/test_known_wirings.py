"""The hook wiring of three plugins in anthropics/claude-plugins-official, as specs. The scripts are our own."""

import json
import time

from commands import run as command
from commands import write

from plugsmith.prove.model import Call

LOOP = """\
left=$(cat .claude/loop 2>/dev/null) || exit 0
if grep -q FINISHED || [ "$left" = 0 ]; then rm .claude/loop; exit 0; fi
echo $((left - 1)) > .claude/loop
printf '{"decision": "block", "reason": "Same task again.", "systemMessage": "%s rounds left"}' "$left"
"""
RULES = """\
import json, os, sys

event = json.load(sys.stdin)
name, answer = event["hook_event_name"], {}
if name == "PreToolUse" and "marker" in event["tool_input"].get("command", ""):
    answer = {"hookSpecificOutput": {"hookEventName": name, "permissionDecision": "deny"}}
    answer["systemMessage"] = "No marker."
elif name == "Stop" and not os.path.exists("tested"):
    answer = {"decision": "block", "reason": "Run the tests."}
elif name in ("PostToolUse", "UserPromptSubmit"):
    answer = {"systemMessage": f"A rule fired at {name}."}
print(json.dumps(answer))
"""
REVIEW = """\
import json, sys

event = json.load(sys.stdin)
name, given = event["hook_event_name"], event.get("tool_input", {})
with open("seen", "a") as log:
    print(name, given.get("command", ""), file=log)
if "eval(" in given.get("content", ""):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": "EVAL-IS-RISKY"}}))
elif "command" in given:
    print("COMMIT-FINDING", file=sys.stderr)
    sys.exit(2)
"""


def bash(text):
    return Call("Bash", {"command": text})


def built(make_plugin, hooks, files):
    plugin = make_plugin({"hooks": hooks})
    for path, text in files.items():
        write(plugin / path, text)
    command("check", "--strict", cwd=plugin)
    return plugin


def test_ralph_loop_repeats_the_task_until_its_script_lets_go(host, make_plugin):
    hook = {"name": "loop", "event": "Stop", "run": ["bash", "hooks/stop.sh"]}
    plugin = built(make_plugin, [hook], {"hooks/stop.sh": LOOP})
    write(host.project / ".claude/loop", "5")
    run = host.run(script=["One.", "Two.", "Three.", "FINISHED"], plugins=[plugin])
    assert len(run.requests) == 4
    assert "Same task again." in run.seen_by_model
    assert "3 rounds left" in run.shown
    assert not (host.project / ".claude/loop").exists()


def test_hookify_applies_its_rules_at_four_events(host, make_plugin):
    events = ("PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit")
    hooks = [
        {"name": each.lower(), "event": each, "run": ["python3", "hooks/rules.py"], "timeout": 10} for each in events
    ]
    plugin = built(make_plugin, hooks, {"hooks/rules.py": RULES})
    run = host.run(script=[bash("touch marker"), "Done.", bash("touch tested")], plugins=[plugin])
    assert [path.name for path in host.project.iterdir()] == ["tested"]
    assert "Run the tests." in run.seen_by_model
    for message in ("No marker.", "A rule fired at PostToolUse.", "A rule fired at UserPromptSubmit."):
        assert message in run.shown


def test_security_guidance_warns_of_edits_and_reviews_commits_in_the_background(host, make_plugin):
    review = {"run": ["python3", "hooks/review.py"]}
    commits = ["Bash(git commit:*)", "Bash(git push:*)", "Bash(gt create:*)", "Bash(gt modify:*)", "Bash(gt submit:*)"]
    hooks = [
        review | {"name": "set-up", "event": "SessionStart", "timeout": 180},
        review | {"name": "baseline", "event": "UserPromptSubmit"},
        review | {"name": "edits", "event": "PostToolUse", "matcher": "Edit|Write|NotebookEdit"},
        review | {"name": "commits", "event": "PostToolUse", "matcher": "Bash", "if": commits, "rewake": True},
        review | {"name": "turn", "event": "Stop", "rewake": True},
    ]
    hooks[3]["rewake_message"] = "The review found:"
    plugin = built(make_plugin, hooks, {"hooks/review.py": REVIEW})
    edit = Call("Write", {"file_path": str(host.project / "a.js"), "content": "eval(text)"})
    commit = "git commit --dry-run || true"
    write(host.project / "wait.sh", "for i in 1 2 3 4 5 6 7 8 9; do grep -q dry seen || sleep 1; done; sleep 2")
    log = host.project / "seen"

    def prompts():
        yield "Go."
        deadline = time.monotonic() + 20
        while "Stop" not in log.read_text() and time.monotonic() < deadline:
            time.sleep(0.1)

    run = host.run(prompts(), [edit, bash(commit), bash("sh wait.sh")], plugins=[plugin])
    seen = [line.strip() for line in log.read_text().splitlines()]
    # Newer hosts take the finding for a prompt, so that event can come again.
    assert list(dict.fromkeys(seen)) == [
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        f"PostToolUse {commit}",
        "Stop",
    ]
    assert all(word in json.dumps(run.requests[-1]) for word in ("EVAL-IS-RISKY", "The review found: COMMIT-FINDING"))
