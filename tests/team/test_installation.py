"""Which git source a workflow gets, by the way in which plugsmith was installed."""

import shutil

import pytest
from commands import commit, git, write_tree

from plugsmith.team import installation
from plugsmith.team.source import https_url

URL = "https://example.com/tools/plugsmith.git"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A clone whose commit is pushed, and from which the running copy was installed."""
    root = tmp_path / "my clone"
    commit(root, {"src/plugsmith/a.py": "one"})
    git(root, "remote", "add", "origin", URL.replace("//", "//me:canary@"))
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    installed = shutil.copytree(root / "src/plugsmith", tmp_path / "installed")
    monkeypatch.setattr(installation, "_FOLDERS", {"src/plugsmith": installed})
    return root


def source_of(clone, **fields):
    return installation.source_of({"url": clone.as_uri(), **fields})


def test_a_copy_from_a_clone_is_found_at_its_origin(clone):
    assert source_of(clone) == f"git+{URL}@{git(clone, 'rev-parse', 'HEAD')}"


def test_a_commit_from_a_local_repository_is_found_at_its_origin(clone):
    pushed = git(clone, "rev-parse", "HEAD")
    commit(clone, {"src/plugsmith/a.py": "later"})
    assert source_of(clone, vcs_info={"vcs": "git", "commit_id": pushed}) == f"git+{URL}@{pushed}"


def test_a_commit_that_is_not_pushed_is_no_source(clone):
    commit(clone, {"README.md": "new"})
    assert source_of(clone) is None


def test_an_edited_clone_is_no_source(clone, tmp_path):
    write_tree(tmp_path, {"my clone/src/plugsmith/a.py": "edited", "installed/a.py": "edited"})
    assert source_of(clone) is None


def test_a_clone_that_has_moved_on_is_no_source(clone):
    commit(clone, {"src/plugsmith/a.py": "later"})
    git(clone, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert source_of(clone) is None


def test_without_git_a_clone_is_no_source_and_no_error(clone, monkeypatch):
    monkeypatch.setenv("PATH", str(clone))
    assert source_of(clone) is None


def test_a_wheel_is_no_source(clone):
    assert source_of(clone / "dist/plugsmith.whl") is None


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("git@example.com:tools/plugsmith.git", URL),
        ("ssh://git@example.com:2222/tools/plugsmith.git", URL),
        ("work:tools/plugsmith.git", None),
        ("file:///srv/plugsmith", None),
        ("/srv/plugsmith", None),
        ("", None),
    ],
)
def test_a_remote_is_given_as_ci_can_reach_it(remote, url):
    assert https_url(remote) == url
