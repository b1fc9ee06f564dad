"""Scenarios on hand-written plugins: each verdict is the host's, and nothing else passes for one."""

import pytest
from samples import decides, hooks_file, markdown, matcher_group, mod, option, plugin, prints, specific

GUARD = f"""#!/bin/sh
case $(cat) in
  *exit-two*) echo 'Not that.' >&2; exit 2;;
  *deny-it*) {decides("deny")};;
  *ask-me*) {decides("ask")};;
  *warn-me*) {prints(systemMessage="Careful.")};;
  *tell-it*) {specific("PreToolUse", additionalContext="Mind the gap.")};;
  *wrong-place*) {prints(permissionDecision="deny")};;
  *exit-one*) exit 1;;
  *full-stop*) {prints(**{"continue": False})};;
esac
"""
RUN_GUARD = '"$CLAUDE_PLUGIN_ROOT/guard.sh"'
CALLS = """
- {bash: echo exit-two, expect: block, message: Not that.}
- {bash: echo deny-it, expect: block, message: Why deny.}
- {bash: echo ask-me, expect: ask, message: Why ask.}
- {bash: echo warn-me, expect: warn, message: Careful.}
- {bash: echo tell-it, expect: allow, context: Mind the gap.}
- {bash: echo wrong-place, expect: allow}
- {bash: echo exit-one, expect: allow}
- {read: missing/exit-two.txt, expect: block}
- {read: missing/plain.txt, expect: allow}
- {read: /no/such/exit-two, expect: block}
- {write: a.txt, content: deny-it, expect: block}
- {write: a.txt, content: ask-me, expect: ask}
- {write: ~/b.txt, expect: allow}
- {edit: a.txt, old: exit-two, expect: block}
- {edit: c.txt, content: warn-me, expect: warn}
- {edit: /no/such/exit-two, expect: block}
- {edit: ~/c.txt, content: deny-it, expect: block}
- {edit: n.ipynb, content: deny-it, expect: block}
- {write: there.txt, content: deny-it, files: {there.txt: old}, expect: block}
- {edit: there.txt, files: {there.txt: old}, expect: allow}
- {write: .claude/settings.json, content: deny-it, expect: block}
- {tool: grep, input: {pattern: exit-two, -i: true, head_limit: 5}, expect: block}
- {tool: WebFetch, input: {url: "https://example.com/deny-it"}, expect: block}
- {tool: mcp__github__delete_repo, input: {repo: ask-me}, expect: ask}
- {tool: Agent, expect: allow}
- {prompt: say exit-two, expect: block, message: Not that.}
- {prompt: say warn-me, expect: warn}
- {prompt: hello, expect: allow, context: House rules.}
"""


def unvaried(scenarios):
    return scenarios.replace("expect:", "vary: false, expect:")


def test_every_verdict_on_every_kind_of_call(host, reference_host, tmp_path, plugin_test):
    is_varied = host.release == reference_host.release  # a fresh plugin's test has variations on every build
    scenarios = CALLS if is_varied else unvaried(CALLS)
    files = hooks_file(PreToolUse=RUN_GUARD, UserPromptSubmit=RUN_GUARD, SessionStart="echo House rules.")
    root = plugin(tmp_path / "p", files | {"guard.sh": GUARD, "tests/all.yaml": scenarios})
    assert f"{CALLS.count('expect') + is_varied} passed" in plugin_test(host, root, "-k", "all.yaml").text


def test_a_failure_shows_both_verdicts_and_the_hooks_own_words(reference_host, tmp_path, plugin_test):
    scenarios = """
    - {name: ends the session, bash: echo full-stop, expect: warn}
    - {name: too strict, bash: echo exit-two, expect: allow}
    - {name: other words, bash: echo deny-it, expect: block, message: Something else}
    - {name: told, bash: echo tell-it, expect: allow}
    - {name: stale context, bash: echo plain, expect: allow, context: Mind the gap.}
    - {name: invalid input, tool: Bash, input: {timeout: soon}, expect: block}
    - {name: no such skill, skill: deplyo, expect: allow}
    """
    files = {"guard.sh": GUARD, "tests/a.yaml": scenarios, "skills/deploy/SKILL.md": markdown()}
    done = plugin_test(
        reference_host, plugin(tmp_path / "p", hooks_file(PreToolUse=RUN_GUARD) | files), "-k", "a.yaml", status=1
    )
    assert "tests/a.yaml:3: expected allow, observed block. hook PreToolUse:Bash, exit 2 stderr: Not that." in done.text
    assert "expected a message with: Something else observed:" in done.text
    assert "expected context with: Mind the gap." in done.text
    assert "could not be tried: Claude Code refused the call itself: InputValidationError" in done.text
    assert "has no skill deplyo. Did you mean p:deploy?" in done.text
    assert "6 failed, 2 passed" in done.text


def test_a_refused_opening_prompt_is_no_block_of_the_call(reference_host, tmp_path, plugin_test):
    files = hooks_file(UserPromptSubmit="exit 2") | {"tests/a.yaml": "- {bash: ls, expect: block}"}
    done = plugin_test(reference_host, plugin(tmp_path / "p", files), "-k", "a.yaml", status=1)
    assert "the prompt that opens the session was refused" in done.text


def test_a_permission_request_hook_is_heard_when_it_refuses(host, tmp_path, plugin_test):
    refuse = specific("PermissionRequest", decision={"behavior": "deny", "message": "Never."})
    scenarios = "[{bash: touch secret, expect: block, message: Never.}, {bash: touch plain, expect: allow}]"
    files = hooks_file(PermissionRequest=f"grep -q secret && sleep 0.3 && {refuse}; true") | {"tests/a.yaml": scenarios}
    assert "3 passed" in plugin_test(host, plugin(tmp_path / "p", files), "-k", "a.yaml").text


def test_a_mod_gives_verdicts_too(host, tmp_path, plugin_test):
    if not host.since("2.1.295"):
        pytest.skip("this build has no mods")
    check = """on('tool.check', async ($, e, next) => {
        const beneath = await next(e), decision = e.input.command.split(' ')[1];
        return decision === 'plain' ? beneath : {decision, reason: 'The mod says so.'};
    })"""
    scenarios = """
    - {bash: echo deny, expect: block, message: The mod says so., vary: false}
    - {bash: echo ask, expect: ask, message: The mod says so., vary: false}
    - {bash: echo allow, expect: allow}
    - {bash: echo plain, expect: allow}
    """
    root = plugin(tmp_path / "p", mod(check) | {"tests/a.yaml": scenarios})
    assert "4 passed" in plugin_test(host, root, "-k", "a.yaml").text
    assert {path.name for path in (root / ".claude-plugin").iterdir()} == {"plugin.json"}


def test_options_files_and_an_earlier_skill_set_the_scene(host, tmp_path, plugin_test):
    scenarios = """
    - {bash: ls, expect: allow}
    - {bash: ls, options: {strict: true}, expect: block}
    - {bash: ls, files: {FROZEN: }, expect: block}
    - {bash: ls, after: careful, expect: block}
    """
    files = hooks_file(PreToolUse='[ "$CLAUDE_PLUGIN_OPTION_STRICT" != true ] && [ ! -e FROZEN ] || exit 2')
    files |= {"skills/careful/SKILL.md": markdown(hooks={"PreToolUse": [matcher_group("exit 2")]})}
    files |= {"tests/a.yaml": unvaried(scenarios)}
    root = plugin(tmp_path / "p", files, userConfig={"strict": option(type="boolean")})
    assert "4 passed" in plugin_test(host, root, "-k", "a.yaml").text
