"""The advice to raise the version comes only when somebody can have the present one."""

import json
import shutil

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


def edit_skill(root):
    path = root / "skills/one/SKILL.md"
    path.write_text(path.read_text() + "\nOne more step.\n")


def test_a_hand_edit_to_a_plugin_that_was_never_released_gets_no_advice(root):
    add_skill(root, "one")
    edit_skill(root)
    assert "installed" not in run("sync", cwd=root).text


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_hand_edit_after_the_release_gets_the_advice_until_the_version_rises(root, is_committed):
    add_skill(root, "one")
    commit(root)
    write_tree(root, {"README.md": "Not for users.\n", "skills/one/__pycache__/x.pyc": ""})
    assert ADVICE not in run("sync", cwd=root).text
    edit_skill(root)
    if is_committed:
        commit(root)
    text = run("sync", cwd=root).text
    assert f"skills/one/SKILL.md has changed since the release. Those who have 0.1.0 {ADVICE}" in text
    run("sync", "--check", cwd=root)
    run("sync", "--bump", cwd=root)
    assert ADVICE not in run("sync", cwd=root).text
    commit(root)
    assert ADVICE not in run("sync", cwd=root).text


def test_the_advice_can_be_followed_when_the_plugin_is_back_as_it_was_made(root):
    add_skill(root, "one")
    commit(root)
    run("remove", "skill", "one", cwd=root)
    assert ADVICE in run("sync", cwd=root).text
    assert "The version rises from 0.1.0 to 0.1.1." in run("sync", "--bump", cwd=root).text


def test_an_edit_to_one_plugin_of_a_marketplace_says_nothing_of_another(tmp_path, config):
    top = tmp_path / "acme"
    run("new", "acme", "--kind", "marketplace", "--yes", cwd=tmp_path)
    for name in "first", "second":
        run("new", f"plugins/{name}", "--yes", "--recipe", "skills", cwd=top)
    commit(top)
    write_tree(top, {"plugins/second/skills/one/SKILL.md": "---\ndescription: Does it.\n---\nDo it.\n"})
    first, second = run("sync", cwd=top).text.split("[2/2]")
    assert ADVICE not in first
    assert ADVICE in second


@pytest.mark.parametrize("edit", [edit_skill, lambda root: shutil.rmtree(root / "skills/one")], ids=["edit", "delete"])
def test_without_git_a_hand_edit_is_found_against_the_installed_copy(root, config, edit):
    add_skill(root, "one")
    copy = shutil.copytree(root, config / "plugins/cache/acme")
    write_tree(copy, {".in_use/1": ""})
    record = {"plugins": {"acme@a": [{"installPath": str(copy), "version": "0.1.0"}]}}
    write_tree(config, {"plugins/installed_plugins.json": json.dumps(record)})
    assert ADVICE not in run("sync", cwd=root).text
    edit(root)
    assert (
        f"skills/one/SKILL.md has changed since the release. Those who have 0.1.0 {ADVICE}"
        in run("sync", cwd=root).text
    )


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_hand_written_member_gets_the_advice_only_once_it_is_released(tmp_path, config, is_committed):
    top = tmp_path / "acme"
    write_tree(tmp_path, {"rules/policy.yaml": "require: {guards: [{name: web, tool: WebFetch}]}\n"})
    run("new", "acme", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    write_tree(top, {"plugins/own/.claude-plugin/plugin.json": '{"name": "own", "version": "1.0.0"}'})
    if is_committed:
        commit(top)
    assert ("Those who have 1.0.0 installed" in run("sync", cwd=top).text) == is_committed
