"""After a merge, or without the lock, a plain plugin-sync is all that it takes."""

import json
import shutil
import subprocess

import pytest
import yaml
from commands import commit, git, run, tree, write_tree

from plugsmith import __version__
from plugsmith.compile import runtime_files

START = {"guards": ["git"], "skills": [{"name": "deploy", "description": "Deploy."}]}
OURS = [["guard", "frozen", "--paths", "db/**", "--access", "any"], ["option", "region", "--description", "Where"]]
THEIRS = [["guard", "freeze", "--skill", "deploy"], ["secret", "token", "--description", "A token"]]


def diverge(root, repository, ours, theirs):
    """Commit two branches. Returns the wiring that has the parts of both."""
    commit(repository)
    wirings = []
    for branch, work in ("topic", theirs), ("main", ours):
        git(repository, "checkout", "-q", "-B", branch, "main")
        work()
        commit(repository)
        wirings.append(yaml.safe_load((root / "plugin.yaml").read_text()))
    first, second = wirings
    lists = [key for key in first | second if isinstance((first | second)[key], list)]
    return first | {
        key: first.get(key, []) + [x for x in second.get(key, []) if x not in first.get(key, [])] for key in lists
    }


def adding(root, parts):
    return lambda: [run("add", *part, cwd=root) for part in parts]


def try_git(repository, *args):
    subprocess.run(["git", "-C", repository, *args], capture_output=True)


def version_of(root):
    return json.loads((root / ".claude-plugin/plugin.json").read_text())["version"]


def assert_settled(root, repository):
    run("sync", "--check", cwd=root)
    run("check", "--strict", cwd=root)
    assert not [path for path, content in tree(repository).items() if ".bak" in path or b"\n=======\n" in content]


WAYS = {
    "merge": [["merge", "topic"]],
    "diff3": [["-c", "merge.conflictStyle=diff3", "merge", "topic"]],
    "rebase": [["rebase", "topic"]],
    "squash": [["merge", "--squash", "topic"]],
    "our hunks": [["merge", "-X", "ours", "topic"]],
    "their lock": [["merge", "topic"], ["checkout", "--theirs", "--", "*plugin.lock"]],
    "our files": [["merge", "topic"], ["checkout", "--ours", "--", "*.json", "*plugin.lock"]],
    "no lock": [["merge", "topic"], ["rm", "-f", "--", "*plugin.lock"]],
    "committed": [["merge", "topic"], ["commit", "-am", "Merge"]],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("in_marketplace", [False, True])
def test_two_branches_that_each_added_parts(make_plugin, tmp_path, way, in_marketplace):
    if in_marketplace:
        run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    root = make_plugin(START, "market/plugins/acme" if in_marketplace else "acme")
    repository = tmp_path / "market" if in_marketplace else root
    both = diverge(root, repository, adding(root, OURS), adding(root, THEIRS))
    for args in WAYS[way]:
        try_git(repository, *args)
    (root / "plugin.yaml").write_text(yaml.safe_dump(both))
    run("sync", cwd=root)
    assert_settled(root, repository)
    guards = json.loads((root / "hooks/plugsmith/rules.json").read_text())["guards"]
    assert {guard["name"] for guard in guards} == {"git", "frozen", "freeze", "credential-store"}
    assert json.loads((root / ".claude-plugin/plugin.json").read_text())["userConfig"].keys() == {"region", "token"}
    assert version_of(root) == "0.1.0"


def test_a_conflict_in_the_users_own_entries_is_left_to_them(make_plugin):
    root = make_plugin(START)
    manifest = root / ".claude-plugin/plugin.json"

    def describe(text):
        return lambda: manifest.write_text(manifest.read_text().replace("Guards and skills", text))

    diverge(root, root, describe("Ours"), describe("Theirs"))
    try_git(root, "merge", "topic")
    before = tree(root)
    assert "plugin.json: has a merge conflict" in run("sync", cwd=root, status=1).text
    assert tree(root) == before


def test_an_edit_during_a_merge_is_still_a_conflict(make_plugin):
    root = make_plugin(START)
    both = diverge(root, root, adding(root, OURS), adding(root, THEIRS))
    try_git(root, "merge", "topic")
    write_tree(root, {"plugin.yaml": yaml.safe_dump(both), "hooks/plugsmith/launch": "# mine\n"})
    assert "conflict hooks/plugsmith/launch" in run("sync", cwd=root, status=1).text


@pytest.mark.parametrize("way", ["merge", "rebase", "squash", "our hunks", "their lock"])
def test_two_branches_that_each_bump_cannot_pass_as_one_version(make_plugin, way):
    root = make_plugin(START)

    def release(name):
        return lambda: (write_tree(root, {f"skills/deploy/{name}.md": name}), run("sync", "--bump", cwd=root))

    diverge(root, root, release("ours"), release("theirs"))
    for args in WAYS[way]:
        try_git(root, *args)
    assert "under one version" in run("sync", "--check", cwd=root, status=1).text
    run("sync", cwd=root)
    assert version_of(root) == "0.1.2"
    assert_settled(root, root)


@pytest.mark.parametrize("way", ["merge", "diff3", "rebase", "squash", "their lock"])
def test_two_branches_that_bump_to_different_versions_get_a_higher_one(make_plugin, way):
    root = make_plugin(START)

    def release(*names):
        for name in names:
            write_tree(root, {f"skills/deploy/{name}.md": name})
            run("sync", "--bump", cwd=root)

    diverge(root, root, lambda: release("ours"), lambda: release("theirs", "more"))
    for args in WAYS[way]:
        try_git(root, *args)
    run("sync", "--check", cwd=root, status=1)
    run("sync", cwd=root)
    assert version_of(root) == "0.1.3"
    assert_settled(root, root)


@pytest.fixture
def market(tmp_path):
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    return tmp_path / "market"


def add_a_plugin_on_each_branch(market, also=lambda name: None):
    commit(market)
    for branch, name in ("topic", "theirs"), ("main", "ours"):
        git(market, "checkout", "-q", "-B", branch, "main")
        run("new", f"plugins/{name}", "--yes", cwd=market)
        also(name)
        commit(market)


@pytest.mark.parametrize("way", ["merge", "diff3", "rebase", "squash", "committed"])
@pytest.mark.parametrize("earlier", [[], ["first"]])
def test_two_branches_that_each_added_a_plugin(market, way, earlier):
    for name in earlier:
        run("new", f"plugins/{name}", "--yes", cwd=market)
    add_a_plugin_on_each_branch(market)
    for args in WAYS[way]:
        try_git(market, *args)
    run("sync", "--check", cwd=market, status=1)
    run("sync", cwd=market)
    assert_settled(market, market)
    names = [*earlier, "ours", "theirs"]
    catalog = json.loads((market / ".claude-plugin/marketplace.json").read_text())
    assert sorted(entry["name"] for entry in catalog["plugins"]) == names
    assert [(market / "README.md").read_text().count(f'"{name}@market": true') for name in names] == [1] * len(names)


def test_a_conflict_in_the_rest_of_the_catalog_is_left_to_the_user(market):
    catalog = market / ".claude-plugin/marketplace.json"
    add_a_plugin_on_each_branch(market, lambda name: catalog.write_text(catalog.read_text().replace("team's", name)))
    try_git(market, "merge", "topic")
    assert "marketplace.json: has a merge conflict" in run("sync", cwd=market, status=1).text


@pytest.mark.parametrize("committed", [False, True])
def test_without_the_lock_what_is_provably_ours_is_replaced(make_plugin, committed):
    root = make_plugin({"guards": ["secret-files"], "actions": [{"name": "ship", "run": ["true"]}]})
    if committed:
        commit(root)
    (root / "plugin.lock").unlink()
    write_tree(root, {"plugin.yaml": "guards: [{name: web, tool: WebFetch}]"})
    run("sync", cwd=root)
    assert_settled(root, root)
    assert not (root / "hooks/plugsmith/request").exists()
    for path in "hooks/hooks.json", "hooks/codex.json", "hooks/copilot.json":
        assert "PostToolUse" not in json.loads((root / path).read_text())["hooks"]


@pytest.mark.parametrize("path", ["plugsmith/runtime", "plugsmith/rules.json", "hooks.json"])
def test_without_the_lock_an_edit_is_still_a_conflict(make_plugin, path):
    root = make_plugin({"guards": ["git"]})
    (root / "plugin.lock").unlink()
    edited = root / "hooks" / path
    edited.write_text(edited.read_text().replace('"block"', '"mine"'))
    assert f"conflict hooks/{path}" in run("sync", cwd=root, status=1).text


def test_without_the_lock_an_edit_to_the_hooks_command_of_another_release_is_not_lost(make_plugin, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(runtime_files, "_HEADER", b"# An earlier release.\n")
        root = make_plugin({"guards": ["git"]})
    (root / "plugin.lock").unlink()
    edited = root / "hooks/hooks.json"
    edited.write_text(edited.read_text().replace('"command": "', '"command": "mine; '))
    assert "conflict hooks/hooks.json" in run("sync", cwd=root, status=1).text


def test_a_plugin_that_is_copied_without_its_history_is_up_to_date(make_plugin, tmp_path):
    root = make_plugin(START)
    shutil.copytree(root, tmp_path / "copy")
    assert "Up to date." in run("sync", cwd=tmp_path / "copy").text


def test_an_older_plugsmith_stops(make_plugin):
    root = make_plugin(START)
    lock = json.loads((root / "plugin.lock").read_text())
    assert lock["plugsmith"] == __version__
    write_tree(root, {"plugin.lock": json.dumps(lock | {"plugsmith": "0.10.0", "a-new-key": 1})})
    before = tree(root)
    for command in ["sync"], ["add", "guard", "--preset", "delete"]:
        assert f"newer plugsmith 0.10.0, and this is {__version__}" in run(*command, cwd=root, status=2).text
    assert tree(root) == before
