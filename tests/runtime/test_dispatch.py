"""From the host's input to the answer that it gets."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hooked import Hooked, Reply, bash, needs_pwsh, prompt, shorten_deadline, tool, typed

GUARDS = [
    {"name": "no-zap", "command": "zap", "message": "파이프라인을 쓰세요 ${HOME}."},
    {"name": "ask-zip", "command": "zip", "action": "ask"},
    {"name": "warn-zop", "command": "zop", "action": "warn"},
    {"name": "freeze", "skill": "deploy"},
    {"name": "careful", "skill": "release", "action": "ask"},
]
SKILLS = {f"skills/{name}/SKILL.md": f"---\nname: {name}\n---\n" for name in ("deploy", "release", "notes")}


@pytest.fixture
def plugin(tmp_path):
    return Hooked(tmp_path, SKILLS, guards=GUARDS, detectors=[{"name": "usage"}, {"name": "again"}])


def test_a_pass_says_nothing(plugin):
    assert plugin.send(bash("echo zap")) == Reply(0, "", "")


def test_a_block_gives_the_rule_and_the_message_as_written(plugin):
    reply = plugin.send(bash("zip; zop; zap"))
    assert reply.status == 2
    assert reply.stderr.startswith("acme: blocked by the guard no-zap: ")
    assert " 파이프라인을 쓰세요 ${HOME}.\n" in reply.stderr
    assert reply.specific["permissionDecisionReason"] == reply.stderr.strip()
    assert reply.verdict == "block"


def test_a_question_and_a_warning_go_together(plugin):
    assert plugin.send(bash("zop")).verdict == "warn"
    reply = plugin.send(bash("zop && zip"))
    assert reply.verdict == "ask"
    assert "ask-zip" in reply.specific["permissionDecisionReason"]
    assert "warn-zop" in reply.body["systemMessage"]


@pytest.mark.parametrize("payload", [typed("acme:release"), tool("Bash", "PreSkillShellCommand", command="zip")])
def test_a_question_blocks_where_the_host_cannot_ask(plugin, payload):
    reply = plugin.send(payload)
    assert (reply.status, reply.body["decision"]) == (2, "block")
    assert "needs confirmation" in reply.stderr


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"garbage",
        b"\xff\xfe{\x00",
        b"[]",
        b"null",
        b"{}",
        b"[" * 100_000,
        json.dumps(bash("ls")).encode()[:-2],
        json.dumps(bash("ls")).encode() * 2,
        json.dumps(bash(["zap"])).encode(),
        json.dumps(tool("Bash")).encode(),
        json.dumps(tool("Write", content="x")).encode(),
        json.dumps(bash("ls") | {"tool_input": "zap"}).encode(),
        json.dumps(bash("ls") | {"tool_name": None}).encode(),
        json.dumps(bash("ls") | {"tool_name": ""}).encode(),
        json.dumps(bash("zap") | {"hook_event_name": "PostToolUse"}).encode(),
        json.dumps({"hook_event_name": "UserPromptExpansion"}).encode(),
    ],
    ids=lambda stdin: repr(stdin[-40:]),
)
def test_garbage_blocks(plugin, stdin):
    reply = plugin.start(plugin.matching(bash(""))[0], stdin)
    assert reply.status == 2
    assert re.match(r"acme could not judge this call, so it is blocked: its input .*\n.*disable acme", reply.stderr)


def test_input_past_the_limit_is_refused(plugin):
    assert "larger than 64 MB" in plugin.send(bash("x" * 64 * 2**20)).stderr


def test_a_monitor_of_a_socket_and_half_an_emoji_pass(plugin):
    assert plugin.send(tool("Monitor", ws={"url": "ws://localhost"})).verdict == "pass"
    assert plugin.start(plugin.matching(bash(""))[0], json.dumps(bash("echo \ud83d")).encode()).verdict == "pass"


@pytest.mark.parametrize("shell", ["sh", pytest.param("powershell", marks=needs_pwsh)])
@pytest.mark.parametrize(("pattern", "size"), [("(a+)+b", 100), (r"[\w.]+@corp\.example", 200_000)])
def test_a_slow_pattern_meets_the_deadline_and_its_guard_is_named(tmp_path, shell, pattern, size):
    plugin = Hooked(tmp_path, guards=["git", {"name": "slow", "content": pattern}], shell=shell)
    shorten_deadline(plugin.root)
    reply = plugin.send(tool("Write", file_path="a.txt", content="a" * size))
    assert reply.status == 2
    assert "the guard slow timed out" in reply.stderr
    assert reply.specific["permissionDecisionReason"] == reply.stderr.strip()
    assert [line["event"] for line in plugin.log] == ["failure"]


def test_a_slow_helper_leaves_the_verdict_standing(tmp_path):
    hook = {"name": "slow", "when": "prompt", "match": "(a+)+b", "context": "Mind."}
    plugin = Hooked(tmp_path, guards=[{"preset": "secret-files", "action": "warn"}], hooks=[hook])
    shorten_deadline(plugin.root)
    reply = plugin.send(prompt("Read @.env " + "a" * 100))
    assert reply.status == 0
    assert "warning from the guard secret-files" in reply.body["systemMessage"]
    assert "a helper failed: it timed out" in reply.body["systemMessage"]


def test_a_skill_is_logged_once_a_use_and_without_its_arguments(plugin):
    for payload in typed("acme:notes", "private"), tool("Skill", skill=" /notes ", args="private"), typed("other:x"):
        assert plugin.send(payload).verdict == "pass"
    assert plugin.send(tool("Skill", skill="deploy", args="private")).verdict == "block"
    assert plugin.send(bash("zap private")).verdict == "block"
    assert [(line.get("skill") or line["guard"], line.get("via") or line["verdict"]) for line in plugin.log] == [
        ("acme:notes", "slash"),
        ("acme:notes", "model"),
        ("other:x", "slash"),
        ("freeze", "block"),
        ("no-zap", "block"),
    ]
    assert "private" not in str(plugin.log)


def test_a_log_that_cannot_be_written_changes_no_verdict(plugin):
    (plugin.data / "events.jsonl").mkdir()
    assert plugin.send(typed("acme:notes")) == Reply(0, "", "")
    assert "no-zap" in plugin.send(bash("zap")).stderr


def _pythons():
    """Each python3.N on PATH that runs, oldest first."""
    found = filter(None, (shutil.which(f"python3.{minor}") for minor in range(9, 30)))
    return [Path(path) for path in found if subprocess.run([path, "-V"], capture_output=True).returncode == 0]


@pytest.mark.parametrize("which", ["oldest", "newest", "pypy"])
def test_every_part_runs_on_the_oldest_and_the_newest_python_and_on_pypy(tmp_path, which):
    pythons = [*filter(None, [shutil.which("pypy3")])] if which == "pypy" else _pythons()
    if not pythons or (which == "oldest" and pythons[0].name != "python3.9"):
        pytest.skip("this Python is not on PATH; .ci/run installs it")
    plugin = Hooked(
        tmp_path / "내 플러그인",
        {"own.py": "def check(event): return '한글' if 'own' in event.programs else None", "ship.py": "print('배포')"},
        guards=[
            "git",
            "delete",
            "secret-files",
            "tamper",
            "pipe-to-shell",
            "protected-branch",
            {"name": "own", "python": "own.py"},
            {"name": "slow", "content": "(a+)+b"},
        ],
        options=[{"name": "token", "description": "A token", "secret": True}],
        actions=[{"name": "ship", "run": ["python3", "ship.py"], "secrets": ["token"]}],
        detectors=[{"name": "usage"}],
        hooks=[{"name": "check", "when": "after-edit", "paths": ["*.ts"], "context": "확인 {file}"}],
    )
    (plugin.bin / "python3").unlink()
    argv = [pythons[0 if which == "oldest" else -1], "-c", "import sys; print(sys.executable)"]  # it may be a wrapper
    (plugin.bin / "python3").symlink_to(subprocess.check_output(argv, text=True).strip())
    locale = "C.UTF-8" if which == "pypy" else "C"  # in the C locale, PyPy can open no path beyond ASCII
    plugin.env |= {"CLAUDE_PLUGIN_OPTION_TOKEN": "tok-12345678", "LC_ALL": locale, "PYTHONCOERCECLOCALE": "0"}
    assert plugin.send(bash("echo 한글 | wc")).verdict == "pass"
    assert "force-push" in plugin.send(bash("git push -f")).stderr
    assert "한글/.env" in plugin.send(tool("Read", file_path="한글/.env")).stderr
    assert "own: 한글" in plugin.send(bash("own")).stderr
    assert plugin.request("ship") == "The action ship succeeded.\n배포"
    assert plugin.send(tool("Edit", "PostToolUse", file_path="a.ts")).specific["additionalContext"] == "확인 a.ts"
    assert plugin.send(typed("acme:한")).verdict == "pass"
    assert plugin.log[-1]["skill"] == "acme:한"
    shorten_deadline(plugin.root)
    assert "the guard slow timed out" in plugin.send(tool("Write", file_path="a", content="a" * 100)).stderr
