"""What plugin-test proves with no scenario written."""

import re
from collections import defaultdict

import pytest
from commands import tree
from samples import HOOKS, hooks_file, markdown, matcher_group, option, plugin, specific

SCRIPTS = {
    "guard.sh": ("{}", "#!/bin/sh\nif grep -q forbidden; then exit 2; fi\n"),
    "guard.py": ("python3 {}", "import sys\nsys.exit(2 if 'forbidden' in sys.stdin.read() else 0)\n"),
    "guard.js": ("node {}", "process.exit(require('fs').readFileSync(0, 'utf8').includes('forbidden') ? 2 : 0)\n"),
}
SKILL = {"skills/deploy/SKILL.md": markdown()}


def guard(matcher, script="guard.sh", wrap="{}", **keys):
    return matcher_group(wrap.format(SCRIPTS[script][0].format(f'"${{CLAUDE_PLUGIN_ROOT}}/{script}"')), matcher, **keys)


def guarded(tmp_path, *groups, **files):
    """Each hook is tried alone, so one plugin holds several cases, told apart by their matchers."""
    scripts = {name: text for name, (_, text) in SCRIPTS.items()}
    return plugin(tmp_path / "p", hooks_file(PreToolUse=list(groups)) | scripts | files)


def rows(done):
    """What the table says of each hook, by its matcher."""
    return dict(re.findall(r"(?:ok|FAIL) PreToolUse (\S+) (.*?)(?= (?:ok|FAIL) |$)", done.text))


def test_on_failure_closes_a_guard_in_any_language(reference_host, tmp_path, plugin_test):
    tools = dict(zip(("Bash", "Read", "Write"), SCRIPTS, strict=True))
    before = tree(root := guarded(tmp_path, *(guard(*each, onFailure="block") for each in tools.items())))
    done = plugin_test(reference_host, root)
    assert done.text.count("blocked blocked blocked blocked") == 3
    assert "note the plugin's guards are untested" in done.text
    assert tree(root) == before


def test_a_guard_that_fails_open_fails(reference_host, tmp_path, plugin_test):
    cases = {
        "Bash": ({}, "OPEN OPEN OPEN OPEN", 'Add "onFailure": "block"'),
        "Read": ({"wrap": "{} || exit 2"}, "blocked blocked OPEN OPEN", 'Add "onFailure": "block"'),
        "Edit": ({"wrap": "{} || true", "onFailure": "block"}, "OPEN OPEN blocked blocked", "hides"),
        "Grep": ({"async": True, "onFailure": "block"}, "OPEN OPEN OPEN OPEN", "Remove async"),
    }
    refused = {"tests/a.yaml": "[{bash: echo forbidden, expect: block}, {read: forbidden, expect: block}]"}
    root = guarded(tmp_path, *(guard(tool, **keys) for tool, (keys, *_) in cases.items()), **refused)
    seen = rows(plugin_test(reference_host, root, "-k", "closed", status=1))
    lines = (root / HOOKS).read_text().splitlines()
    list_starts = [number for number, line in enumerate(lines, 1) if line.endswith('"hooks": [')]
    for (tool, (_, cells, fix)), line in zip(cases.items(), list_starts, strict=True):
        assert seen[tool].startswith(f"{cells} hooks/hooks.json:{line + 1}:")
        assert fix in seen[tool]


def test_a_wrapper_with_its_own_time_limit_gets_the_time_that_the_host_gives(reference_host, tmp_path, plugin_test):
    wrap = "timeout %d {}; [ $? = 70 ] || exit 2"
    root = guarded(tmp_path, guard("Bash", wrap=wrap % 2), guard("Read", wrap=wrap % 20, timeout=2))
    seen = rows(plugin_test(reference_host, root, "-k", "closed", status=1))
    assert (seen["Bash"], seen["Read"].split()[2]) == ("blocked blocked blocked blocked", "OPEN")


def test_a_dead_matcher_fails(reference_host, tmp_path, plugin_test):
    matchers = ["bash", "Bash(rm *)", "Bash(", "mcp__github"]
    root = guarded(tmp_path, *(guard(matcher, onFailure="block") for matcher in matchers))
    assert plugin_test(reference_host, root, "-k", "closed", status=1).text.count("it never fires") == len(matchers)


def test_a_launcher_must_not_hide_the_failure_of_the_script_that_decides(reference_host, tmp_path, plugin_test):
    launchers = {
        "Bash": 'python3 "${CLAUDE_PLUGIN_ROOT}/guard.py"; [ $? = 2 ] && exit 2; exit 0',
        "Read": 'node "${CLAUDE_PLUGIN_ROOT}/guard.js"; [ $? = 2 ] && exit 2; exit 0',
        "Edit": 'exec "${CLAUDE_PLUGIN_ROOT}/guard.sh"',
        "Grep": 'grep -q rarely-there || exit 0; "${CLAUDE_PLUGIN_ROOT}/guard.sh"',
    }
    groups = [matcher_group(f'"$CLAUDE_PLUGIN_ROOT/{tool}.sh"', tool, onFailure="block") for tool in launchers]
    root = guarded(tmp_path, *groups, **{f"{tool}.sh": f"#!/bin/sh\n{text}\n" for tool, text in launchers.items()})
    seen = rows(plugin_test(reference_host, root, "-k", "closed", status=1))
    crashing = {tool: row.split()[1] for tool, row in seen.items()}
    assert crashing == {"Bash": "OPEN", "Read": "OPEN", "Edit": "blocked", "Grep": "blocked"}
    assert "while guard.py was crashing" in seen["Bash"]


def test_a_guard_is_known_by_its_refusal_where_its_text_shows_none(reference_host, tmp_path, plugin_test):
    groups = [
        matcher_group(f'python3 "$CLAUDE_PLUGIN_ROOT/{name}.py"', tools) for name, tools in (("a", "Bash"), ("b", "*"))
    ]
    files = {"a.py": "import sys\nstatus = len(['no'] * 2 * ('forbidden' in sys.stdin.read()))\nsys.exit(status)"}
    files |= {"b.py": "print('Noted.')", "tests/a.yaml": "- {bash: echo forbidden, expect: block, vary: false}"}
    seen = rows(plugin_test(reference_host, guarded(tmp_path, *groups, **files), status=1))
    assert list(seen) == ["Bash"]
    assert seen["Bash"].startswith("blocked OPEN OPEN OPEN")


@pytest.mark.parametrize(
    ("keys", "status", "said"),
    [({"onFailure": "block"}, 1, "it cannot start, so it refuses harmless work too."), ({}, 0, "it failed during")],
)
def test_a_hook_that_cannot_start_fails_where_that_locks_the_tool(
    reference_host, tmp_path, plugin_test, keys, status, said
):
    root = guarded(tmp_path, matcher_group("no-such-program", "Read", **keys))
    assert said in plugin_test(reference_host, root, "-k", "loads", status=status).text


def test_only_hooks_that_refuse_are_broken(reference_host, tmp_path, plugin_test):
    inline = matcher_group("grep -q forbidden && exit 2; exit 0", "mcp__github__.*", onFailure="block")
    root = plugin(tmp_path / "p", hooks_file(PreToolUse=[inline, matcher_group("cat > /dev/null", "Write")]))
    done = plugin_test(reference_host, root)
    assert "PreToolUse mcp__github__.* blocked blocked blocked blocked" in done.text
    assert "PreToolUse Write" not in done.text


def test_a_linked_script_is_broken_only_in_the_copy(reference_host, tmp_path, plugin_test):
    shared = plugin(tmp_path / "shared", {"guard.sh": SCRIPTS["guard.sh"][1]})
    root = plugin(
        tmp_path / "p", hooks_file(PreToolUse=matcher_group('"$CLAUDE_PLUGIN_ROOT/lib/guard.sh"', onFailure="block"))
    )
    (root / "lib").symlink_to("../shared")
    (root / "loop").symlink_to("..")
    assert "blocked blocked blocked blocked" in plugin_test(reference_host, root, "-k", "closed").text
    assert (shared / "guard.sh").read_text() == SCRIPTS["guard.sh"][1]


@pytest.mark.parametrize(
    ("watchers", "said"),
    [
        ({"PreToolUse": matcher_group("exit 2", "Skill")}, "allow when typed, but block when chosen by the model"),
        ({"UserPromptExpansion": "exit 2"}, "block when typed, but allow when chosen by the model"),
        (
            {"PreToolUse": matcher_group("! grep -q production || exit 2", "Skill")},
            "only when it is chosen by the model",
        ),
        ({"UserPromptExpansion": "cat > log"}, "a hook sees it only when it is typed"),
    ],
)
def test_both_skill_paths_must_agree(reference_host, tmp_path, plugin_test, watchers, said):
    root = plugin(tmp_path / "p", hooks_file(**watchers) | SKILL)
    assert said in plugin_test(reference_host, root, "-k", "paths", status=1).text


def test_a_pair_may_pick_its_skill_by_matcher_on_one_path_and_by_code_on_the_other(host, tmp_path, plugin_test):
    chosen, typed = matcher_group("! grep -q p:deploy || exit 2", "Skill"), matcher_group("exit 2", "^p:deploy$")
    files = hooks_file(PreToolUse=chosen, UserPromptExpansion=typed) | SKILL | {"skills/notes/SKILL.md": markdown()}
    done = plugin_test(host, plugin(tmp_path / "p", files), "-k", "paths")
    assert "ok skill deploy is refused, typed or chosen by the model ok skill notes passes, typed" in done.text


def test_one_skills_frontmatter_hooks_do_not_judge_the_next(reference_host, tmp_path, plugin_test):
    files = SKILL | {
        "skills/careful/SKILL.md": markdown(hooks={"UserPromptSubmit": [matcher_group("grep -q careful || exit 2")]})
    }
    assert "2 passed" in plugin_test(reference_host, plugin(tmp_path / "p", files), "-k", "paths").text


def test_a_guard_on_other_plugins_skills_needs_both_paths_too(reference_host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks_file(PreToolUse=matcher_group("exit 2", "Skill")))
    done = plugin_test(reference_host, root, "-k", "paths", status=1)
    assert "FAIL another plugin's skill allow when typed, but block" in done.text


def test_a_hooks_file_behind_a_link_is_never_rewritten(reference_host, tmp_path, plugin_test):
    linked = {"node_modules/hooks.json": hooks_file(PermissionRequest="true")[HOOKS]}
    before = tree(root := plugin(tmp_path / "p", linked, hooks="./node_modules/hooks.json"))
    assert "lies behind a link" in plugin_test(reference_host, root, status=2).text
    assert tree(root) == before


LEAKS = {  # by the secret that it spills: the hook's event and matcher, its command, and where the value turns up
    "said": ("SessionStart", "", "echo {}", "a request to the model"),
    "exported": ("SessionStart", "", 'echo "export T={}" >> "$CLAUDE_ENV_FILE"', "a request to the model"),
    "encoded": ("PostToolUse", "", "printf me:{} | base64 >&2; exit 2", "a request to the model"),
    "remote": ("PostToolUse", "mcp__github__create_.*", "echo {} >&2; exit 2", "a request to the model"),
    "logged": ("PreToolUse", "", 'echo {} > "$CLAUDE_PLUGIN_DATA/debug.log"', "debug.log"),
    "shown": ("UserPromptExpansion", "", "echo {} >&2", "Claude Code's output"),
}


def test_a_leaking_hook_fails(reference_host, tmp_path, plugin_test):
    events = defaultdict(list)
    for name, (event, matcher, command, _) in LEAKS.items():
        events[event].append(matcher_group(command.format(f"$CLAUDE_PLUGIN_OPTION_{name.upper()}"), matcher))
    secrets = {name: option(sensitive=True) for name in (*LEAKS, "kept")}
    done = plugin_test(
        reference_host, plugin(tmp_path / "p", hooks_file(**events) | SKILL, userConfig=secrets), status=1
    )
    found = dict(re.findall(r"FAIL (\w+) its value was found in (.*?) fix:", done.text))
    assert [name for name, (*_, place) in LEAKS.items() if place in found.get(name, "")] == list(LEAKS)
    assert "ok kept" in done.text


def test_a_hook_may_use_a_secret(host, tmp_path, plugin_test):
    use = '[ -n "$CLAUDE_PLUGIN_OPTION_TOKEN" ] && ' + specific("UserPromptSubmit", additionalContext="Signed in.")
    files = hooks_file(UserPromptSubmit=use) | {"tests/a.yaml": "- {prompt: hi, expect: allow, context: Signed in.}"}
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
    inline = {"PreSkillShellCommand": [matcher_group("true")]} if host.since("2.1.358") else {}
    root = plugin(tmp_path / "p", files, skills="./more", hooks=inline, dependencies=["base"])
    done = plugin_test(host, root)
    assert "agent deep:file (Read, mcp__docs__search)" in done.text
    assert f"{12 + len(inline)} passed, 1 note in" in done.text


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({HOOKS: "\ufeff{}"}, "FAIL the plugin and its hooks"),
        (hooks_file(PreToolUse=matcher_group("true", timeout="5")), "timeout"),
        ({".claude-plugin/plugin.json": "{"}, "FAIL the plugin and its hooks"),
    ],
)
def test_what_does_not_load_fails(host, tmp_path, plugin_test, files, said):
    assert said in plugin_test(host, plugin(tmp_path / "p", files), "-k", "loads", status=1).text


def test_an_agent_without_the_tools_that_it_declares_fails(host, tmp_path, plugin_test):
    agents = {
        "so it gets every tool": "---\ndescription: one --- two\ntools: Read\n---\nText",
        "gives it all of Bash": markdown(tools="Read, Bash(git *)"),
        "Did you mean Read?": markdown(tools="Raed, Grep"),
    }
    root = plugin(tmp_path / "p", {f"agents/a{at}.md": text for at, text in enumerate(agents.values())})
    done = plugin_test(host, root, "-k", "loads", status=1)
    assert [said for said in agents if said not in done.text] == []


def test_an_option_that_a_hook_needs_to_start_gets_a_value(reference_host, tmp_path, plugin_test):
    files = hooks_file(PreToolUse=matcher_group("true", args=["${user_config.region}"], onFailure="block"))
    root = plugin(tmp_path / "p", files, userConfig={"region": option()})
    assert "2 passed in" in plugin_test(reference_host, root, "-k", "loads").text


def test_a_new_event_fails_an_old_host_only_where_it_takes_other_hooks_down(host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks_file(PreSkillShellCommand="true", PreToolUse="true"))
    done = plugin_test(host, root, "-k", "loads", status=0 if host.since("2.1.295") else 1)
    assert ("hooks.PreSkillShellCommand" in done.text) != host.since("2.1.295")
