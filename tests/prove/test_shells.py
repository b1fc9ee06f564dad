"""Scenarios on a host whose only shell is PowerShell. tests/windows has them on the Windows build."""

import pytest
from hooked import Hooked, tool

from plugsmith.prove.model import Call
from plugsmith.prove.runner import Host
from plugsmith.prove.shells import for_shell, powershell_words
from plugsmith.runtime.run.requests import read_request


def in_powershell(command):
    call = for_shell("PowerShell", Call("Bash", {"command": command}))
    assert call.tool == "PowerShell"
    return call.input["command"]


@pytest.mark.parametrize("command", ["git push --force", 'echo "a b" && zap > x\n# 한글', r'cat "C:\a b\.env"'])
def test_a_command_that_both_shells_read_stays_as_it_is(command):
    assert in_powershell(command) == command


@pytest.mark.parametrize(
    "command", ["A=1 zap", "echo `zap`", "sh <<'E'\nzap\nE", "if true; then zap; fi", "(zap 'it\u2019s')", "p=zap; $p"]
)
def test_a_command_in_the_syntax_of_sh_keeps_its_verdict(tmp_path, command):
    plugin = Hooked(tmp_path, guards=[{"name": "no-zap", "command": "zap"}])
    assert in_powershell(command).startswith("bash -c ")
    assert plugin.send(tool("PowerShell", command=in_powershell(command))).verdict == "block"


def test_an_actions_arguments_stay_text():
    words = ["it's", "$5 `x`", "", "a;b"]
    assert read_request(f"& stub ship {powershell_words(words)}", powershell=True).arguments == words


def test_the_host_is_told_where_git_bash_is(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", r"D:\Git\bin\bash.exe")
    assert Host(tmp_path / "claude", tmp_path).env["CLAUDE_CODE_GIT_BASH_PATH"] == r"D:\Git\bin\bash.exe"
