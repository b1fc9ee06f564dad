"""Fetching a template gives all of its files as they were committed, or an error that says what is missing."""

import os
import shutil
import socket

import pytest
from commands import commit, git, run, write_tree

from plugsmith.errors import UserError
from plugsmith.team.fetch import fetch
from plugsmith.team.source import TemplateSource, submodule_location
from plugsmith.team.trees import _submodule_files

POLICY = "require:\n  guards:\n    - preset: git\n"
BEHIND = "is behind its team template"


@pytest.fixture
def team(tmp_path):
    commit(tmp_path / "team", {"policy.yaml": POLICY})
    return tmp_path / "team"


def contents(source):
    return {name: file.content.decode() for name, file in fetch(source)[1].items() if name != "policy.yaml"}


def add_submodule(parent, url, path):
    git(parent, "-c", "protocol.file.allow=always", "submodule", "add", url, path)
    commit(parent)


def test_export_attributes_neither_drop_nor_rewrite_a_file(team):
    files = {"files/tests/a.yaml": "a", "files/규칙.md": "b", "files/stamp": "$Format:%H$"}
    attributes = "tests export-ignore\n*.md export-ignore\npolicy.yaml export-ignore\nstamp export-subst\n"
    commit(team, files | {".gitattributes": attributes})
    assert contents(TemplateSource(team.as_uri())) == files


def test_submodules_come_at_their_recorded_commits_even_when_nested(team, tmp_path):
    commit(tmp_path / "inner", {"deep.md": "deep"})
    commit(tmp_path / "shared", {"rule.md": "recorded"})
    add_submodule(tmp_path / "shared", "../inner", "inner")
    add_submodule(team, "../shared", "files/my rules")
    commit(tmp_path / "shared", {"rule.md": "later"})
    for location in (team.as_uri(), str(team)):
        found = contents(TemplateSource(location))
        assert (found["files/my rules/rule.md"], found["files/my rules/inner/deep.md"]) == ("recorded", "deep")


def test_a_submodule_that_cannot_be_had_is_an_error_and_one_outside_files_is_not_needed(team, tmp_path):
    commit(tmp_path / "shared", {"rule.md": "text"})
    add_submodule(team, "../shared", "vendor")
    add_submodule(team, "../shared", "files/rules")
    git(tmp_path, "clone", "team", "clone")
    shutil.rmtree(tmp_path / "shared")
    done = run("new", "acme", "--yes", "--template", team.as_uri(), cwd=tmp_path, status=2)
    assert "submodule files/rules" in done.text and not (tmp_path / "acme").exists()
    assert contents(TemplateSource(str(team))) == {"files/rules/rule.md": "text"}
    assert contents(TemplateSource(str(team), is_working_tree=True)) == {"files/rules/rule.md": "text"}
    with pytest.raises(UserError, match="files/rules is not checked out"):
        fetch(TemplateSource(str(tmp_path / "clone"), is_working_tree=True))


def test_a_remote_template_cannot_name_a_local_submodule(team):
    with pytest.raises(UserError, match="is a local folder"):
        _submodule_files("https://example.invalid/team.git", "files/x", str(team), "HEAD", unattended=True)


@pytest.mark.parametrize(
    ("parent", "location"),
    [
        ("https://example.com/acme/team.git", "https://example.com/acme/shared.git"),
        ("git@example.com:acme/team.git", "git@example.com:acme/shared.git"),
        ("file:///srv/team/", "file:///srv/shared.git"),
    ],
)
def test_a_relative_submodule_lies_beside_its_parent(parent, location):
    assert submodule_location(parent, "../shared.git") == location


def test_an_lfs_pointer_is_not_taken_for_its_file(team, tmp_path):
    commit(team, {"files/logo.png": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"})
    assert "files/logo.png is kept in Git LFS" in run("new", "a", "-y", "--template", team, cwd=tmp_path, status=2).text


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_owners_repository_is_no_plain_folder(team, tmp_path):
    write_tree(team, {"files/uncommitted": "draft"})
    os.chown(team, 12345, 12345)
    done = run("new", "acme", "--yes", "--template", team, cwd=tmp_path, status=2, env={"SUDO_UID": "0"})
    assert "safe.directory" in done.text and not (tmp_path / "acme").exists()


def test_a_damaged_repository_is_no_plain_folder(team, tmp_path):
    (team / ".git/HEAD").write_text("damaged")
    assert "git will not open" in run("new", "acme", "--yes", "--template", team, cwd=tmp_path, status=2).text


@pytest.mark.parametrize("form", ["url", "folder", "branch", "plain folder"])
def test_sync_says_when_the_template_has_moved_on_and_still_passes(team, tmp_path, form):
    if form == "plain folder":
        shutil.rmtree(team / ".git")
    change = write_tree if form == "plain folder" else commit
    source = {"url": team.as_uri(), "branch": f"{team}@main"}.get(form, team)
    run("new", "acme", "--yes", "--template", source, cwd=tmp_path)
    change(team, {"README.md": "Only for its maintainers.\n"})
    assert BEHIND not in run("sync", cwd=tmp_path / "acme").text
    change(team, {"policy.yaml": POLICY + "    - preset: delete\n"})
    for args in ([], ["--check"]):
        said = run("sync", *args, cwd=tmp_path / "acme").text
        assert BEHIND in said and "plugin-sync --upgrade" in said and "Up to date" not in said
    assert BEHIND not in run("sync", "--upgrade", cwd=tmp_path / "acme").text
    assert BEHIND not in run("sync", cwd=tmp_path / "acme").text


def test_a_plugin_held_to_a_tag_is_not_behind(team, tmp_path):
    git(team, "tag", "--annotate", "--message=One", "v1")
    run("new", "acme", "--yes", "--template", f"{team.as_uri()}@v1", cwd=tmp_path)
    commit(team, {"policy.yaml": POLICY + "    - preset: delete\n"})
    assert BEHIND not in run("sync", cwd=tmp_path / "acme").text


def test_a_server_that_never_answers_does_not_hold_up_a_sync(team, tmp_path, monkeypatch):
    monkeypatch.setattr("plugsmith.git.UNATTENDED_SECONDS", 0.5)
    run("new", "acme", "--yes", "--template", team.as_uri(), cwd=tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rewrite = f"url.git://127.0.0.1:{silent.getsockname()[1]}/team.insteadOf"
        env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": rewrite, "GIT_CONFIG_VALUE_0": team.as_uri()}
        assert "Up to date" in run("sync", "--check", cwd=tmp_path / "acme", env=env).text
