"""Seeded scenarios that nobody has edited follow what they test."""

import subprocess

import pytest
from commands import commit, git, run, tree, write_tree

FILE = "tests/risky.yaml"


def policy(*guards):
    return {"policy.yaml": "require:\n  guards:\n    - preset: git\n" + "".join(f"    - {each}\n" for each in guards)}


@pytest.fixture
def team(tmp_path):
    commit(tmp_path / "team", policy("{name: risky, command: terraform destroy}"))
    return tmp_path / "team"


@pytest.fixture
def root(team, make_plugin):
    return make_plugin({"template": str(team)})


def upgrade(root, team, files):
    commit(team, files)
    said = run("sync", "--upgrade", cwd=root).text
    run("sync", "--check", cwd=root)
    return said


def test_they_change_go_and_come_back_with_their_guard(root, team):
    write_tree(root, {FILE: (root / FILE).read_bytes().replace(b"\n", b"\r\n")})
    assert f"update {FILE}" in upgrade(root, team, policy("{name: risky, command: tofu destroy, action: ask}"))
    assert "tofu destroy, expect: ask" in (root / FILE).read_text() and "terraform" not in (root / FILE).read_text()
    assert f"remove {FILE}" in upgrade(root, team, policy())
    assert not (root / FILE).exists()
    assert f"create {FILE}" in upgrade(root, team, policy("{name: risky, command: helm delete}"))


def test_an_edited_file_is_kept_and_named_only_when_its_guard_changes(root, team):
    edited = (root / FILE).read_text() + "- {bash: ls, expect: allow}\n"
    write_tree(root, {FILE: edited})
    assert FILE not in upgrade(root, team, policy("{name: risky, command: terraform destroy}", "{name: b, command: b}"))
    assert f"{FILE} is left" in upgrade(root, team, policy("{name: risky, command: tofu destroy}"))
    assert FILE not in run("sync", cwd=root).text
    assert f"{FILE} is left" in upgrade(root, team, policy())
    assert (root / FILE).read_text() == edited


def test_a_deleted_file_stays_away_and_the_users_own_is_not_touched(root, team):
    (root / FILE).unlink()
    write_tree(root, {"tests/mine.yaml": "- {bash: ls, expect: allow}\n"})
    upgrade(root, team, policy("{name: risky, command: tofu destroy}"))
    assert sorted(tree(root / "tests")) == ["git.yaml", "mine.yaml"]


def test_the_scenarios_that_a_template_ships_follow_it(root, team):
    shipped = "files/tests/team.yaml.jinja"
    upgrade(root, team, {shipped: "- {bash: 'echo {{ plugin.name }}', expect: allow}\n"})
    upgrade(root, team, {shipped: "- {bash: 'ls {{ plugin.name }}', expect: allow}\n"})
    assert "ls acme" in (root / "tests/team.yaml").read_text()
    (team / shipped).unlink()
    assert "remove tests/team.yaml" in upgrade(root, team, {})


def test_a_hooks_scenarios_follow_that_hook_alone(make_plugin):
    root = make_plugin({"hooks": [{"name": "lint", "when": "stop", "run": ["python3", "scripts/lint.py"]}]})
    assert "hook-lint" not in run("add", "guard", "--preset", "git", cwd=root).text
    write_tree(root, {"plugin.yaml": (root / "plugin.yaml").read_text().replace("name: lint", "name: tidy")})
    run("sync", cwd=root)
    assert sorted(tree(root / "tests")) == ["git.yaml", "hook-tidy.yaml"]


def test_a_conflict_between_two_unedited_versions_is_settled(make_plugin):
    root = make_plugin({"guards": [{"name": "risky", "command": "terraform destroy"}]})
    wiring, start = (root / "plugin.yaml").read_text(), commit(root)
    for branch in ("tofu", "pulumi"):
        git(root, "switch", "--create", branch, start)
        run("sync", cwd=write_tree(root, {"plugin.yaml": wiring.replace("terraform", branch)}))
        commit(root)
    assert subprocess.run(["git", "merge", "tofu"], cwd=root, capture_output=True).returncode
    run("sync", cwd=write_tree(root, {"plugin.yaml": wiring.replace("terraform", "cdk")}))
    assert "cdk destroy" in (root / FILE).read_text() and "<<<<" not in (root / FILE).read_text()
