"""What plugin-test proves with no scenario written."""

import pytest
from commands import tree
from handwritten import HOOKS, hook, hooks, markdown, option, plugin, specific

SCRIPTS = {
    "guard.sh": ("{}", "#!/bin/sh\nif grep -q forbidden; then exit 2; fi\n"),
    "guard.py": ("python3 {}", "import sys\nsys.exit(2 if 'forbidden' in sys.stdin.read() else 0)\n"),
    "guard.js": ("node {}", "process.exit(require('fs').readFileSync(0, 'utf8').includes('forbidden') ? 2 : 0)\n"),
}
SKILL = {"skills/deploy/SKILL.md": markdown()}


def guarded(tmp_path, script="guard.sh", matcher="Bash", wrap="{}", **keys):
    start, text = SCRIPTS[script]
    command = wrap.format(start.format(f'"${{CLAUDE_PLUGIN_ROOT}}/{script}"'))
    return plugin(tmp_path / "p", hooks(PreToolUse=hook(command, matcher, **keys)) | {script: text})


@pytest.mark.parametrize("script", SCRIPTS)
def test_on_failure_closes_a_guard_in_any_language(reference_host, tmp_path, plugin_test, script):
    root = guarded(tmp_path, script, onFailure="block")
    assert "PreToolUse Bash blocked blocked blocked blocked" in plugin_test(reference_host, root, "-k", "closed").text
    assert (root / script).read_text() == SCRIPTS[script][1]


@pytest.mark.parametrize(
    ("keys", "row", "fix"),
    [
        ({}, "OPEN OPEN OPEN OPEN", 'Add "onFailure": "block"'),
        ({"wrap": "{} || exit 2"}, "blocked blocked OPEN OPEN", 'Add "onFailure": "block"'),
        ({"wrap": "{} || true", "onFailure": "block"}, "OPEN OPEN blocked blocked", "hides"),
        ({"async": True, "onFailure": "block"}, "OPEN OPEN OPEN OPEN", "Remove async"),
    ],
)
def test_a_guard_that_fails_open_fails(reference_host, tmp_path, plugin_test, keys, row, fix):
    done = plugin_test(reference_host, guarded(tmp_path, **keys), "-k", "closed", status=1)
    assert f"PreToolUse Bash {row} hooks/hooks.json:1:" in done.text
    assert fix in done.text


def test_a_wrapper_with_its_own_time_limit_gets_that_time(host, tmp_path, plugin_test):
    root = guarded(tmp_path, wrap="timeout 2 {}; [ $? = 70 ] || exit 2")
    assert "blocked blocked blocked blocked" in plugin_test(host, root, "-k", "closed").text


@pytest.mark.parametrize("matcher", ["bash", "Bash(rm *)", "Bash(", "mcp__github"])
def test_a_dead_matcher_fails(reference_host, tmp_path, plugin_test, matcher):
    root = guarded(tmp_path, matcher=matcher, onFailure="block")
    assert "it never fires" in plugin_test(reference_host, root, "-k", "closed", status=1).text


def test_only_hooks_that_refuse_are_broken(reference_host, tmp_path, plugin_test):
    inline = hook("grep -q forbidden && exit 2; exit 0", "mcp__github__.*", onFailure="block")
    root = plugin(tmp_path / "p", hooks(PreToolUse=[inline, hook("cat > /dev/null", "Write")]))
    done = plugin_test(reference_host, root)
    assert "PreToolUse mcp__github__.* blocked blocked blocked blocked" in done.text
    assert "PreToolUse Write" not in done.text


def test_a_linked_script_is_broken_only_in_the_copy(reference_host, tmp_path, plugin_test):
    shared = plugin(tmp_path / "shared", {"guard.sh": SCRIPTS["guard.sh"][1]})
    root = plugin(tmp_path / "p", hooks(PreToolUse=hook('"$CLAUDE_PLUGIN_ROOT/lib/guard.sh"', onFailure="block")))
    (root / "lib").symlink_to("../shared")
    (root / "loop").symlink_to("..")
    assert "blocked blocked blocked blocked" in plugin_test(reference_host, root, "-k", "closed").text
    assert (shared / "guard.sh").read_text() == SCRIPTS["guard.sh"][1]


@pytest.mark.parametrize(
    ("watchers", "status", "said"),
    [
        ({"PreToolUse": hook("exit 2", "Skill")}, 1, "allow when typed, but block when chosen by the model"),
        ({"UserPromptExpansion": "exit 2"}, 1, "block when typed, but allow when chosen by the model"),
        ({"PreToolUse": hook("exit 2", "Skill"), "UserPromptExpansion": "exit 2"}, 0, "ok deploy: block"),
        ({"PreToolUse": hook("true", "Skill")}, 0, "a hook sees it only when it is chosen by the model"),
    ],
)
def test_both_skill_paths_must_agree(host, tmp_path, plugin_test, watchers, status, said):
    root = plugin(tmp_path / "p", hooks(**watchers) | SKILL)
    assert said in plugin_test(host, root, "-k", "paths", status=status).text


def test_a_guard_on_other_plugins_skills_needs_both_paths_too(reference_host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks(PreToolUse=hook("exit 2", "Skill")))
    assert "allow when typed, but block" in plugin_test(reference_host, root, "-k", "paths", status=1).text


def test_a_hooks_file_behind_a_link_is_never_rewritten(reference_host, tmp_path, plugin_test):
    linked = {"node_modules/hooks.json": hooks(PermissionRequest="true")[HOOKS]}
    before = tree(root := plugin(tmp_path / "p", linked, hooks="./node_modules/hooks.json"))
    assert "lies behind a link" in plugin_test(reference_host, root, status=2).text
    assert tree(root) == before


TOKEN = "$CLAUDE_PLUGIN_OPTION_TOKEN"


@pytest.mark.parametrize(
    ("event", "command", "place"),
    [
        ("SessionStart", f'echo "{TOKEN}"', "a request to the model"),
        ("SessionStart", f'echo "export T={TOKEN}" >> "$CLAUDE_ENV_FILE"', "a request to the model"),
        ("PostToolUse", f'printf "me:{TOKEN}" | base64 >&2; exit 2', "a request to the model"),
        ("PreToolUse", 'env > "$CLAUDE_PLUGIN_DATA/debug.log"', "debug.log"),
        ("UserPromptExpansion", f'echo "{TOKEN}" >&2', "Claude Code's output"),
    ],
)
def test_a_leaking_hook_fails(reference_host, tmp_path, plugin_test, event, command, place):
    secrets = {"token": option(sensitive=True), "other": option(sensitive=True)}
    root = plugin(tmp_path / "p", hooks(**{event: command}) | SKILL, userConfig=secrets)
    done = plugin_test(reference_host, root, status=1)
    assert place in done.text.partition("FAIL token its value was found in")[2]
    assert ("ok other" in done.text) == ("env >" not in command)


def test_a_hook_may_use_a_secret(host, tmp_path, plugin_test):
    use = f'[ -n "{TOKEN}" ] && ' + specific("UserPromptSubmit", additionalContext="Signed in.")
    files = hooks(UserPromptSubmit=use) | {"tests/a.yaml": "- {prompt: hi, expect: allow, context: Signed in.}"}
    root = plugin(tmp_path / "p", files, userConfig={"token": option(sensitive=True, required=True)})
    assert "No secret leaks ok token" in plugin_test(host, root).text


def test_every_layout_loads(host, tmp_path, plugin_test):
    files = {
        "skills/typed/SKILL.md": markdown(disable_model_invocation=True),
        "skills/chosen/SKILL.md": markdown(user_invocable=False),
        "more/renamed/SKILL.md": markdown(name="other-name"),
        "skills/forked/SKILL.md": markdown(context="fork"),
        "commands/git/sync.md": "No frontmatter.",
        "agents/deep/file.md": markdown(name="reader", tools="Read, mcp__docs__search"),
        "agents/any.md": markdown(),
        "agents/old.md": markdown(tools="Read, KillShell, BashOutput"),
    }
    inline = {"PreSkillShellCommand": [hook("true")]} if host.since("2.1.358") else {}
    root = plugin(tmp_path / "p", files, skills="./more", hooks=inline, dependencies=["base"])
    done = plugin_test(host, root)
    assert "agent deep:file (Read, mcp__docs__search)" in done.text
    assert "12 passed in" in done.text


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({HOOKS: "\ufeff{}"}, "FAIL the plugin and its hooks"),
        (hooks(PreToolUse=hook("true", timeout="5")), "timeout"),
        ({".claude-plugin/plugin.json": "{"}, "FAIL the plugin and its hooks"),
        ({"agents/a.md": "---\ndescription: one --- two\ntools: Read\n---\nText"}, "so it gets every tool"),
        ({"agents/a.md": markdown(tools="Read, Bash(git *)")}, "gives it all of Bash"),
        ({"agents/a.md": markdown(tools="Raed, Grep")}, "Did you mean Read?"),
    ],
)
def test_what_does_not_load_fails(host, tmp_path, plugin_test, files, said):
    assert said in plugin_test(host, plugin(tmp_path / "p", files), "-k", "loads", status=1).text


def test_a_new_event_fails_an_old_host_only_where_it_takes_other_hooks_down(host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks(PreSkillShellCommand="true", PreToolUse="true"))
    done = plugin_test(host, root, "-k", "loads", status=0 if host.since("2.1.295") else 1)
    assert ("hooks.PreSkillShellCommand" in done.text) != host.since("2.1.295")
