"""plugin-test tries what users will get, and says which difference from the author's folder a failure comes from."""

import os
import shutil

import pytest
from commands import commit, run, write_tree
from samples import hooks_file, markdown, matcher_group, plugin

from plugsmith.git import git
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.plugin import read_plugin
from plugsmith.prove.pythons import choose_python
from plugsmith.prove.shipped import copy_shipped, git_view

FILES = {
    ".gitignore": "dist/\n*.log\nnode_modules\n",
    "dist/a.js": "",
    "src/새 파일.py": "",
    "src/b.log": "",
    "c.log": "",
}


def shipped(found, tmp_path):
    copy_shipped(found.root, copy := tmp_path / "copy", git_view(found))
    return sorted(path.relative_to(copy).as_posix() for path in copy.rglob("*") if path.is_file() or path.is_symlink())


def market(root, *entries):
    catalog = {"name": "team", "owner": {"name": "A team"}, "plugins": list(entries)}
    plugin(root, {CATALOG: catalog})
    (root / ".claude-plugin/plugin.json").unlink()
    return root


@pytest.mark.parametrize("repository", ["none", "own", "one that ignores it"])
def test_what_git_would_add_is_shipped_without_a_commit(tmp_path, repository):
    root = plugin(tmp_path / "outer/p", FILES)
    if repository != "none":
        git("init", root if repository == "own" else root.parent)
    if repository == "one that ignores it":
        write_tree(root.parent, {".gitignore": "*"})
    assert shipped(read_plugin(root), tmp_path) == [".claude-plugin/plugin.json", ".gitignore", "src/새 파일.py"]


def test_a_tracked_file_is_shipped_whatever_is_ignored_and_with_the_mode_that_git_has(tmp_path):
    root = plugin(tmp_path / "p", FILES)
    git("init", root)
    git("-C", root, "config", "core.fileMode", "false")
    git("-C", root, "add", "--force", "dist/a.js")
    assert "dist/a.js" in shipped(read_plugin(root), tmp_path)
    assert not os.access(tmp_path / "copy/dist/a.js", os.X_OK)


@pytest.mark.parametrize(("lockfile", "kept"), [({}, False), ({"package-lock.json": "{}"}, True)])
def test_packages_are_kept_only_beside_a_lockfile(tmp_path, lockfile, kept):
    plugin(tmp_path / "m/p", {"node_modules/a/index.js": ""} | lockfile)
    write_tree(market(tmp_path / "m", {"name": "p", "source": "./p"}), {".gitignore": "node_modules/"})
    assert ("node_modules" in shipped(read_marketplace(tmp_path / "m").plugins[0], tmp_path)) == kept


@pytest.mark.parametrize(
    ("files", "minor"),
    [
        ({}, 9),
        ({"README.md": "\ufeffNeeds **Python 3.11+**.\r\nTested on Python 3.13.\r\n"}, 11),
        ({"README.md": "Needs `python3` >= 3.10"}, 10),
        ({"pyproject.toml": "requires-python = '>=3.12,<4'", "README.md": "Python 3.8"}, 12),
        ({"a.py": '# /// script\n# requires-python = ">= 3.10"\n# ///'}, 10),
        ({".python-version": "3.13.1\n"}, 13),
    ],
)
def test_the_python_that_a_plugin_claims(tmp_path, files, minor):
    root = plugin(tmp_path / "p", hooks_file(Stop="python3 a.py") | files)
    assert choose_python(read_plugin(root)).claimed == minor


def test_what_works_only_for_its_author_fails_with_the_reason(reference_host, tmp_path, plugin_test):
    cases = {
        "SessionStart": ('sh "$CLAUDE_PLUGIN_ROOT/dist/a.sh"', "what git does not ship: dist."),
        "SubagentStart": ("test -d $CLAUDE_PLUGIN_ROOT", "only where its path has no space"),
        "Stop": ('test -d "$CLAUDE_PLUGIN_ROOT/../p"', "It needs its folder's name"),
    }
    if shutil.which("python3.9"):
        cases["UserPromptSubmit"] = ("python3 -c 'import tomllib'", "not on Python 3.9")
    files = hooks_file(**{event: command for event, (command, _) in cases.items()})
    root = plugin(tmp_path / "p", files | {"dist/a.sh": "", ".gitignore": "dist"})
    text = plugin_test(reference_host, root, "-k", "loads", status=1).text
    failures = {part.split()[0]: part for part in text.split("FAIL a ")[1:]}
    assert [event for event, (_, said) in cases.items() if said not in failures.get(event, "")] == [], text


def test_a_python_that_is_not_at_hand_is_noted(reference_host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks_file(Stop="python3 -c pass") | {"README.md": "Needs Python 3.1."})
    assert "note Python 3.1 is untested" in plugin_test(reference_host, root, "-k", "loads").text


def test_a_plugin_loads_through_its_entry_and_with_its_dependencies(host, tmp_path, plugin_test):
    refuses = hooks_file(PreToolUse=matcher_group('grep -q "$CLAUDE_PLUGIN_OPTION_WORD" && exit 2; exit 0', "Bash"))
    word = {"type": "string", "title": "Word", "description": "A word.", "required": True}
    plugin(tmp_path / "m/base", refuses | {"skills/s/SKILL.md": markdown("Of the base")}, userConfig={"word": word})
    scenarios = """
    - {bash: echo example, expect: block, vary: false}
    - {bash: "cat ${CLAUDE_PLUGIN_ROOT}/a", expect: allow}
    - {skill: "base:s", expect: allow, context: Of the base}
    - {prompt: Hello, expect: allow, context: From the entry}
    """
    root = plugin(tmp_path / "m/p", {"tests/a.yaml": scenarios}, dependencies=["base@team"])
    entry = {
        "name": "p",
        "source": "./p",
        "hooks": hooks_file(SessionStart="echo From the entry")["hooks/hooks.json"]["hooks"],
    }
    market(tmp_path / "m", entry, {"name": "base", "source": "./base"})
    assert "(through its marketplace, with base)" in plugin_test(host, root).text


def test_an_entry_that_conflicts_with_the_manifest_fails(reference_host, tmp_path, plugin_test):
    plugin(tmp_path / "m/p", {"skills/s/SKILL.md": markdown()})
    root = market(tmp_path / "m", {"name": "p", "source": "./p", "strict": False, "skills": ["./skills/s"]})
    assert "This is a conflict" in plugin_test(reference_host, root, "-k", "loads", status=1).text


def test_a_members_scenario_may_be_about_a_guard_of_the_teams_policy(reference_host, tmp_path, plugin_test):
    guards = "{name: no-touch, command: touch blocked}, {name: central, url: 'https://example.com/', tools: [Write]}"
    commit(tmp_path / "rules", {"policy.yaml": f"require: {{guards: [{guards}]}}"})
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    run("new", "plugins/one", "--yes", cwd=tmp_path / "market")
    scenarios = """
    - {bash: touch blocked, expect: block, guard: no-touch}
    - {bash: touch blocked, expect: ask, guard: no-touch}
    - {write: a.txt, content: touch blocked, expect: block, guard: central}
    """
    write_tree(root := tmp_path / "market/plugins/one", {"tests/own.yaml": scenarios})
    text = plugin_test(reference_host, root, "-k", "touch blocked").text
    assert "ok touch blocked is refused" in text.partition("market-policy on Claude Code")[0]
    assert "The team's policy has it so." in text
    assert "ok market-policy on Claude Code" in text
