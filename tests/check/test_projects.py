"""plugin-check on a project's .claude/ folder, and on a user's."""

import json

import pytest
from commands import run
from samples import MANIFEST, REFUSE, agent, events, hook, manifest, skill, write_plugin

from plugsmith.check.rules import _NOT_FOR_PROJECTS, PROJECT_RULES, RULES, SHARING_RULES, TOPICS
from plugsmith.check.run import check_all
from plugsmith.check.targets import targets_for

SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
GUARD = 'sh "$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh"'
SCRIPT = {".claude/hooks/guard.sh": REFUSE}
DEAD = {"hooks": events(matcher="bash")}
TOKEN = {"env": {"TOKEN": "ghp_" + "madeUpCanary0123456789"}}


def inside(files):
    return {f".claude/{name}": text for name, text in files.items()}


def settings(*args, **keys):
    return {SETTINGS: {"model": "opus", "hooks": events(*args, **keys)}} | SCRIPT


@pytest.fixture
def project(tmp_path):
    return lambda files, folder="shop": write_plugin(tmp_path / folder, {MANIFEST: None} | files)


def rules_at(path):
    return {each.rule for each in check_all(targets_for([path]))}


CASES = [
    ("matcher-dead", {SETTINGS: DEAD}),
    ("matcher-dead", {LOCAL: DEAD}),
    ("matcher-dead", {SETTINGS: "\ufeff" + json.dumps(DEAD)}),
    ("invalid-json", {SETTINGS: '{"hooks": {},}'}),
    ("hooks-wrapper", {SETTINGS: events()}),
    ("script-missing", settings(GUARD.replace("guard", "gone"))),
    ("exit-1", settings(GUARD) | {".claude/hooks/guard.sh": REFUSE.replace("exit 2", "exit 1")}),
    ("frontmatter-cut-short", inside(agent("tools: Read", description="a --- b"))),
    ("skill-shadowed", inside(skill() | {"commands/s.md": "Do it."})),
    ("file-not-loaded", inside({"skills/group/s/SKILL.md": "Do it."})),
    ("skill-command-not-allowed", inside(skill(body="!`npm test`"))),
    ("mcp-invalid", {SETTINGS: {}, ".mcp.json": {"mcpServers": {"pad": {"args": []}}}}),
    ("secret-in-file", {SETTINGS: TOKEN}),
    ("project-not-loaded", {SETTINGS: {}, ".mcp.json": {"pad": {"command": "npx"}}}),
    ("project-not-loaded", {SETTINGS: {"permissions": {"allow": "Bash"}}}),
    ("project-not-loaded", inside({"agents/a.md": "---\ndescription: Reviews.\n---\n"})),
    ("project-file-ignored", inside(hook())),
    ("project-file-ignored", {SETTINGS: {"mcpServers": {"pad": {"command": "npx"}}}}),
    ("project-plugin-variable", settings(GUARD.replace("$CLAUDE_PROJECT_DIR", "${CLAUDE_PLUGIN_ROOT}"))),
    ("project-script-relative", settings("sh .claude/hooks/guard.sh")),
]


@pytest.mark.parametrize(("rule", "files"), CASES)
def test_the_mistake_is_found(project, rule, files):
    assert rules_at(project(files)) == {rule}


def test_the_lists_of_rules_are_whole():
    assert {each.id for each in TOPICS["Projects"]} <= {rule for rule, _ in CASES}
    assert RULES.keys() >= _NOT_FOR_PROJECTS | SHARING_RULES
    assert "manifest-invalid" not in {each.id for each in PROJECT_RULES}


def test_what_only_a_plugin_must_avoid_passes(project):
    files = settings(GUARD) | {
        "CLAUDE.md": "Notes.",
        "bin/tool": "",
        "hooks.json": "{}",
        ".claude/agents/README.md": "Notes.",
    }
    files |= inside(agent("permissionMode: plan\nskills: s") | skill("context: fork\nagent: a"))
    files |= {LOCAL: TOKEN | {"hooks": events("make", "SessionEnd", timeout=60)}}
    assert rules_at(project(files)) == set()


def test_empty_settings_pass(project):
    assert rules_at(project({LOCAL: ""})) == set()


def test_the_projects_own_rules_allow_a_skills_command(project):
    files = inside(skill(body="!`npm test`")) | {SETTINGS: {"permissions": {"allow": ["Bash(npm *)"]}}}
    assert rules_at(project(files)) == set()


@pytest.mark.parametrize("path", [".", ".claude", SETTINGS, ".claude/skills/s", "src"])
def test_any_path_in_a_project_leads_to_it(project, path):
    root = project({SETTINGS: DEAD, "src/a.py": ""} | inside(skill()))
    assert rules_at(root / path) == {"matcher-dead"}


def test_worktrees_are_projects_of_their_own(project):
    root = project(settings(GUARD) | {f".claude/worktrees/w/{SETTINGS}": DEAD})
    assert rules_at(root) == rules_at(root / ".claude") == set()
    assert rules_at(root / ".claude/worktrees/w") == {"matcher-dead"}


def test_a_plugin_that_is_a_project_too(project):
    root = project(manifest(strict=False) | {SETTINGS: DEAD, ".mcp.json": {"pad": {"command": "npx"}}})
    assert rules_at(root) == {"manifest-unknown-key", "matcher-dead"}
    assert rules_at(root / ".claude") == {"matcher-dead"}
    assert rules_at(root / MANIFEST) == {"manifest-unknown-key"}


@pytest.mark.parametrize("spelling", ["~", '"$HOME"', "HOME"])
def test_a_users_own_folder(project, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("HOME", str(tmp_path / "shop"))
    top = str(tmp_path / "shop") if spelling == "HOME" else spelling
    installed = {f".claude/plugins/cache/p/{name}": text for name, text in manifest(strict=False).items()}
    home = project(settings(f"sh {top}/.claude/hooks/gone.sh") | installed | {"notes/a.md": ""})
    assert rules_at(home / ".claude") == rules_at(home) == {"script-missing"}
    assert rules_at(home / ".claude/plugins") == {"manifest-unknown-key"}
    run("check", "notes", cwd=home, status=2)
    project(settings(GUARD.replace("guard", "each-projects-own")))
    assert rules_at(home / ".claude") == set()


def test_the_summary_names_the_project_and_the_way_to_a_plugin(project):
    root = project(settings(GUARD), "my shop")
    out = run("check", "my shop/.claude", cwd=root.parent).out
    assert out.startswith("Checked 1 project: no findings.\n")
    assert out.endswith("  plugin-new NAME --from 'my shop'\n")
    assert run("check", cwd=project(manifest(), "my shop")).out == "Checked 1 plugin and 1 project: no findings.\n"


def test_a_project_with_only_settings_is_not_sent_to_plugin_new(project):
    root = project({".claude/settings.json": {"env": {"CI": "1"}}})
    assert run("check", cwd=root).out == "Checked 1 project: no findings.\n"


def test_a_repair_keeps_the_other_settings(project):
    root = project(settings(GUARD, matcher="bash|PowerShell|Monitor"))
    run("check", "--fix", ".claude", cwd=root)
    assert json.loads((root / SETTINGS).read_text()) == settings(GUARD)[SETTINGS]
    assert [path.name for path in root.iterdir()] == [".claude"]
