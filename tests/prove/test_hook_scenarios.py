"""Scenarios with `hook:`, and those that come with each hook."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import run, write

from plugsmith.cli.suite import read_suite
from plugsmith.errors import UserError
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.plugin import read_plugin
from plugsmith.prove.hook_scenarios import try_hook
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.workspace import Target
from plugsmith.spec.moments import MOMENTS

TEST = ["pnpm", "test"]
NARROWED = [
    {"when": "session-start", "cause": "resume", "context_file": "rules/a.md"},
    {"when": "prompt", "match": r"\b(review|audit)s?\b", "context": "Mind."},
    {"when": "before-tool", "tools": ["Skill"], "context": "Mind.", "run": TEST},
    {"when": "after-tool", "tools": ["PowerShell"], "run": TEST, "secrets": ["token"]},
    {"when": "after-edit", "paths": ["src/**/*.{ts,tsx}"], "run": ["npx", "eslint", "{file}"], "context": "Mind."},
    *({"when": "after-edit", "paths": glob, "context": "Mind."} for glob in ("~/notes/*.md", "./docs/", "[id]/a?.py")),
    *({"when": "prompt", "match": words, "skill": "other:a"} for words in ("^true$", "리뷰|검토", r"fix.*#?1+")),
    {"when": "stop", "run": TEST, "async": True},
    {"event": "PreToolUse", "matcher": "mcp__github__.*", "run": ["sh", "a.sh"]},
    {"event": "PostToolUse", "if": ["Bash(git commit *)", "Bash(git push *)"], "run": ["a.py"], "rewake": True},
    {"event": "UserPromptExpansion", "matcher": "deploy", "run": TEST},
    {"event": "FileChanged", "matcher": ".envrc|.env", "run": TEST},
]
SECRET = [{"name": "token", "description": "A token", "secret": True}]


def beyond_the_host(hook):
    unsent = ("PermissionDenied", "TeammateIdle", "CwdChanged")
    return hook.get("event") in unsent or hook.get("tools") == ["PowerShell"]


def named(hooks):
    return [{"name": f"h{number}"} | hook for number, hook in enumerate(hooks)]


@pytest.fixture
def outcomes(reference_host):
    def outcomes(root, file="", *, last_only=False):
        plugin = read_plugin(root)
        target = Target(plugin, reference_host.program, reference_host.release, Canaries(plugin.secrets))
        scenarios = [(where, each) for where, each in read_suite(plugin).scenarios if each.hook and file in where]
        if last_only:  # each costs a session
            scenarios = list({each.hook: (where, each) for where, each in scenarios}.values())
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda pair: (pair[1].hook, try_hook(target, *pair)), scenarios))

    return outcomes


@pytest.mark.parametrize(
    "hooks",
    [
        [{"when": when, "run": TEST} for when in MOMENTS],
        [{"event": event, "run": TEST} for event in PROTOCOLS],
        NARROWED,
    ],
    ids=["moments", "events", "narrowed"],
)
def test_every_hook_comes_with_scenarios_that_pass(reference_host, make_plugin, outcomes, hooks):
    found = outcomes(make_plugin({"hooks": named(hooks), "options": SECRET}), last_only=True)
    assert [(each.name, each.detail, each.hooks) for _, each in found if each.status != "pass"] == []
    assert {hook for hook, _ in found} == {hook["name"] for hook in named(hooks)}
    sampled = {hook for hook, each in found if "without Claude Code" in each.remark}
    if reference_host.since("2.1.358"):  # older builds send fewer events
        assert [hook for hook in named(hooks) if hook["name"] in sampled and not beyond_the_host(hook)] == []


def test_a_scenario_runs_the_real_program_and_fails_where_it_differs(make_plugin, outcomes):
    rewrite = """echo '{"updatedInput": {"command": "pnpm i", "timeout": 5}}'"""
    hooks = [
        {"name": "types", "when": "after-edit", "paths": "*.ts", "run": ["grep", "typed", "{file}"]},
        {"name": "green", "when": "stop", "run": ["test", "-e", "green"]},
        {"name": "pnpm", "event": "PreToolUse", "run": ["sh", "-c", rewrite]},
        {"name": "made", "event": "PostToolUse", "if": "Bash(touch *)", "run": ["echo", '{"systemMessage": "Made."}']},
        {"name": "shape", "event": "PostToolUse", "run": ["python3", "-c", "print('{\"updatedToolOutput\": 5}')"]},
    ]
    lines = {
        "{hook: types, write: a.ts, content: typed, expect: allow, gives_context: false}": "pass",
        "{hook: types, write: a.ts, content: loose, expect: allow, gives_context: false}": "fail",
        "{hook: types, edit: a.ts, expect: allow, context: check types failed}": "pass",
        "{hook: types, edit: a.py, expect: allow, context: check types failed}": "fail",
        "{hook: green, expect: block}": "pass",
        "{hook: green, expect: block, message: other words}": "fail",
        "{hook: green, expect: block, files: {green: ''}}": "fail",
        "{hook: green, expect: warn, event: {stop_hook_active: true}}": "pass",
        "{hook: pnpm, bash: npm i, expect: allow, answer: {updatedInput: {command: pnpm i}}}": "pass",
        "{hook: pnpm, bash: npm i, expect: allow, answer: {updatedInput: {command: npm i}}}": "fail",
        "{hook: made, bash: touch marker, expect: warn}": "pass",
        "{hook: made, bash: mkdir marker, expect: warn}": "fail",
        "{hook: shape, bash: ls, expect: allow}": "fail",
    }
    root = make_plugin({"hooks": hooks})
    write(root / "tests/own.yaml", "".join(f"- {line}\n" for line in lines))
    assert [each.status for _, each in outcomes(root, "own.yaml")] == list(lines.values())


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("{hook: h1, expect: allow}", "no hook h1"),
        ("{hook: h0, bash: ls, expect: allow}", "about no call"),
        ("{hook: h0, exits: 1, expect: allow}", "has no program"),
        ("{hook: h0, skill: a, expect: allow}", "skill does nothing beside hook"),
        ("{bash: ls, exits: 1, expect: allow}", "exits does nothing without hook"),
    ],
)
def test_a_scenario_that_cannot_work_is_refused(make_plugin, line, what):
    root = make_plugin({"hooks": named([{"when": "session-start", "context": "Mind."}])})
    write(root / "tests/own.yaml", f"- {line}\n")
    with pytest.raises(UserError, match=what):
        read_suite(read_plugin(root))


def test_plugin_test_reports_them_and_notes_a_removed_hook(reference_host, make_plugin):
    root = make_plugin({"hooks": named([{"when": "stop", "run": ["true"]}, {"event": "PreToolUse", "run": ["a.py"]}])})
    write(root / "tests/hook-old.yaml", "- {hook: old, expect: allow}\n")
    text = run("test", "--claude", str(reference_host.program), cwd=root).text
    assert "hook h0 objects when a stand-in exits with 1" in text
    assert "ok hook h1 on Bash lets the work go on note" in text
    assert "the hook old is gone" in text
