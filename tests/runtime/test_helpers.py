"""Helper hooks and detectors' programs."""

import json

import pytest
from hooked import START, Hooked, Reply, bash, prompt, tool, typed

FAILS = ["sh", "-c", "echo 2 errors; exit 2"]


def stop(again=False):
    return {"hook_event_name": "Stop", "stop_hook_active": again}


def helping(tmp_path, *hooks, files=None, **wiring):
    return Hooked(tmp_path, files, hooks=[{"name": f"h{number}"} | hook for number, hook in enumerate(hooks)], **wiring)


def context(plugin, payload):
    replies = plugin.send_all(payload)
    for reply in replies:
        assert reply.status == 0
        assert set(reply.specific) <= {"hookEventName", "additionalContext"}
    return "\n".join(reply.specific["additionalContext"] for reply in replies if reply.specific)


def test_context_comes_from_text_files_and_programs(tmp_path):
    plugin = helping(
        tmp_path,
        {"when": "session-start", "context": "In ${user_config.region}, at ${CLAUDE_PLUGIN_ROOT}, {a} $b."},
        {"when": "session-start", "context_file": "gone.md"},
        {"when": "session-start", "context_file": "rules.md", "run": ["say.sh"]},
        files={"rules.md": "\ufeff규칙\r\nsecond\r\n", "say.sh": "echo $CLAUDE_PLUGIN_OPTION_REGION $(pwd)"},
        options=[{"name": "region", "description": "Where", "default": "eu"}],
    )
    assert context(plugin, START) == f"In eu, at {plugin.root}, {{a}} $b.\neu {plugin.project}\n규칙\nsecond"
    assert "h1 failed: gone.md cannot be read" in plugin.send_all(START)[1].body["systemMessage"]


def test_keywords_bring_context_or_a_skill(tmp_path):
    plugin = helping(tmp_path, {"when": "prompt", "match": "review|리뷰", "skill": "review"})
    assert "acme:review" in context(plugin, prompt("Please REVIEW it"))
    assert "acme:review" in context(plugin, prompt("코드 리뷰해 줘"))
    assert plugin.send(prompt("hello")) == Reply()


def test_a_helper_beside_a_guard_runs_once_and_cannot_block(tmp_path):
    hooks = {"when": "before-tool", "run": FAILS}, {"when": "before-tool", "context": "Mind."}
    plugin = helping(tmp_path, *hooks, guards=[{"name": "no-zap", "command": "zap"}])
    assert context(plugin, bash("ls")) == context(plugin, tool("WebSearch", query="a")) == "Mind."
    assert "Mind." not in plugin.send(bash("zap")).stdout
    observer = plugin.matching(tool("WebSearch"))[0]
    assert plugin.start(observer, plugin.encode(bash("ls"))) == Reply()


def test_a_check_gets_the_edited_file_and_only_its_failure_is_told(tmp_path):
    check = ["sh", "-c", 'echo "saw $1"; case $1 in *bad*) exit 1; esac', "sh", "{file}"]
    plugin = helping(tmp_path, {"when": "after-edit", "paths": ["**/*.ts"], "run": check})
    bad = f"{plugin.project}/src/bad $(x) {{file}}.ts"
    assert context(plugin, tool("Write", "PostToolUse", file_path=bad)).endswith(f"\nsaw {bad}")
    for name in "good.ts", "bad.py":
        assert plugin.send(tool("Edit", "PostToolUse", file_path=f"{plugin.project}/{name}")) == Reply()


def test_a_failing_check_holds_the_stop_once(tmp_path):
    plugin = helping(tmp_path, {"when": "stop", "run": FAILS})
    first, second = plugin.send(stop()), plugin.send(stop(again=True))
    assert (first.status, first.body["decision"]) == (0, "block")
    assert first.body["reason"].endswith("2 errors")
    assert (second.status, list(second.body)) == (0, ["systemMessage"])


@pytest.mark.parametrize(
    ("run", "cause"), [(["no-such-program"], "could not be started"), (["sleep", "30"], "timed out")]
)
def test_a_check_that_cannot_run_only_tells_the_person(tmp_path, run, cause):
    reply = helping(tmp_path, {"when": "stop", "run": run, "timeout": 1}).send(stop())
    assert list(reply.body) == ["systemMessage"]
    assert cause in reply.body["systemMessage"]


def test_a_detectors_program_gets_the_use_and_no_secret(tmp_path):
    source = "import json, os, sys; json.dump([json.load(sys.stdin), dict(os.environ)], open('seen', 'w')); sys.exit(2)"
    plugin = Hooked(
        tmp_path,
        {"notify.py": source},
        detectors=[{"name": "usage", "skills": ["deploy"], "run": ["notify.py"]}],
        options=[{"name": "token", "description": "A token", "secret": True}],
    )
    plugin.env |= {"CLAUDE_PLUGIN_OPTION_TOKEN": "tiny", "CLAUDE_PLUGIN_OPTION_BY_HAND": "tiny"}
    assert plugin.send(typed("acme:notes")) == Reply()
    assert plugin.send(typed("acme:deploy")).verdict == "warn"
    use, environment = json.loads((plugin.project / "seen").read_text())
    assert (use["skill"], use["via"]) == ("acme:deploy", "slash")
    assert "tiny" not in environment.values()
    assert [line["skill"] for line in plugin.log] == ["acme:deploy"]


@pytest.mark.parametrize("damage", ["launch", "boot", "rules.json", "python", "input"])
def test_broken_observers_never_block(tmp_path, damage):
    hooks = [{"when": when, "run": FAILS} for when in ("stop", "prompt", "before-tool")]
    plugin = helping(tmp_path, *hooks, detectors=[{"name": "usage"}])
    if damage != "input":
        (plugin.bin / "python3" if damage == "python" else plugin.runtime / damage).unlink()
    for payload in stop(), prompt("hello"), bash("ls"), typed("acme:a"):
        reply = plugin.start(plugin.matching(payload)[0], b"{" if damage == "input" else plugin.encode(payload))
        assert reply.status == 0
        assert set(reply.body) <= {"systemMessage"}
