"""Branches are found in a repository that keeps its refs in a reftable, whose HEAD file holds a dummy name."""

import subprocess

import pytest
from commands import git
from judging import Session

from plugsmith.runtime.disk.repository import current_branch, default_branches, has_branch


@pytest.fixture
def project(tmp_path):
    try:
        git(tmp_path, "init", "--ref-format=reftable", "--initial-branch=main")
    except subprocess.CalledProcessError:
        pytest.skip("reftables need git 2.45")
    git(tmp_path, "commit", "--allow-empty", "-m", "a")
    return str(tmp_path)


def test_a_protected_branch_is_protected(project):
    session = Session([{"preset": "protected-branch"}], project=project)
    assert session.bash("git commit -m x") == "block"
    git(project, "switch", "-c", "topic")
    assert session.bash("git commit -m x") == "allow"


def test_a_detached_head_is_on_no_branch(project):
    git(project, "switch", "--detach")
    assert current_branch(project) == ""


def test_local_and_remote_branches_are_found(project):
    git(project, "update-ref", "refs/remotes/origin/release/1", "HEAD")
    git(project, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/1")
    assert default_branches(project) == ["release/1"]
    assert [has_branch(project, name) for name in ("main", "release/1", "release")] == [True, True, False]
