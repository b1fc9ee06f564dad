"""A name that leads nowhere is an error for plugin-check and for plugin-sync --check."""

import json

import pytest
from commands import commit, run, tree, write_tree

SPEC = {
    "skills": [{"name": "deploy", "description": "Deploy.", "actions": ["ship"]}],
    "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"]}],
    "guards": [{"name": "freeze", "skill": "deploy"}, {"name": "own", "python": "guards/own.py"}],
    "hooks": [{"name": "style", "when": "session-start", "context_file": "rules/style.md"}],
}


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


MISHAPS = {
    "skill deploy": lambda root: (root / "skills/deploy").rename(root / "skills/release"),
    "action shop": lambda root: replace_in(root / "skills/deploy/SKILL.md", '" ship', '" shop'),
    "no file guards/own.py": lambda root: (root / "guards/own.py").unlink(),
    "guards/own.py:2 does not compile": lambda root: write_tree(root, {"guards/own.py": "\ndef check(event:\n"}),
    "on Python 3.9": lambda root: write_tree(root, {"guards/own.py": "def check(e):\n match e:\n  case 1: pass\n"}),
    "no function check": lambda root: write_tree(root, {"guards/own.py": "def judge(event): pass\n"}),
    "no file scripts/ship.py": lambda root: (root / "scripts/ship.py").unlink(),
    "no file rules/style.md": lambda root: (root / "rules/style.md").unlink(),
    "has 10,001 characters": lambda root: write_tree(root, {"rules/style.md": "a" * 10_001}),
    "has 10,002 characters": lambda root: write_tree(root, {"rules/style.md": "🚀" * 5001}),
    "not saved as UTF-8": lambda root: write_tree(root, {"rules/style.md": "규칙".encode("cp949")}),
    "saved as UTF-8": lambda root: write_tree(root, {"rules/style.md": "rules".encode("utf-16-le")}),
}


@pytest.mark.parametrize("cause", MISHAPS)
def test_it_is_an_error_in_both_checks(make_plugin, cause):
    root = make_plugin(SPEC)
    run("check", "--strict", cwd=root)
    MISHAPS[cause](root)
    before = tree(root)
    assert cause in run("check", cwd=root, status=1).text
    assert cause in run("sync", "--check", cwd=root, status=1).text
    assert cause in run("sync", cwd=root, status=2).text
    assert tree(root) == before


def test_a_renamed_action_is_refused_until_its_skills_follow(make_plugin):
    root = make_plugin(SPEC)
    replace_in(root / "plugin.yaml", "name: ship", "name: release")
    assert "skills/deploy/SKILL.md:" in run("sync", "--check", cwd=root, status=1).text
    replace_in(root / "skills/deploy/SKILL.md", '" ship', '" release')
    run("sync", cwd=root)
    run("check", "--strict", cwd=root)


@pytest.mark.parametrize("flags", [["--context-file", "long.md"], ["--context", "a" * 10_001]], ids=["file", "text"])
def test_context_that_would_not_arrive_whole_is_refused_when_it_is_added(make_plugin, flags):
    root = write_tree(make_plugin({}), {"long.md": "a" * 14_000})
    before = tree(root)
    assert "10,000" in run("add", "hook", "long", "--when", "prompt", *flags, cwd=root, status=2).text
    assert tree(root) == before


@pytest.mark.parametrize("path", ["README.md", ".claude/style.md", "tests/guard.py", "tests/words.py"])
def test_a_release_sees_every_file_that_the_wiring_ships(make_plugin, path):
    hooks = [
        {"name": "a", "when": "session-start", "context_file": "README.md"},
        {"name": "b", "when": "session-start", "context_file": ".claude/style.md"},
    ]
    root = make_plugin({"hooks": hooks, "guards": [{"name": "own", "python": "tests/guard.py"}]})
    start = commit(root)
    write_tree(root, {"tests/more.yaml": ""})
    assert "version stays" in run("sync", "--bump", cwd=root).text
    write_tree(root, {path: "def check(event): pass\n"})
    assert "version-not-raised" in run("check", "--since", start, cwd=root, status=1).text
    run("sync", "--bump", cwd=root)
    assert json.loads((root / ".claude-plugin/plugin.json").read_text())["version"] == "0.1.1"


def test_a_pattern_for_the_plugins_own_skills_must_match_one(make_plugin):
    root = make_plugin({"skills": [{"name": "deploy", "description": "Deploy."}]})
    run("add", "guard", "freeze", "--skill", "acme:deploy*", cwd=root)
    run("check", "--strict", cwd=root)
    (root / "skills/deploy").rename(root / "skills/ship")
    assert "skill deploy*" in run("check", cwd=root, status=1).text
    assert "skill deploy*" in run("sync", "--check", cwd=root, status=1).text
