"""cmd.exe, Windows' own programs and its credential stores. Commands are only ever text here."""

import pytest
from disks import WindowsDisk
from judging import DEFAULT_PRESETS, Session, labelled

HOME = r"C:\Users\me"
ENVIRON = {
    "USERPROFILE": HOME,
    "HOMEDRIVE": "C:",
    "HOMEPATH": HOME[2:],
    "APPDATA": rf"{HOME}\AppData\Roaming",
    "LOCALAPPDATA": rf"{HOME}\AppData\Local",
    "TEMP": rf"{HOME}\AppData\Local\Temp",
}


@pytest.fixture
def session(tmp_path, monkeypatch):
    (tmp_path / "C/Users/me/app").mkdir(parents=True)
    WindowsDisk(tmp_path, monkeypatch, ENVIRON)
    guards = [*DEFAULT_PRESETS, {"preset": "system"}, {"preset": "secret-output"}]
    return Session(guards, project=rf"{HOME}\app", home="", **ENVIRON)


def test_each_command_has_its_verdict(session):
    results = [(command, owed, session.call("PowerShell", command=command)) for owed, command in labelled("windows")]
    assert [result for result in results if result[1] != result[2]] == []


@pytest.mark.parametrize(
    ("verdict", "command"),
    [
        ("block", r"cmd //c rd //s //q 'C:\Users\me\Documents'"),
        ("block", "cmd //c 'del /s /q ..\\*'"),
        ("block", "robocopy empty /c/Users/me/Documents //MIR"),
        ("block", 'cat "$APPDATA/GitHub CLI/hosts.yml"'),
        ("allow", "cmd //c rd //s //q /c/Users/me/app/build"),
        ("allow", "rmdir ../empty"),
    ],
)
def test_from_git_bash(session, verdict, command):
    assert session.bash(command) == verdict


@pytest.mark.parametrize(
    "code", ["for", "for (", "if", "set =", ">", '"', "^", "for /f %i in (')", "del /s", "(" * 500]
)
def test_a_broken_line_of_cmd_gets_a_verdict(session, code):
    assert session.event(tool_name="PowerShell", tool_input={"command": f"cmd /c @'\n{code}\n'@"}).commands
