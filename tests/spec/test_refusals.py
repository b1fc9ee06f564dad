"""A known trap cannot be written down: each is refused with its line, its cause and a fix, and nothing is made."""

import pytest
from commands import run

SECRET = "options: [{name: token, description: d, secret: true}]\n"
SKILL = "skills: [{name: s, description: d}]\n"

# The fault is on the last line of each.
CASES = [
    ("name: claude-tools", "reserves names"),
    ("name: anthropic-x", "reserves names"),
    ("name: My Plugin", "such as my-plugin"),
    ("format: 2", "newer plugsmith"),
    ("gaurds: []", "Did you mean guards?"),
    ("guards: []\nGuards: []", "given twice"),
    ("description: [a]", "must be text, not a list"),
    ("homepage: example.com", "https://"),
    ("skills: [{name: ../x, description: d}]", "cannot be a name"),
    ("skills: [{name: s}]", "description is missing"),
    ("skills: [{name: s, description: d, invocation: usr}]", "Did you mean user?"),
    ("skills: [{name: s, description: d, hooks: {}}]", "only after it was invoked"),
    ("skills: [{name: s, description: d, actions: ship}]", "no action ship"),
    ("skills:\n- {name: s, description: d}\n- {name: s, description: e}", "exists already"),
    (SECRET + "skills: [{name: s, description: d, body: 'use ${user_config.token}'}]", "secret token cannot be used"),
    (SECRET + "agents: [{name: a, description: d, body: '${user_config.token}'}]", "secret token cannot be used"),
    (SECRET + "skills: [{name: s, description: d, body: $CLAUDE_PLUGIN_OPTION_TOKEN}]", "has no value here"),
    (SECRET + "hooks: [{name: h, when: prompt, context: '${user_config.token}'}]", "secret token cannot be used"),
    (SECRET + "actions: [{name: a, run: [x, '${user_config.token}']}]", "secret token cannot be used"),
    (SECRET + "mcp: [{name: m, run: [x, '--key=${user_config.token}']}]", "secret token cannot be used"),
    (SECRET + "mcp: [{name: m, url: 'https://example.com/?k=${user_config.token}'}]", "secret token cannot be used"),
    (SECRET + "actions: [{name: a, run: x, secrets: tokn}]", "Did you mean token?"),
    ("mcp: [{name: m, url: 'https://me:pw@example.com'}]", "holds credentials"),
    ("mcp: [{name: m, url: 'https://example.com/?api_key=0123456789'}]", "would be published"),
    ("mcp: [{name: m, url: 'https://example.com', headers: {Authorization: Bearer abc}}]", "would be published"),
    ("mcp: [{name: m, run: x, env: {GITHUB_TOKEN: '0123456789'}}]", "would be published"),
    (SECRET + "mcp: [{name: m, url: 'https://a.example', secrets: token, headers: {Authorization: x}}]", "only one"),
    ("hooks: [{name: h, when: stop, run: 'make test; make lint'}]", "; is shell syntax"),
    ("hooks: [{name: h, when: stop, run: 'CI=1 make'}]", "CI= is shell syntax"),
    ("guards: [{name: g, content: 'AKIA[[:alnum:]]+'}]", "grep's spelling"),
    ("guards: [{name: g, content: 'a\\w++'}]", "needs Python 3.11"),
    ("guards: [{name: g, paths: [src, '!src/ok']}]", "under `except`"),
    ("guards: [{name: g, skill: 'x:Do'}]\nagents: [{name: a, description: d, skills: 'x:do'}]", "gets past"),
    ("mcp: [{name: m}]", "exactly one of run and url"),
    ("skills: [{name: s, description: d, body: '${user_config.nope}'}]", "no option nope"),
    ("agents: [{name: a, description: d, body: '${CLAUDE_SKILL_DIR}'}]", "does not replace"),
    ("hooks: [{name: h, when: stop, run: ['${CLAUDE_SESSION_ID}']}]", "does not replace"),
    ("hooks: [{name: h, when: stop, run: a && b}]", "without a shell"),
    ("hooks: [{name: h, when: stop, run: x, match: y}]", "match does nothing at stop"),
    ("hooks: [{name: h, event: after-edit, run: x}]", "a moment, not an event"),
    ("hooks: [{name: h, run: x}]", "when is missing"),
    ("hooks: [{name: h, when: stop, event: Stop, run: x}]", "not both"),
    ("hooks: [{name: h, when: stop, run: x, repeat: 9}]", "repeat cannot be 9"),
    ("hooks: [{name: h, when: stop, run: x, repeat: 2, async: true}]", "cannot hold"),
    ("hooks: [{name: h, when: stop, run: x, secrets: [gone]}]", "no secret gone"),
    ("hooks: [{name: h, when: prompt, context: x, async: true}]", "async is for a program"),
    ("hooks: [{name: h, when: session-start, run: x, cause: start}]", "never reports start"),
    ("hooks: [{name: h, when: session-end, run: x, timeout: 30}]", "after 1.5 s"),
    ("hooks: [{name: h, event: PreTool, run: x}]", "unknown event"),
    ("hooks: [{name: h, event: Stop, context: x}]", "context does nothing at Stop"),
    ("hooks: [{name: h, event: Stop, matcher: Bash, run: x}]", "has no matcher"),
    ("hooks: [{name: h, event: Stop, if: 'Bash(a *)', run: x}]", "never fires at Stop"),
    ("hooks: [{name: h, event: PreToolUse, matcher: 'Bash(git *)', run: x}]", "permission rule"),
    ("hooks: [{name: h, event: PreToolUse, matcher: Read, if: 'Bash(a *)', run: x}]", "leaves out Bash"),
    ("hooks: [{name: h, event: PreCompact, matcher: Manual, run: x}]", "never reports Manual"),
    ("hooks: [{name: h, event: WorktreeCreate, async: true, run: x}]", "needs this hook's answer"),
    ("hooks: [{name: h, when: prompt}]", "does nothing"),
    ("options: [{name: api-token, description: d}]", "such as api_token"),
    ("options:\n- {name: a, description: d}\n- {name: A, description: d}", "exists already"),
    ("options: [{name: t, description: d, secret: true, default: x}]", "would be published"),
    ("options: [{name: n, description: d, type: number, default: many}]", "not a number"),
    ("options: [{name: n, description: d, secret: maybe}]", "true or false"),
    ("guards: [{preset: gti}]", "Did you mean git?"),
    ("guards: [{preset: git, except: force-psh}]", "Did you mean force-push?"),
    ("guards: [{name: g, command: \u201ca b\u201d}]", "curly quotes"),
    ("guards: [{name: g, command: a, message: Stop, use the pipeline.}]", "a comma ends the value"),
    ("guards: [{name: g}]", "nothing to guard"),
    ("guards: [{command: x}]", "has no name"),
    ("guards: [{name: g, command: x, paths: y}]", "one subject"),
    ("guards: [{name: g, command: 'a|b'}]", "| is shell syntax"),
    ("guards: [{name: g, command: x, flags: all}]", "with its dashes"),
    ("guards: [{name: g, paths: x, flags: -a}]", "does nothing beside paths"),
    ("guards: [{name: g, content: '('}]", "not a regular expression"),
    ("guards: [{name: g, content: abc, example: xyz}]", "does not match"),
    ("guards: [{name: g, tool: bash}]", "Did you mean Bash?"),
    ("guards: [{name: g, tool: 'Write|Edti'}]", "Did you mean Edit?"),
    ("guards: [{name: g, tool: 'Read,Bsah'}]", "Did you mean Bash?"),
    ("guards: [{name: g, tool: 'Bash(git *)'}]", "permission rule"),
    ("guards: [{name: g, tool: mcp__github}]", "mcp__github__.*"),
    ("guards: [{name: g, python: ../x.py}]", "inside the plugin"),
    (SKILL + "guards: [{name: g, skill: t}]", "no skill t"),
    ("agents: [{name: a, description: d, tools: 'Read, Bash(git *)'}]", "grants all of Bash"),
    ("agents: [{name: a, description: d, tools: [Raed]}]", "Did you mean Read?"),
    ("agents: [{name: a, description: d, permissionMode: plan}]", "ignores permissionMode"),
    ("agents: [{name: a, description: d, hooks: {}}]", "ignores hooks"),
    ("agents: [{name: a, description: d, disallowedTools: Write}]", "other ways to write"),
    (SKILL + "guards: [{name: g, skill: s}]\nagents: [{name: a, description: d, skills: 'acme:s'}]", "gets past"),
    (SKILL + "guards: [{name: g, skill: '*'}]\nagents: [{name: a, description: d, skills: s}]", "gets past"),
]


@pytest.mark.parametrize(("spec", "message"), CASES)
def test_the_trap_is_refused(tmp_path, own_cache, spec, message):
    (tmp_path / "spec.yaml").write_text(f"# a spec\n{spec}\n")
    done = run("new", "acme", "--spec", "spec.yaml", cwd=tmp_path, status=2)
    assert f"spec.yaml:{spec.count(chr(10)) + 2}:" in done.text
    assert message in done.text
    assert "fix:" in done.text
    assert not (tmp_path / "acme").exists()
