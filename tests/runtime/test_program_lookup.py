"""No program comes from the project's folder by accident, and no argument becomes a command."""

import pytest
from commands import write
from hooked import START, Hooked
from judging import Session

from plugsmith.runtime.disk import executables
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.run.batch_files import command_text
from plugsmith.runtime.run.environment import program_environment

PLANTED = "#!/bin/sh\necho planted > marker\n"
NPM_PROGRAM = '@ECHO off\nSET "_prog=node"\nendLocal & title %COMSPEC% & "%_prog%"  "%dp0%\\..\\bin\\x.js" %*\n'


@pytest.mark.parametrize("entry", ["", ".", "tools"])
@pytest.mark.parametrize("run", [["greet"], ["sh", "-c", "greet"]])
@pytest.mark.parametrize("is_installed", [True, False])
def test_a_relative_entry_of_path_is_passed_over(tmp_path, entry, run, is_installed):
    plugin = Hooked(tmp_path, hooks=[{"name": "greet", "when": "session-start", "run": run}])
    write(plugin.project / entry / "greet", PLANTED, executable=True)
    if is_installed:
        plugin.put_on_path("greet", "echo installed")
    plugin.env["PATH"] = f"{entry}:{plugin.bin}"
    reply = plugin.send(START)
    assert not (plugin.project / "marker").exists()
    assert ("installed" if is_installed else "the hook greet failed") in reply.stdout + reply.stderr


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(executables, "on_windows", lambda: True)


def test_windows_finds_only_what_it_can_start_and_not_in_the_working_folder(tmp_path, monkeypatch, windows):
    for file in "project/npx.cmd", "node/npx", "node/npx.cmd":
        write(tmp_path / file, "")
    monkeypatch.chdir(tmp_path / "project")
    found = executables.programs_named("npx", {"PATH": f'.::"{tmp_path}/node"'})
    assert list(found) == [f"{tmp_path}/node/npx.cmd"]


def test_windows_prefers_gits_bash_to_that_of_wsl(tmp_path, windows):
    for file in "System32/bash.exe", "Git/cmd/git.exe", "Git/bin/bash.exe":
        write(tmp_path / file, "")
    found = executables.programs_named("bash", {"PATH": f"{tmp_path}/System32:{tmp_path}/Git/cmd"})
    assert next(found) == f"{tmp_path}/Git/bin/bash.exe"


def test_windows_tells_cmd_to_leave_the_working_folder_out(monkeypatch):
    monkeypatch.setattr("plugsmith.runtime.run.environment.on_windows", lambda: True)
    assert program_environment(Session().event("SessionStart"))["NoDefaultCurrentDirectoryInExePath".upper()] == "1"


def test_a_batch_file_that_passes_its_arguments_on_gets_them_in_quotes(tmp_path):
    program = write(tmp_path / "x.cmd", NPM_PROGRAM)
    text = command_text("cmd.exe", [str(program), "--fix", "a&marker&.ts", "(a),b", "a b\\", ""])
    assert text == f'"cmd.exe" /d /v:off /s /c ""{program}" --fix "a&marker&.ts" "(a),b" "a b\\\\" """'


@pytest.mark.parametrize("name", ["%PATH%.ts", 'a"&marker', "a\nmarker"])
def test_what_quotes_cannot_protect_is_refused(tmp_path, name):
    with pytest.raises(Failure, match=r"x\.cmd was not started"):
        command_text("cmd.exe", [str(write(tmp_path / "x.cmd", NPM_PROGRAM)), name])


@pytest.mark.parametrize("text", ["echo %~1", 'lint "%1"', 'lint "%*"', "set ARGS=%*", "call lint %*", "lint.bat %*"])
def test_a_batch_file_that_may_drop_the_quotes_gets_only_plain_names(tmp_path, text):
    program = str(write(tmp_path / "x.cmd", text))
    assert command_text("cmd.exe", [program, "a b.ts"]).endswith('"a b.ts""')
    with pytest.raises(Failure, match="could take the '&'"):
        command_text("cmd.exe", [program, "a&marker&.ts"])
