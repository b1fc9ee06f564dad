"""plugin-check, plugin-explain and plugin-test in a team template's own repository."""

import json

import pytest
from commands import commit, run, tree, write_tree

POLICY = "require:\n  guards:\n    - {name: no-touch, command: touch, message: Ask the platform team.}\n"
SKILL = "---\nname: review\ndescription: Use it to review a change.\n---\nReview it.\n"
HOOKS = {"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [{"type": "command", "command": "true"}]}]}}


@pytest.fixture
def team(tmp_path):
    commit(tmp_path / "team", {"policy.yaml": POLICY, "files/skills/review/SKILL.md": SKILL})
    return tmp_path / "team"


def findings(team, status=1):
    found = json.loads(run("check", "--format", "json", cwd=team, status=status).out)["findings"]
    return [(each["rule"], each["path"], each["line"]) for each in found]


def test_a_new_template_passes_and_is_not_written_to(tmp_path):
    run("new", "rules", "--kind", "template", "--yes", cwd=tmp_path)
    before = tree(tmp_path)
    assert "Checked 1 team template: no findings" in run("check", "--strict", "rules", cwd=tmp_path).text
    assert "block" in run("explain", "git push --force", cwd=tmp_path / "rules").text
    assert tree(tmp_path) == before


@pytest.mark.parametrize("folder", [".", "files", "files/skills/review"])
def test_explain_sees_uncommitted_edits_from_any_folder(team, folder):
    write_tree(team, {"policy.yaml": POLICY + "    - {name: fresh, command: npm publish, action: ask}\n"})
    assert "guard fresh: ask" in run("explain", "npm publish", cwd=team / folder).text
    listed = run("explain", cwd=team / folder).text
    assert all(name in listed for name in ("fresh", "no-touch", "review"))


def test_explain_runs_the_templates_own_guard_code(team):
    code = "#!/bin/sh\necho Not today. >&2\nexit 2\n"
    policy = "require:\n  guards:\n    - {name: own, run: [sh, guards/own.sh], tools: [Bash]}\n"
    write_tree(team, {"policy.yaml": policy, "files/guards/own.sh": code})
    assert "Not today." in run("explain", "ls", cwd=team).text
    write_tree(team, {".gitignore": "*.sh\n"})
    assert findings(team) == [("template-invalid", "policy.yaml", 3)]


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"policy.yaml": POLICY + "    - preset: gti\n"}, ("template-invalid", "policy.yaml", 4)),
        ({"policy.yaml": "\ufeffrequire:\r\n  gaurds: []\r\n"}, ("template-invalid", "policy.yaml", 2)),
        ({"files/NOTES.md.jinja": "One\n{{ plugn.name }}\n"}, ("template-invalid", "files/NOTES.md.jinja", 2)),
        ({"seeds/SKILL.md.jinja": "{{ prat.name }}\n"}, ("template-invalid", "seeds/SKILL.md.jinja", 1)),
        ({"tests/ours.yaml": "# Ours\n- {bash: ls, expect: maybe}\n"}, ("template-invalid", "tests/ours.yaml", 2)),
        ({"files/tests/all.yaml": "\n\n- {bash: ls}\n"}, ("template-invalid", "files/tests/all.yaml", 3)),
        ({"files/hooks/hooks.json": json.dumps(HOOKS, indent=1)}, ("matcher-dead", "files/hooks/hooks.json", 5)),
    ],
)
def test_a_finding_points_at_the_templates_own_file(team, files, found):
    assert found in findings(write_tree(team, files))


def test_fix_repairs_a_copied_file_in_the_template(team):
    write_tree(team, {"files/skills/review/SKILL.md": "\ufeff" + SKILL})
    run("check", "--fix", cwd=team)
    assert (team / "files/skills/review/SKILL.md").read_text() == SKILL


def test_a_rule_is_switched_off_by_the_templates_paths(team):
    write_tree(team, {"files/hooks/hooks.json": json.dumps(HOOKS), ".plugin-check.yaml": "paths: {files/hooks: [all]}"})
    assert findings(team, status=0) == []


def test_another_tools_policy_file_makes_no_template(tmp_path, make_plugin):
    write_tree(tmp_path, {"policy.yaml": "apiVersion: v1\nkind: Policy\n"})
    make_plugin("{}")
    assert "Checked 1 plugin:" in run("check", cwd=tmp_path).text


def test_the_templates_scenarios_run_on_the_host_beside_each_guards_own(reference_host, team):
    scenarios = "- {bash: touch marker, expect: block, message: platform}\n- {bash: mkdir made, expect: block}\n"
    scenarios += "- {bash: touch other, expect: ask, guard: no-touch}\n"
    write_tree(team, {"tests/no-touch.yaml": scenarios})
    done = run("test", "--claude", reference_host.program, "-k", "no-touch", cwd=team, status=1)
    assert "ok touch marker is refused" in done.text and "ok touch is refused" in done.text
    assert "FAIL mkdir made is refused tests/no-touch.yaml:2:" in done.text
    assert "FAIL touch other needs confirmation tests/no-touch.yaml:3:" in done.text


@pytest.mark.parametrize("command", [("add", "guard", "no-x", "--command", "x"), ("remove", "guard", "git"), ("sync",)])
def test_a_command_for_plugins_points_to_the_policy(tmp_path, command):
    run("new", "team", "--kind", "template", "--yes", cwd=tmp_path)
    assert "Edit its policy.yaml" in run(*command, cwd=tmp_path / "team", status=2).text
