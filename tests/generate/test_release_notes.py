"""The advice to raise the version comes only when somebody can have the present one."""

import json

import pytest
from commands import commit, run, write_tree

ADVICE = "installed get this only when the version rises"


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.delenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", raising=False)
    return tmp_path / "config"


@pytest.fixture
def root(make_plugin, config):
    return make_plugin({})


def add_skill(root, name):
    return run("add", "skill", name, "--description", "Does it.", cwd=root).text


def test_no_command_speaks_of_users_of_a_new_plugin(root):
    assert ADVICE not in add_skill(root, "one")
    assert ADVICE not in run("remove", "skill", "one", cwd=root).text
    (root / "plugin.yaml").write_text("guards: [git]\n")
    assert ADVICE not in run("sync", cwd=root).text


def test_a_committed_version_counts_until_it_is_raised(root):
    commit(root)
    assert f"Those who have 0.1.0 {ADVICE}" in add_skill(root, "one")
    run("sync", "--bump", cwd=root)
    assert ADVICE not in add_skill(root, "two")


def test_a_new_plugin_in_an_old_repository_is_still_new(tmp_path, config):
    run("new", "acme", "--kind", "marketplace", "--yes", cwd=tmp_path)
    commit(tmp_path / "acme")
    run("new", "plugins/notes", "--yes", "--recipe", "skills", cwd=tmp_path / "acme")
    assert ADVICE not in add_skill(tmp_path / "acme/plugins/notes", "one")


@pytest.mark.parametrize(
    ("key", "version", "advised"),
    [("acme@a", "0.1.0", True), ("acme@a", "0.0.9", False), ("other@acme", "0.1.0", False)],
)
def test_a_version_that_is_installed_here_counts(root, config, key, version, advised):
    record = {"plugins": {key: [{"installPath": "/cache/copy", "version": version}]}}
    write_tree(config, {"plugins/installed_plugins.json": json.dumps(record)})
    assert (ADVICE in add_skill(root, "one")) == advised
