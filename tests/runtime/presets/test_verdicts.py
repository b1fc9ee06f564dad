"""The labelled commands, under the default presets."""

import shutil
import subprocess
from pathlib import Path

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


ON_OLD_PYTHON = """
import sys
sys.path[:0] = sys.argv[1:]
from judging import Session, labelled
for name in "commands", "git", "shell", "delete", "secret-files", "powershell":
    for owed, command in labelled(name):
        assert Session().call("PowerShell" if name == "powershell" else "Bash", command=command) == owed, command
"""


def test_the_oldest_python_gives_the_same_verdicts():
    python, root = shutil.which("python3.9"), Path(__file__).parents[3]
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip("python3.9 is not on PATH; .ci/run installs it")
    argv = [python, "-I", "-B", "-c", ON_OLD_PYTHON, root / "src", root / "tests"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
