import json
import shutil
import subprocess
import sys

import pytest
from commands import run
from hooked import Hooked, bash, needs_pwsh

from plugsmith.runtime.run.log import LOG, MAX_BYTES, OLDER_LOG

WRITER = """
import os, sys
from plugsmith.runtime.run.log import record
from plugsmith.runtime.plugin import InstalledPlugin
plugin = InstalledPlugin("/acme", {"plugin": "acme", "secrets": ["token"]}, dict(os.environ))
for number in range(int(sys.argv[2])):
    record(plugin, "skill", skill=sys.argv[1], via=str(number))
"""


def write_at_once(folder, skills, count):
    env = {"CLAUDE_PLUGIN_DATA": str(folder), "CLAUDE_PLUGIN_OPTION_TOKEN": "tok-12345678"}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, skill, str(count)], env=env) for skill in skills]
    assert not any(writer.wait() for writer in writers)
    logs = [folder / name for name in (OLDER_LOG, LOG)]
    return [json.loads(line) for log in logs if log.exists() for line in log.read_text().splitlines()]


def test_concurrent_hooks_lose_no_line_across_a_rotation(tmp_path):
    lines = write_at_once(tmp_path, [letter * 190 for letter in "abcd"], 1200)
    assert (tmp_path / OLDER_LOG).exists()
    assert len(lines) == len({(line["skill"], line["via"]) for line in lines}) == 4800


def test_the_log_is_bounded_and_masked(tmp_path):
    lines = write_at_once(tmp_path, ["x" * 195 + "tok-12345678" + "y" * 1000], 9000)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2 * MAX_BYTES + 1000
    assert (lines[-1]["skill"], lines[-1]["via"]) == ("x" * 195 + "[secr", "8999")


@pytest.mark.parametrize(
    ("shell", "lost"),
    [
        *(("sh", lost) for lost in ("python3", "boot", "runtime", "rules.json")),
        pytest.param("powershell", "runtime", marks=needs_pwsh),
    ],
)
def test_a_runtime_that_cannot_start_leaves_a_failure_line(tmp_path, shell, lost):
    files = {".claude-plugin/plugin.json": '{"name": "acme"}'}
    plugin = Hooked(tmp_path, files, guards=[{"name": "no-ship", "command": "ship"}], shell=shell)
    (plugin.bin / "date").symlink_to(shutil.which("date"))
    if lost == "python3":
        (plugin.bin / lost).unlink()
    else:
        (plugin.runtime / lost).write_text("")
    assert plugin.send(bash("ls")).verdict == "block"
    assert [(line["event"], line["cause"]) for line in plugin.log] == [("failure", "runtime")]
    report = json.loads(run("log", "--data", plugin.data, "--since", "1h", "--json", cwd=plugin.root).out)
    assert report["failures"] == 1
