"""The first program of a WorktreeCreate hook, in each language."""

import shutil
import subprocess
import sys

import pytest
from commands import git


@pytest.mark.parametrize(("ending", "interpreter"), [("py", sys.executable), ("sh", "sh"), ("js", "node")])
def test_a_name_can_be_used_again_and_keeps_its_commits(make_plugin, tmp_path, ending, interpreter):
    if not shutil.which(interpreter):
        pytest.skip(f"{interpreter} is not on PATH")
    script = f"scripts/tree.{ending}"
    plugin = make_plugin({"hooks": [{"name": "tree", "event": "WorktreeCreate", "run": script}]})
    project = tmp_path.resolve() / "my project"
    git(tmp_path, "init", "--quiet", project)
    git(project, "commit", "--allow-empty", "-m", "Start")

    def create():
        command = [interpreter, plugin / script]
        return subprocess.check_output(command, input='{"name": "fix"}', cwd=project, text=True).strip()

    tree = create()
    assert tree == str(project / ".claude/worktrees/fix")
    git(tree, "commit", "--allow-empty", "-m", "Work")
    git(project, "worktree", "remove", tree)
    assert create() == tree
    assert git(tree, "log", "-1", "--format=%s") == "Work"
