"""A run that is killed, starved of disk or raced leaves a whole plugin."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run, tree

from plugsmith.sync.apply import STAGE

ADD = ("add", "guard", "frozen", "--paths", "migrations/**")
FORCED_PUSH = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push --force"}}
WRITES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "open")


def killed_at(step, args, cwd):
    """Run the command in a child that dies, without any cleanup, at its nth change to the disk below `cwd`."""
    if (pid := os.fork()) == 0:
        steps = itertools.count()

        def watch(event, details):
            reads = event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR)
            if event in WRITES and not reads and str(cwd) in str(details[0]) and next(steps) == step:
                os._exit(9)

        sys.addaudithook(watch)
        try:
            run(*args, cwd=cwd)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9


def blocks_forced_push(root):
    command = json.loads((root / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT": str(root)}
    payload = json.dumps(FORCED_PUSH | {"cwd": str(root)})
    return subprocess.run(command, shell=True, env=env, input=payload, text=True, capture_output=True).returncode == 2


def without_stage(files):
    return {path: content for path, content in files.items() if STAGE not in path}


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize("again", [ADD, ("sync",)])
def test_killed_at_every_step_no_file_is_torn_no_guard_is_off_and_a_rerun_finishes(make_plugin, tmp_path, again):
    start = make_plugin({"guards": ["git"]})
    before = tree(start)
    run(*ADD, cwd=shutil.copytree(start, tmp_path / "whole"))
    after = tree(tmp_path / "whole")
    for step in itertools.count():
        root = shutil.copytree(start, tmp_path / f"killed{step}")
        if not killed_at(step, ADD, root):
            break
        found = without_stage(tree(root))
        assert all(content in (before.get(path), after.get(path)) for path, content in found.items())
        assert blocks_forced_push(root)
        done = run(*again, cwd=root, status=None)
        assert done.status == 0 or (found == after and "exists already" in done.text)
        assert tree(root) == after or (again == ("sync",) and tree(root) == found == before)
    assert step > 10


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize("step", [0, 3, 20, 36, 44])
def test_a_killed_plugin_new_is_finished_by_running_it_again(tmp_path, step):
    (tmp_path / "spec.yaml").write_text("name: acme\nskills: [{name: s, description: d}]")
    run("new", "whole", "--spec", "spec.yaml", cwd=tmp_path)
    assert killed_at(step, ("new", "--spec", "spec.yaml"), tmp_path)
    run("new", "--spec", "spec.yaml", cwd=tmp_path)
    assert tree(tmp_path / "acme") == tree(tmp_path / "whole")


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_ctrl_c_changes_nothing(make_plugin, tmp_path, monkeypatch, failure, status):
    root = make_plugin({"guards": ["git"]})
    before, write = tree(tmp_path), Path.write_bytes

    def fail_on_the_third(path, content):
        if path.match(f"{STAGE}/2"):
            raise failure
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_third)
    for args, cwd in ((ADD, root), (("new", "deep/down/acme", "--yes"), tmp_path)):
        done = run(*args, cwd=cwd, status=status)
        assert status == 130 or "No space left on device. Nothing was changed" in done.text
    assert tree(tmp_path) == before
    assert not (tmp_path / "deep").exists()


def test_a_read_only_folder_is_found_before_the_first_write(make_plugin, monkeypatch):
    root = make_plugin({"guards": ["git"]})
    before, access = tree(root), os.access
    # Permission bits mean nothing to root, so the answer of the system is replaced.
    monkeypatch.setattr(os, "access", lambda path, mode: path != root / "hooks" and access(path, mode))
    assert "hooks: is read-only" in run(*ADD, cwd=root, status=2).text
    assert tree(root) == before


def test_commands_at_once_lose_nothing(make_plugin):
    root = make_plugin({"guards": ["git"]})
    program = Path(sys.executable).with_name("plugin-add")
    names = ["one", "two", "three", "four"]
    running = [subprocess.Popen([program, "guard", name, "--command", name], cwd=root) for name in names]
    assert [process.wait() for process in running] == [0] * len(names)
    compiled = json.loads((root / "hooks/plugsmith/rules.json").read_text())
    assert {guard["name"] for guard in compiled["guards"]} == {"git", *names}
    run("sync", "--check", cwd=root)
