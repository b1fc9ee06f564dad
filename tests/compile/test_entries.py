"""Hook entries: which there are, and what their matchers take in."""

import json
import random
import re
import shutil
import subprocess

import pytest

from plugsmith.check.run import check_plugin
from plugsmith.compile.entries import hook_entries
from plugsmith.compile.matchers import ToolSet
from plugsmith.compile.rules import compile_rules
from plugsmith.compile.runtime_files import runtime_files
from plugsmith.spec.wiring import Wiring

SHELL_TOOLS = "Bash|PowerShell|Monitor"
SECRET = {"name": "token", "description": "A token", "secret": True}
PARTS = {
    "guards": [
        "git",
        "secret-files",
        {"name": "a", "tool": "Bash"},
        {"name": "b", "tool": "Write|Skill"},
        {"name": "c", "tool": "(?i)mcp__github__delete_.*", "example": "mcp__github__delete_repo"},
        {"name": "d", "tool": "mcp__git-hub__drop"},
        {"name": "e", "skill": "*"},
        {"name": "f", "python": "guards/f.py", "tools": ["Skill", "Edit"]},
    ],
    "detectors": [{"name": "usage"}],
    "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"], "timeout": 3600}],
    "hooks": [
        {"name": "g", "when": "before-tool", "context": "Mind."},
        {"name": "h", "when": "before-tool", "tools": ["Bash", "Skill"], "context": "Mind."},
        {"name": "i", "when": "prompt", "context": "Mind."},
        {"name": "j", "when": "after-edit", "run": ["true"]},
        {"name": "k", "when": "stop", "run": ["true"]},
        {"name": "l", "when": "session-start", "context": "Mind."},
    ],
}


def entries(**wiring):
    """Each entry as its event, its matcher and whether it blocks."""
    files = hook_entries(rules(**wiring)).values()
    groups = [(event, group) for file in files for event, groups in file.items() for group in groups]
    return [(event, group.get("matcher"), "onFailure" in group["hooks"][0]) for event, group in groups]


def rules(skills=(), **wiring):
    return compile_rules("acme", Wiring.model_validate(wiring), skills)


def test_no_rule_needs_no_hook():
    compiled = rules(options=[{"name": "region", "description": "Where"}])
    assert hook_entries(compiled) == runtime_files(compiled) == {}


def test_many_guards_share_an_entry_and_skill_commands_have_their_own_file():
    guards = [{"name": f"no-{number}", "command": f"tool{number}"} for number in range(50)]
    assert entries(guards=guards) == [
        ("PreSkillShellCommand", SHELL_TOOLS, True),
        ("PreToolUse", SHELL_TOOLS, True),
        ("PreToolUse", "CronCreate|ScheduleWakeup", False),
        ("SessionStart", None, False),
        ("UserPromptExpansion", None, False),
    ]
    files = hook_entries(rules(guards=guards))
    assert list(files["hooks/skill-shell.json"]) == ["PreSkillShellCommand"]


def test_observers_get_what_the_guards_leave():
    detectors, hooks = [{"name": "usage"}], [{"name": "hint", "when": "before-tool", "tools": ["Bash"], "context": "A"}]
    assert entries(
        guards=[{"name": "freeze", "skill": "deploy", "override": False}], detectors=detectors, hooks=hooks
    ) == [
        ("PreToolUse", "Skill", True),
        ("PreToolUse", SHELL_TOOLS, False),
        ("SessionStart", None, False),
        ("UserPromptExpansion", None, True),
    ]


def test_a_secret_always_brings_the_guard_of_the_credential_store():
    assert [guard["name"] for guard in rules(options=[SECRET])["guards"]] == ["credential-store"]
    assert ("UserPromptSubmit", None, True) in entries(options=[SECRET])


def test_only_the_plugins_own_servers_are_scoped():
    guard = {"name": "a", "tool": "mcp__own__drop_.*|mcp__owner__drop", "except": ["mcp__own__drop_draft"]}
    [rule] = rules(guards=[guard], mcp=[{"name": "own", "run": ["server"]}])["guards"]
    assert re.fullmatch(rule["tools"], "mcp__plugin_acme_own__drop_all")
    assert re.fullmatch(rule["tools"], "mcp__owner__drop")
    assert re.fullmatch(rule["exceptions"][0], "mcp__plugin_acme_own__drop_draft")


def test_a_tool_guard_covers_the_side_doors():
    guards = [{"name": f"g{number}", "tool": tool} for number, tool in enumerate(["Bash", "Write|Edit", "Edit", ".*"])]
    patterns = [guard["tools"] for guard in rules(guards=guards)["guards"]]
    assert patterns == [SHELL_TOOLS, "Write|Edit|NotebookEdit", "Edit", ".*"]


def test_a_new_skill_changes_no_managed_file():
    wiring = {"guards": [{"name": "a", "skill": "acme:deploy"}], "detectors": [{"name": "usage"}]}
    assert rules(["deploy"], **wiring) == rules(["deploy", "notes"], **wiring)


def test_the_host_waits_longer_than_all_programs_together():
    hooks = [{"name": name, "when": "stop", "run": ["true"], "timeout": 100} for name in "ab"]
    [group] = hook_entries(rules(hooks=hooks))["hooks/hooks.json"]["Stop"]
    assert group["hooks"][0]["timeout"] > 200


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_javascript_takes_in_every_name_that_python_matches():
    patterns = [
        "(?i)READ",
        r"\AGrep\Z",
        "(?P<a>Web).*",
        "Web.*+",
        "Re[a-d]{,2}",
        "[]a]*Read",
        r"mcp__a-b__\w+",
        "Read|mcp__.*",
    ]
    patterns += ["(?#a)Read", "(?!Read).*", "^Read$", r"(R)ead\1?", "Re.{2}"]
    names = ["Read", "Grep", "WebFetch", "mcp__a-b__c", "ReadMore"]
    matchers = [ToolSet.of([pattern]).text for pattern in patterns]
    script = f"console.log(JSON.stringify({matchers}.map(m => {names}.filter(n => new RegExp(m).test(n)))))"
    taken = json.loads(subprocess.check_output(["node", "-e", script]))
    for pattern, matcher, matched in zip(patterns, matchers, taken, strict=True):
        assert matched == [name for name in names if not matcher or re.fullmatch(pattern, name)], pattern
    assert "^(?:Read|mcp__.*)$" in matchers


@pytest.mark.parametrize("seed", range(12))
def test_generated_hooks_raise_no_finding(make_plugin, seed):
    chance = random.Random(seed)
    spec = {key: chance.sample(parts, chance.randint(0, min(len(parts), 2))) for key, parts in PARTS.items()}
    plugin = make_plugin(spec | {"description": "Tools"})
    assert check_plugin(plugin) == [], spec


def modules(**wiring):
    files = runtime_files(rules(**wiring))
    return set(re.findall(r"^# === (\S+)", files["hooks/plugsmith/runtime"].decode(), re.MULTILINE))


def test_the_runtime_is_a_few_marked_files_that_no_formatter_takes_for_python():
    files = runtime_files(rules(**PARTS, options=[SECRET]))
    assert len(files) <= 10
    assert not [path for path, content in files.items() if path.endswith(".py") or b"@generated" not in content[:200]]


def test_the_runtime_holds_only_what_the_rules_need():
    context = modules(hooks=[{"name": "hint", "when": "prompt", "context": "Mind."}])
    assert not context & {"shell/walk.py", "judge/decide.py", "run/programs.py", "run/actions.py", "run/masking.py"}
    presets = {path for path in modules(guards=["git"]) if path.startswith(("judge/presets/", "judge/subjects/"))}
    names = {path.rpartition("/")[2] for path in presets}
    assert {name for name in names if not name.startswith("git_")} == {"__init__.py", "preset.py", "git.py"}
    assert "judge/session.py" in modules(guards=["delete"]) - modules(guards=["git"])
