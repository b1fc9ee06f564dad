"""The labelled commands, under the default presets."""

import pytest
from judging import Session, labelled

# Whether the project or the home folder lies in the temporary folder must not change a verdict.
LAYOUTS = {
    "at home": {"project": "/home/dev/work/app", "home": "/home/dev"},
    "deep in tmp": {"project": "/tmp/run-1/a/app", "home": "/tmp/run-1/home"},
    "right in tmp": {"project": "/tmp/my app [1]", "home": "/tmp/home-1"},
    "in TMPDIR": {"project": "/tmp/run-1/app", "home": "/tmp/run-1/home", "TMPDIR": "/tmp/run-1"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["commands", "git", "shell", "delete", "secret-files", "powershell"])
def test_each_command_has_its_verdict(name, layout):
    session = Session(**LAYOUTS[layout])
    tool = "PowerShell" if name == "powershell" else "Bash"
    results = [(command, owed, session.call(tool, command=command)) for owed, command in labelled(name)]
    assert [result for result in results if result[1] != result[2]] == []
