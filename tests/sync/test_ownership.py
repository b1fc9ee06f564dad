"""No edit of the user's is ever lost: managed, seeded and shared files, and the lock."""

import json

import pytest
from commands import commit, run, tree, write_tree

SPEC = {
    "skills": [{"name": "deploy", "description": "Deploy."}],
    "options": [{"name": "region", "description": "Region"}],
    "guards": [{"preset": "git"}, {"name": "mine", "python": "guards/mine.py"}],
}
HOOKS, MANIFEST, RULES = "hooks/hooks.json", ".claude-plugin/plugin.json", "hooks/plugsmith/rules.json"
THEIRS = {"matcher": "Read", "hooks": [{"type": "command", "command": "true"}]}


@pytest.fixture
def root(make_plugin):
    return make_plugin(SPEC)


def change_json(path, change, **style):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data, **style))


def assert_sync_only_lists_and_copies_it(root):
    before = tree(root)
    run("sync", cwd=root)
    changed = {path for path, content in tree(root).items() if content != before.get(path)}
    assert changed == {"README.md", "hooks/codex.json", "hooks/copilot.json", "plugin.lock"}


def test_a_new_plugin_is_in_sync(root):
    before = tree(root)
    assert "Up to date" in run("sync", "--check", cwd=root / "skills").text
    run("sync", cwd=root)
    assert tree(root) == before


@pytest.mark.parametrize("flag", ["--check", "--dry-run"])
def test_looking_writes_nothing(root, flag):
    (root / "plugin.yaml").write_text("guards: [delete]\n")
    before = tree(root)
    done = run("sync", flag, cwd=root, status=1 if flag == "--check" else 0)
    assert f"update {RULES}" in done.text
    assert tree(root) == before


def test_seeded_files_are_never_updated_removed_or_brought_back(root):
    write_tree(root, {"skills/deploy/SKILL.md": "---\ndescription: Mine.\n---\nMine", "guards/mine.py": "# mine"})
    (root / "README.md").unlink()
    (root / "plugin.yaml").write_text("guards: [git]\n")
    run("sync", cwd=root)
    assert (root / "skills/deploy/SKILL.md").read_text().endswith("Mine")
    assert (root / "guards/mine.py").read_text() == "# mine"
    assert not (root / "README.md").exists()


def test_an_edited_managed_file_stops_everything_until_forced(root):
    (root / RULES).write_text("{}\n")
    before = tree(root)
    done = run("add", "guard", "--preset", "delete", cwd=root, status=1)
    assert f"conflict {RULES}" in done.text
    assert "-{}" in done.err
    assert tree(root) == before
    write_tree(root, {f"{RULES}.bak": "an earlier backup"})
    run("sync", "--force", cwd=root)
    assert [(root / f"{RULES}.bak{n}").read_text() for n in ("", "1")] == ["an earlier backup", "{}\n"]
    run("sync", "--check", cwd=root)


def test_an_edited_managed_file_is_not_removed_either(root):
    (root / RULES).write_text("{}\n")
    (root / "plugin.yaml").write_text("format: 1\n")
    assert f"conflict {RULES}" in run("sync", cwd=root, status=1).text


@pytest.mark.parametrize("path", [RULES, HOOKS, "hooks/skill-shell.json"])
def test_a_deleted_file_of_ours_comes_back(root, path):
    before = tree(root)
    (root / path).unlink()
    run("sync", "--check", cwd=root, status=1)
    run("sync", cwd=root)
    assert tree(root) == before


def test_line_ends_are_no_edit_but_scripts_get_theirs_back(root):
    before = tree(root)
    write_tree(root, {path: content.replace(b"\n", b"\r\n") for path, content in before.items()})
    run("sync", cwd=root)
    assert (root / "hooks/plugsmith/launch").read_bytes() == before["hooks/plugsmith/launch"]
    run("add", "guard", "--preset", "secret-files", cwd=root)
    for path in (HOOKS, "plugin.yaml"):
        assert b"\n" not in (root / path).read_bytes().replace(b"\r\n", b"")


def test_removing_every_rule_removes_the_runtime_and_our_entries(root):
    (root / "plugin.yaml").write_text("format: 1\n")
    run("sync", cwd=root)
    assert not (root / "hooks").exists()
    assert json.loads((root / MANIFEST).read_text()).keys() == {"name", "version", "description", "author"}


def test_the_users_entries_keep_their_place_and_spelling(root):
    change_json(root / HOOKS, lambda data: data["hooks"]["PreToolUse"].insert(0, THEIRS), indent="\t")
    text = (root / HOOKS).read_text().replace('"true"', '"tru\\u0065", "timeout": 1.50')
    (root / HOOKS).write_text(text)
    assert_sync_only_lists_and_copies_it(root)
    run("add", "guard", "frozen", "--paths", "a/**", cwd=root)
    after = (root / HOOKS).read_text()
    assert after.startswith(text[: text.index("1.50") + 4])
    assert "NotebookEdit" in json.loads(after)["hooks"]["PreToolUse"][1]["matcher"]
    (root / "plugin.yaml").write_text("format: 1\n")
    run("sync", cwd=root)
    assert [group["matcher"] for group in json.loads((root / HOOKS).read_text())["hooks"]["PreToolUse"]] == ["Read"]


def test_a_handler_that_the_user_put_into_our_group_stays_with_its_matcher(root):
    change_json(root / HOOKS, lambda data: data["hooks"]["PreToolUse"][0]["hooks"].extend(THEIRS["hooks"]))
    matcher = json.loads((root / HOOKS).read_text())["hooks"]["PreToolUse"][0]["matcher"]
    assert_sync_only_lists_and_copies_it(root)
    run("add", "guard", "frozen", "--paths", "a/**", cwd=root)
    theirs, _override, ours = json.loads((root / HOOKS).read_text())["hooks"]["PreToolUse"]
    assert theirs == {"matcher": matcher, "hooks": THEIRS["hooks"]}
    assert "Write" in ours["matcher"]


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (HOOKS, lambda data: data["hooks"]["PreToolUse"][0].update(matcher="Glob")),
        (HOOKS, lambda data: data["hooks"]["PreToolUse"][0]["hooks"][0].pop("onFailure")),
        (HOOKS, lambda data: data["hooks"]["PreToolUse"][0]["hooks"][0].update(timeout="5")),
        (MANIFEST, lambda data: data["userConfig"]["region"].update(title="Mine")),
    ],
)
def test_an_edit_to_our_entry_is_drift_and_a_conflict(root, path, change):
    original = json.loads((root / path).read_text())
    change_json(root / path, change)
    edited = (root / path).read_bytes()
    assert "(yours)" in run("sync", "--check", cwd=root, status=1).text
    assert f"conflict {path}" in run("sync", cwd=root, status=1).text
    run("sync", "--force", cwd=root)
    assert json.loads((root / path).read_text()) == original
    assert (root / f"{path}.bak").read_bytes() == edited


def test_our_entry_comes_back_when_it_was_taken_out(root):
    original = json.loads((root / HOOKS).read_text())
    (root / HOOKS).write_text('{"hooks": {}}')
    run("sync", "--check", cwd=root, status=1)
    run("sync", cwd=root)
    assert json.loads((root / HOOKS).read_text()) == original


def test_conflict_markers_in_a_shared_file_are_an_error_with_their_line(root):
    (root / HOOKS).write_text("{\n<<<<<<< ours\n")
    assert f"{HOOKS}:2: is not valid JSON" in run("sync", "--check", cwd=root, status=1).text


@pytest.mark.parametrize("path", ["../outside.txt", "/etc/hostname", ".git/config", "a/../../outside.txt"])
def test_a_lock_that_names_a_path_outside_is_refused(root, path):
    change_json(root / "plugin.lock", lambda data: data["managed"].update({path: "0" * 32}))
    assert "not a path inside the plugin" in run("sync", "--force", cwd=root, status=2).text


def test_nothing_is_written_through_a_link_that_leads_out(root, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (root / "agents").symlink_to(tmp_path / "elsewhere")
    assert "writes only below" in run("add", "agent", "a", "--description", "d", cwd=root, status=2).text
    assert tree(tmp_path / "elsewhere") == {}


@pytest.mark.parametrize(
    ("lock", "message"),
    [('{"format": 3, "new": 1}', "newer plugsmith"), ("<<<<<<<", "not valid JSON"), ("[]", "damaged")],
)
def test_a_lock_that_cannot_be_used_is_left_untouched(root, lock, message):
    (root / "plugin.lock").write_text(lock)
    before = tree(root)
    assert message in run("sync", "--force", cwd=root, status=2).text
    assert tree(root) == before


def test_a_missing_plugin_yaml_does_not_remove_the_guards(root):
    (root / "plugin.yaml").unlink()
    assert "is missing" in run("sync", cwd=root, status=1).text
    assert (root / RULES).exists()


def test_an_emptied_plugin_yaml_does_not_either(root):
    (root / "plugin.yaml").write_text("")
    assert "is empty" in run("sync", cwd=root, status=2).text


def test_the_version_rises_only_when_users_would_get_something(root):
    def version():
        return json.loads((root / MANIFEST).read_text())["version"]

    assert "--bump" not in run("sync", cwd=root).text
    run("sync", "--bump", cwd=root)
    assert version() == "0.1.0"
    commit(root)
    (root / "plugin.yaml").write_text("guards: [delete]\n")
    assert "plugin-sync --bump" in run("sync", cwd=root).text
    for _ in range(2):
        run("sync", "--bump", cwd=root)
        assert version() == "0.1.1"
    write_tree(root, {"skills/deploy/notes.md": "more"})
    run("sync", "--bump", cwd=root)
    assert version() == "0.1.2"
    run("sync", "--check", cwd=root)


def test_files_that_git_ignores_raise_no_version(root):
    commit(root, {".gitignore": "*.log\n"})
    write_tree(root, {"hooks/debug.log": "noise"})
    assert "the version stays" in run("sync", "--bump", cwd=root).text


def test_a_hook_of_the_users_with_a_name_like_ours_is_theirs(root):
    theirs = {"hooks": [{"type": "command", "command": "echo hooks/plugsmith-notes.sh"}]}
    change_json(root / HOOKS, lambda data: data["hooks"]["PreToolUse"].append(theirs))
    assert_sync_only_lists_and_copies_it(root)


def test_a_slip_in_a_guards_path_does_not_swap_its_code_for_the_example(root):
    (root / "plugin.yaml").write_text((root / "plugin.yaml").read_text().replace("mine.py", "mien.py"))
    assert "was in guards/mine.py" in run("sync", cwd=root, status=2).text
    (root / "guards/mine.py").rename(root / "guards/mien.py")
    run("sync", cwd=root)
