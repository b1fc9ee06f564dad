"""plugin-new --from: parts get the plugin's name, and the report says what to change in the project."""

import json

import pytest
from commands import run, write
from samples import matcher_group

from plugsmith.prove.model import Call

AGENT = "---\nname: reviewer\ndescription: Reviews.\ntools: Read\n---\nReview it.\n"
SKILL = "---\ndescription: Audit. Use to audit.\ncontext: fork\nagent: {}\n---\nagent: reviewer\n"


@pytest.fixture
def app(tmp_path):
    write(tmp_path / "app/.claude/commands/db/reset.md", "---\ndescription: Reset.\n---\nReset it.\n")
    write(tmp_path / "app/.claude/agents/review-agent.md", AGENT)
    write(tmp_path / "app/.mcp.json", json.dumps({"mcpServers": {"wiki": {"command": "true"}}}))
    return tmp_path / "app"


def convert(app, **settings):
    write(app / ".claude/settings.json", json.dumps(settings))
    return run("new", "acme", "--from", app, "--author", "Acme", cwd=app.parent).text


def test_the_report_says_what_to_delete_and_what_to_keep(app):
    for name in "moves.sh", "stays.ps1", "status.sh":
        write(app / ".claude/hooks" / name, "echo\n")
    hooks = {
        "Stop": [
            matcher_group("sh .claude/hooks/moves.sh"),
            matcher_group(".claude/hooks/stays.ps1", shell="powershell"),
        ]
    }
    report = convert(app, hooks=hooks, statusLine={"command": "$CLAUDE_PROJECT_DIR/.claude/hooks/status.sh"})
    assert "In .claude/, delete agents, commands, hooks." in report
    assert "delete the hooks that moved" in report
    assert "In .mcp.json, delete wiki." in report
    assert "Keep .claude/hooks/stays.ps1" in report
    assert "Keep .claude/hooks/status.sh" in report
    assert "Keep .claude/hooks/moves.sh" not in report


def test_permission_rules_with_an_old_name_are_listed(app):
    rules = ["mcp__wiki__delete", "mcp__wiki-two__delete", "Skill(db:reset:*)", "Skill(other)", "Task(reviewer)"]
    write(app / ".claude/settings.local.json", json.dumps({"permissions": {"allow": ["mcp__wiki"]}}))
    report = convert(app, permissions={"deny": rules})
    assert "In .claude/settings.json, change mcp__wiki to mcp__plugin_acme_wiki." in report
    assert "In .claude/settings.local.json, change mcp__wiki to" in report
    assert "change Skill(db:reset) to Skill(acme:db:reset)." in report
    assert "change Task(reviewer) to Agent(acme:reviewer)." in report
    assert report.count(", change ") == 4


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [("/db:reset", True), ("Type `/db:reset`.\r\n", True), ("/db:reset/all a/db:reset /db:reset.md /db", False)],
)
def test_files_with_an_old_slash_command_are_listed(app, text, is_listed):
    write(app / "CLAUDE.md", text)
    write(app / ".claude/commands/plan.md", f"---\ndescription: Plan.\n---\n{text}")
    report = convert(app)
    assert "/db:reset is /acme:db:reset." in report
    assert ("Old names are still in CLAUDE.md, commands/plan.md." in report) == is_listed


@pytest.mark.parametrize(
    ("old", "new"), [("reviewer", "acme:reviewer"), ('"reviewer"', '"acme:reviewer"'), ("Explore", "Explore")]
)
def test_a_skill_keeps_its_agent(app, old, new):
    (app / ".claude/skills/audit").mkdir(parents=True)
    (app / ".claude/skills/audit/SKILL.md").write_bytes(SKILL.format(old).replace("\n", "\r\n").encode())
    assert "error" not in convert(app)
    assert (app.parent / "acme/skills/audit/SKILL.md").read_text() == SKILL.format(new)


def test_the_new_names_work_in_deny_rules(host, app):
    (app / ".mcp.json").unlink()
    write(app / ".claude/agents/team/scout.md", AGENT.replace("reviewer", "scout"))
    report = convert(app, permissions={"deny": ["Skill(db:reset)", "Agent(scout)"]})
    rules = ["Skill(acme:db:reset)", "Agent(acme:team:scout)"]
    assert all(rule in report for rule in rules)
    write(host.project / ".claude/settings.json", json.dumps({"permissions": {"deny": rules}}))
    calls = [
        Call("Skill", {"skill": "acme:db:reset"}),
        Call("Agent", {"subagent_type": "acme:team:scout", "description": "Look", "prompt": "Look."}),
    ]
    results = host.run("Go.", calls, plugins=[app.parent / "acme"]).results
    assert ["permission rule" in result.text for result in results] == [True, True], results
