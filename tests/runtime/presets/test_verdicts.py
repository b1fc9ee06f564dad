"""The labelled commands, under the default presets."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from judging import Session, labelled

FILES = ["commands", "git", "shell", "delete", "secret-files", "powershell"]
# Whether the project or the home folder lies in the temporary folder must not change a verdict.
LAYOUTS = {
    "at home": {"project": "/home/dev/work/app", "home": "/home/dev"},
    "deep in tmp": {"project": "/tmp/run-1/a/app", "home": "/tmp/run-1/home"},
    "right in tmp": {"project": "/tmp/my app [1]", "home": "/tmp/home-1"},
    "in TMPDIR": {"project": "/tmp/run-1/app", "home": "/tmp/run-1/home", "TMPDIR": "/tmp/run-1"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", FILES)
def test_each_command_has_its_verdict(name, layout):
    session = Session(**LAYOUTS[layout])
    tool = "PowerShell" if name == "powershell" else "Bash"
    results = [(command, owed, session.call(tool, command=command)) for owed, command in labelled(name)]
    assert [result for result in results if result[1] != result[2]] == []


ON_OLD_PYTHON = """
import json, sys
sys.path[:0] = sys.argv[1:]
from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.decide import decide, outcome
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.plugin import InstalledPlugin
rules, environ, cases = json.load(sys.stdin)
for tool, owed, command in cases:
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": command}}
    event = Event(read_input(payload), InstalledPlugin("", rules, environ))
    assert outcome(event, decide(event)) == owed, command
"""


def test_the_oldest_python_gives_the_same_verdicts():
    python, root = shutil.which("python3.9"), Path(__file__).parents[3]
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip("python3.9 is not on PATH; .ci/run installs it")
    argv = [python, "-I", "-B", "-c", ON_OLD_PYTHON, root / "src"]
    cases = [("PowerShell" if name == "powershell" else "Bash", *case) for name in FILES for case in labelled(name)]
    plugin = Session().plugin
    done = subprocess.run(argv, input=json.dumps([plugin.rules, plugin.environ, cases]), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
