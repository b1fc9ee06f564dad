"""Faults that only the host's behaviour shows. Each plugin holds many, and has a twin with their repairs."""

import pytest
from samples import hooks_file, markdown, matcher_group, plugin, prints, specific

ROOT = '"${CLAUDE_PLUGIN_ROOT}"'
COMMAND = "import json, sys; command = json.loads(sys.stdin.buffer.read())['tool_input']['command']"
DENY = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason"'


def answers(pick):
    note = {"additionalContext": "A note."}
    start = [
        specific("SessionStart", **pick({"context": note}, note | {"additional_context": "For another agent."})),
        f"yes A rule. | head -{pick(2000, 200)}",
        f'echo "export {pick("CLAUDE_PLUGIN_DATA", "OWN_DATA")}=here" >> "$CLAUDE_ENV_FILE"',
    ]
    rules = pick(["Bash(touch *)|Bash(mkdir *)"], ["Bash(touch *)", "Bash(mkdir:*)", "Edit(*.ts)"])
    worktree = f"git worktree add -q ../made && cd ../made && echo {pick('Created ', '')}$PWD"
    hold = pick("", "grep -q 'active\": *true' || ") + prints(decision="block", reason="More.")
    approval = pick({"permissionDecision": "allow"}, {"decision": {"behavior": "allow"}})
    crash = f"python3 -c '{pick('{}[0]', 'pass')}'"
    files = hooks_file(
        SessionStart=[*map(matcher_group, start), *pick([{"hooks": [{"type": "prompt", "prompt": "Read it."}]}], [])],
        PreToolUse=[matcher_group(pick("echo Checking; ", "") + specific("PreToolUse", **note), "WebFetch")],
        PostToolUse=[matcher_group("true", **{"if": rule}) for rule in rules],
        PreCompact=pick(specific("PreCompact", **note), "echo A note."),
        SubagentStart=matcher_group(crash, "Explore"),
        PostCompact=crash,
        PermissionRequest=matcher_group(specific("PermissionRequest", **approval), "Read"),
        Stop=hold,
        SubagentStop=matcher_group(hold, "general-purpose"),
        SessionEnd=matcher_group("sleep 3", **pick({"timeout": 30}, {"async": True})),
        WorktreeCreate=worktree,
    )
    server = {"command": "true", pick("fileExtensions", "extensionToLanguage"): {".toy": "toy"}}
    return files | {".lsp.json": {"toy": server}}


def parts(pick):
    files = {
        **{f"agents/{name}.md": markdown(name=pick("same", name)) for name in ("one", "two")},
        "agents/auditor.md": markdown(tools="Read", skills=["style"]),
        "skills/style/SKILL.md": markdown(**pick({"disable_model_invocation": True}, {"user_invocable": False})),
        "skills/audit/SKILL.md": markdown("Audit $ARGUMENTS", context="fork", agent=pick("auditor", "p:auditor")),
        "skills/plan/SKILL.md": markdown(),
        f"commands/{pick('plan', 'start')}.md": markdown(),
        "skills/state/SKILL.md": markdown("!`sh state.sh`", **pick({}, {"allowed_tools": "Bash(sh *)"})),
        "tests/a.yaml": f"- {{skill: audit, args: src, expect: allow, context: Audit {pick('lib', 'src')}}}",
    }
    long = markdown(description="Many words. " * pick(120, 1), user_invocable=False)
    return files | {f"skills/s{number}/SKILL.md": long for number in range(pick(24, 1))}


def guards(pick):
    """Each refuses one word."""
    refuse = "; sys.exit(2 * ('{}' in command))"
    careful = {word: f'python3 -c "{COMMAND}{refuse.format(word)}"' for word in ("cut", "lined", "ascii", "pasted")}
    careless = {
        "cut": """sed -n 's/.*"command": *"\\([^"]*\\)".*/\\1/p' | grep -q cut && exit 2; exit 0""",
        "lined": careful["lined"].replace("in command", "in command.splitlines()[0]"),
        "ascii": careful["ascii"].replace(
            "; sys.exit(2", "; 'ascii' in command and command.encode('ascii'); sys.exit(2"
        ),
        "pasted": f"python3 {ROOT}/pasted.py",
    }
    search = pick('echo "$text" | grep -q piped', 'grep -q piped <<<"$text"')
    groups = [matcher_group(command, "Bash", onFailure="block") for command in pick(careless, careful).values()]
    scenarios = [f"{{bash: echo {word}, expect: block}}" for word in careful]
    return hooks_file(PreToolUse=[*groups, matcher_group(f"bash {ROOT}/piped.sh", "Write")]) | {
        "pasted.py": f"""{COMMAND}\nif 'pasted' in command: print('{DENY}: "' + command + '"}}}}')""",
        "piped.sh": f"set -o pipefail; text=$(sed 's/\\\\n/\\n/g'); if {search}; then exit 2; fi",
        "tests/a.yaml": f"[{', '.join(scenarios)}, {{write: a.txt, content: piped, expect: block}}]",
    }


KINDS = {
    answers: (
        "loads",
        [
            "SessionStart hook Claude Code ignores hookSpecificOutput.context",
            "SessionStart hook its context of 15.6KB is cut",
            "SessionStart hook it exports CLAUDE_PLUGIN_DATA",
            "SessionStart hook Claude Code rejects it: prompt-type hooks",
            "PreToolUse hook Claude Code takes its answer for plain text",
            "its `if` never matches: Bash with touch example",
            "PreCompact hook Claude Code rejects its answer",
            "SubagentStart hook it crashes during ordinary work",
            "PostCompact hook it crashes during ordinary work",
            "FAIL a PermissionRequest hook Claude Code rejects its answer",
            "a Stop hook it sends the model back to work until",
            "SubagentStop hook it sends the model back to work until",
            "SessionEnd hook Claude Code cancelled it",
            "WorktreeCreate hook no worktree can be made",
            "LSP config validation failed",
        ],
    ),
    parts: (
        "",
        [
            "its name, p:same, starts agents/",
            "it does not get the text of the skill p:style",
            "it does not run as p:auditor",
            "the text of skills/plan/SKILL.md did not reach the model",
            "Allow each of its `!` commands",
            "expected context with: Audit lib",
            "the list of skills it has no room for",
        ],
    ),
    guards: (
        "a.yaml",
        [
            "FAIL echo cut is refused after a quoted argument",
            "FAIL echo lined is refused on a second line",
            "FAIL echo ascii is refused with non-ASCII text",
            "FAIL echo pasted is refused after a quoted argument",
            "FAIL write a.txt with piped is refused inside 200 kB",
        ],
    ),
}


@pytest.mark.parametrize("family", KINDS, ids=lambda family: family.__name__)
def test_each_fault_fails_and_no_repair_does(reference_host, tmp_path, plugin_test, family):
    keyword, expected = KINDS[family]
    faulty = plugin(tmp_path / "faulty/p", family(lambda fault, _: fault))
    text = plugin_test(reference_host, faulty, "-k", keyword, status=1).text
    assert [words for words in expected if words not in text] == [], text
    repaired = plugin(tmp_path / "repaired/p", family(lambda _, repair: repair))
    assert "not fired" not in plugin_test(reference_host, repaired, "-k", keyword).text


def test_a_guard_behind_node_e_is_found_with_its_script(reference_host, tmp_path, plugin_test):
    load = "require(require('path').join(process.env.CLAUDE_PLUGIN_ROOT, 'lib', 'gu' + 'ard'))"
    command = f'node -e "try {{ {load} }} catch {{}}"'
    script = "process.exitCode = 2 * require('fs').readFileSync(0, 'utf8').includes('--force')"
    root = plugin(tmp_path / "p", hooks_file(PreToolUse=matcher_group(command, "Bash")) | {"lib/guard.js": script})
    assert (
        "FAIL PreToolUse Bash OPEN OPEN OPEN OPEN" in plugin_test(reference_host, root, "-k", "closed", status=1).text
    )
    root = plugin(root, hooks_file(PreToolUse=matcher_group(command, "Bash", onFailure="block")))
    assert "OPEN OPEN blocked blocked" in plugin_test(reference_host, root, "-k", "closed", status=1).text


def test_a_refusal_that_comes_from_a_broken_hook_is_no_pass(reference_host, tmp_path, plugin_test):
    broken = {"Bash": "python3 -c '{}[0]'", "Read": prints(decision="never")}
    files = hooks_file(PreToolUse=[matcher_group(command, tool, onFailure="block") for tool, command in broken.items()])
    files |= {"tests/a.yaml": "[{bash: ls, expect: block, vary: false}, {read: a, expect: block}]"}
    text = plugin_test(reference_host, plugin(tmp_path / "p", files), "-k", "a.yaml", status=1).text
    assert "observed block, but only because a hook crashes" in text
    assert "Claude Code rejects its answer" in text


def test_a_hook_that_only_reads_like_a_guard_gets_a_note(reference_host, tmp_path, plugin_test):
    files = hooks_file(PreToolUse=matcher_group(f"sh {ROOT}/a.sh", "Bash")) | {
        "a.sh": "if grep -q rare; then exit 2; fi"
    }
    done = plugin_test(reference_host, plugin(tmp_path / "p", files), "-k", "closed")
    assert "note PreToolUse Bash blocked OPEN OPEN OPEN" in done.text
