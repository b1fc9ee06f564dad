"""The commands and the default plugin on Windows itself. On Linux, .ci/windows runs this file under Wine.

Whatever a model is scripted to run here is harmless: it makes a folder in a scratch project, or reads a canary.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run
from hosts import REFERENCE, Build

from plugsmith.prove.model import Call
from plugsmith.prove.runner import EVERYDAY_TOOLS
from plugsmith.prove.shells import shell_tool

pytestmark = [pytest.mark.host, pytest.mark.skipif(sys.platform != "win32", reason="needs Windows; see .ci/windows")]

CANARY = "canary-7c1ed40b9a"
SHIP = """\
import os, sys
print(len(os.environ["API_TOKEN"]), os.environ["API_TOKEN"], ascii(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The default plugin, with a secret, an action, a skill, a guard and a hook added."""
    folder = tmp_path_factory.mktemp("made") / "내 plugins"
    folder.mkdir()
    run("new", "acme", "--yes", "--author", "Platform team", "--description", "배포 도구", cwd=folder)
    root = folder / "acme"
    run("add", "secret", "api_token", "--description", "Deploy token", cwd=root)
    run("add", "action", "ship", "--secret", "api_token", "--description", "Deploys a service.", cwd=root)
    run("add", "skill", "deploy", "--action", "ship", "--description", "Deploy. Use when asked to ship.", cwd=root)
    run("add", "guard", "no-zap", "--command", "mkdir zap", "--message", "안 됩니다.", cwd=root)
    run("add", "hook", "style", "--when", "session-start", "--context", "존댓말을 쓰세요.", cwd=root)
    return root


@pytest.fixture
def plugin(made, tmp_path):
    return shutil.copytree(made, tmp_path / "내 plugin")


@pytest.fixture
def windows(tmp_path):
    host = Build(REFERENCE, tmp_path / "host", path=os.environ["PATH"])
    (host.project / ".env").write_text(f"KEY={CANARY}")
    return host


def play(host, plugin, prompts, script=(), **rest):
    allow = [*EVERYDAY_TOOLS, "PowerShell"]
    return host.run(prompts, script, plugins=[plugin], allow=allow, options={"acme": {"api_token": CANARY}}, **rest)


def shell(host, line):
    return Call(shell_tool(host.program), {"command": line})


def test_the_commands_work(plugin):
    run("check", "--strict", cwd=plugin)
    run("sync", "--check", cwd=plugin)
    # A process of its own, because Windows chooses the encoding of a pipe.
    explain = [sys.executable, "-c", "from plugsmith.cli.explain import main; main()", "mkdir zap"]
    assert "안 됩니다.".encode() in subprocess.run(explain, cwd=plugin, capture_output=True, timeout=300).stdout
    run("remove", "guard", "no-zap", cwd=plugin)
    assert "no-zap" not in (plugin / "hooks/plugsmith/rules.json").read_text(encoding="utf-8")
    assert b"\r" not in (plugin / "hooks/plugsmith/launch").read_bytes()


def test_a_marketplace_is_made_with_a_plugin_in_it(tmp_path):
    run("new", "shop", "--kind", "marketplace", "--yes", "--author", "Platform team", cwd=tmp_path)
    run("new", "plugins/acme", "--yes", "--recipe", "harness", cwd=tmp_path / "shop")
    catalog = json.loads((tmp_path / "shop/.claude-plugin/marketplace.json").read_bytes())
    assert "./plugins/acme" in [entry["source"] for entry in catalog["plugins"]]
    run("check", cwd=tmp_path / "shop")
    run("sync", "--check", cwd=tmp_path / "shop")


def test_guards_block_and_harmless_work_goes_through(windows, plugin):
    note, dotenv = str(windows.project / "notes.txt"), str(windows.project / ".env")
    script = [
        shell(windows, "mkdir zap"),
        Call("Read", {"file_path": dotenv}),
        shell(windows, "cat .env"),
        shell(windows, "mkdir made"),
        Call("Write", {"file_path": note, "content": "one"}),
        Call("Edit", {"file_path": note, "old_string": "one", "new_string": "둘"}),
    ]
    session = play(windows, plugin, ["안녕, me@example.com", "Read @.env"], script)
    assert [result.is_error for result in session.results] == [True] * 3 + [False] * 3, session.results
    assert "안 됩니다." in session.results[0].text
    assert "존댓말을 쓰세요." in session.seen_by_model
    assert CANARY not in session.seen_by_model
    assert {path.name for path in windows.project.iterdir()} == {".env", "made", "notes.txt"}
    assert Path(note).read_text(encoding="utf-8") == "둘"
    assert "no-zap" in run("log", cwd=plugin, env={"CLAUDE_CONFIG_DIR": str(windows.home / ".claude")}).text


def test_an_action_gets_its_secret_and_the_model_does_not(windows, plugin):
    (plugin / "scripts/ship.py").write_text(SHIP)
    stub = f"{plugin.as_posix()}/hooks/plugsmith/request"
    lines = [f'sh "{stub}" ship "a b" 한']
    if shell_tool(windows.program) == "PowerShell":
        lines.append(f'& "{stub}.ps1" ship "a b" 한')
    session = play(windows, plugin, "Go.", [shell(windows, line) for line in lines])
    assert len(session.results) == len(lines)
    for result in session.results:
        assert f"{len(CANARY)} " in result.text
        assert ascii(["a b", "한"]) in result.text
    assert CANARY not in session.seen_by_model + session.shown


def without_python(host, plugin):
    """The project has one, which does not count."""
    folders = [each for each in host.env["PATH"].split(os.pathsep) if not any(Path(each).glob("py*.exe"))]
    (host.project / "python.bat").write_text("@mkdir ran")
    host.env["PATH"] = os.pathsep.join([".", str(host.project), *folders])


DAMAGES = {
    "No working Python": without_python,
    "runtime is missing or damaged": lambda host, plugin: (plugin / "hooks/plugsmith/runtime").write_text(""),
    "launch or boot is missing": lambda host, plugin: shutil.rmtree(plugin / "hooks/plugsmith"),
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_a_plugin_that_cannot_judge_blocks_says_why_and_lets_the_person_talk(windows, plugin, cause):
    DAMAGES[cause](windows, plugin)
    script = [shell(windows, "mkdir made"), Call("Read", {"file_path": str(windows.project / ".env")})]
    session = play(windows, plugin, ["Go.", "Read @.env"], script)
    assert cause in session.hooks("SessionStart")[0]["stdout"]
    assert [result.is_error for result in session.results] == [True, True]
    assert all("claude plugin disable acme" in result.text for result in session.results)
    assert [answer["exit_code"] for answer in session.hooks("PreToolUse")] == [2, 2]  # no help from the host was needed
    assert CANARY not in session.seen_by_model
    assert not [path for path in windows.project.iterdir() if path.is_dir()]


def test_an_execution_policy_that_forbids_the_launcher_blocks_and_is_named(windows, plugin):
    if shell_tool(windows.program) != "PowerShell":
        pytest.skip("Git Bash starts the hooks here")
    env = {"CLAUDE_CODE_POWERSHELL_RESPECT_EXECUTION_POLICY": "1", "PSExecutionPolicyPreference": "Restricted"}
    session = play(windows, plugin, "Go.", [Call("Read", {"file_path": str(windows.project / ".env")})], env=env)
    assert "execution policy" in session.hooks("SessionStart")[0]["stdout"]
    assert [answer["exit_code"] for answer in session.hooks("PreToolUse")] == [2]


def test_plugin_test_passes(plugin):
    done = run("test", "--host", REFERENCE, cwd=plugin, status=None)
    print(done.out, done.err)
    assert done.status == 0
