"""A fault of ours is never taken for a finding."""

import os
import subprocess
import sys
from pathlib import Path

from commands import run, tree
from samples import hook, write_plugin


def crash(*_, **__):
    raise RuntimeError("a bug")


def test_a_crash_has_its_own_status_and_a_log(make_plugin, own_cache, monkeypatch):
    root = make_plugin({})
    monkeypatch.setattr("plugsmith.cli.checking.check_all", crash)
    done = run("check", cwd=root, status=3)
    assert "Traceback" not in done.text
    assert str(own_cache / "crash.log") in done.text
    assert "RuntimeError: a bug" in (own_cache / "crash.log").read_text()


def test_a_guard_for_which_the_judge_raises_is_not_written(make_plugin, own_cache, monkeypatch):
    def raises(*_):
        raise ValueError("a bug")

    root = make_plugin({})
    before = tree(root)
    monkeypatch.setattr("plugsmith.runtime.judge.subjects.command.check", raises)
    run("add", "guard", "g", "--command", "zap", cwd=root, status=3)
    assert tree(root) == before


def test_the_rules_are_the_same_without_docstrings(tmp_path):
    root = write_plugin(tmp_path, hook(matcher="bash"))

    def outputs(**env):
        program = Path(sys.executable).with_name("plugin-check")
        commands = [[program, "--rules"], [program, root]]
        done = [subprocess.run(each, env=os.environ | env, capture_output=True, text=True) for each in commands]
        return [(each.returncode, each.stdout) for each in done]

    optimized = outputs(PYTHONOPTIMIZE="2", PYTHONDONTWRITEBYTECODE="1")
    assert optimized == outputs()
    assert optimized[1][0] == 1
