"""What certainly fails is an error, and what depends on the user's set-up is not."""

import pytest
from rulecases.links import command, forked
from samples import PAD, agent, catalog, hook, manifest, skill

from plugsmith.check.run import check_all, check_plugin
from plugsmith.check.targets import targets_for


@pytest.mark.parametrize(
    ("rule", "severity", "files"),
    [
        ("matcher-unknown", "error", hook(matcher="Shell")),
        ("matcher-unknown", "error", hook("true", "PostToolUse", 'tool == "Bash"')),
        ("matcher-unknown", "error", hook("true", "SessionStart", "init")),
        ("matcher-unknown", "warning", hook(matcher="Bash|Shell")),
        ("matcher-unknown", "warning", hook("true", "PostToolUse", "Teleport")),
        ("matcher-unknown", "warning", hook("true", "SessionEnd", "exit")),
        ("matcher-mcp-unscoped", "error", hook(matcher="mcp__pad__.*") | PAD),
        ("matcher-without-namespace", "error", hook(event="UserPromptExpansion", matcher="s") | skill()),
        *(
            ("condition-dead", "error", hook(**{"if": each}))
            for each in ("Bash|Write", "git push *", "Bash(a *|b *)", "Bash(a *) or Bash(b *)", "Bash(^a)", "*")
        ),
        ("skill-agent-unknown", "error", forked("a")),
        ("skill-agent-unknown", "warning", forked("the-users-own")),
        ("agent-denylist", "warning", agent("disallowedTools: Write, Edit")),
        ("agent-denylist", "note", agent("disallowedTools: Write, Edit", "Run the tests with Bash.")),
        ("reserved-name", "warning", manifest(name="claude-p")),
        ("reserved-name", "note", manifest(name="claude-p") | catalog({"name": "claude-p", "source": "./"})),
        ("preload-skipped", "warning", agent("skills: the-users-own")),
        ("skill-shadowed", "error", skill() | command("Use the Skill tool to start p:s.")),
        ("skill-shadowed", "error", skill() | command("Follow the steps of the `s` skill.")),
        ("skill-shadowed", "warning", skill() | command("Do it.")),
        ("skill-shadowed", "warning", skill() | command("Use the style skill for its tests.")),
        ("skill-shadowed", "note", skill() | command("Check one more thing.\n" * 20)),
        ("agent-denylist", "note", agent("tools: Read, Bash\ndisallowedTools: Write")),
        ("skill-agent-unknown", "warning", skill("agent: a") | agent("tools: Read")),
        ("skill-agent-unknown", "note", skill("agent: a") | agent()),
    ],
)
def test_severity(plugin, rule, severity, files):
    findings = check_all(targets_for([plugin(files)]))
    assert {each.severity for each in findings if each.rule == rule} == {severity}


def test_one_list_of_tools_is_one_finding(plugin):
    assert len(check_plugin(plugin(agent("tools: search, browse, edit/files")))) == 1


def test_comments_in_a_hooks_file_are_one_warning(plugin):
    findings = check_plugin(plugin(hook(group={"id": "a", "description": "A.", "_why": "B."})))
    assert [each.severity for each in findings] == ["warning", "note", "note"]
