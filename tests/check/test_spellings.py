"""Known faults in other spellings, and working scripts that resemble faulty ones. The labels are model-labelled."""

import json

import pytest
from rulecases.links import LONG, PLAIN, command
from samples import (
    DENY,
    JS_INPUT,
    PY_INPUT,
    PY_REFUSE,
    REFUSE,
    ROOT,
    SAY_DENY,
    Executable,
    agent,
    hook,
    hooks,
    js,
    manifest,
    py,
    sh,
    skill,
    write_plugin,
)

from plugsmith.check.run import check_all, check_plugin
from plugsmith.check.targets import targets_for
from plugsmith.prove.model import Call

NO = "{ echo no >&2; exit 2; }"
BODY = {"permissionDecision": "deny", "permissionDecisionReason": "No."}
NAMED_BODY = {"hookEventName": "PreToolUse"} | BODY
LAUNCHER = "const args = process.argv.slice(2);\nspawnSync('sh', [join(__dirname, args[0] + '.sh')]);"


def at_start(*commands):
    return hooks({"SessionStart": [{"hooks": [{"type": "command", "command": each} for each in commands]}]})


def if_marker(text):
    return sh(f"if grep -q marker; then\n{text}\nfi\n")


def aliased(name):
    return {"skills/long/SKILL.md": f"---\nname: {name}\ndescription: Does it.\n---\n"} | command("Use the p:s skill.")


def content_guard(test):
    text = f"set -o pipefail\ntext=$(jq -r .tool_input.content) || exit 2\nif {test}; then {NO}; fi"
    return sh(text, matcher="Write")


# The rule, a function that makes the plugin, and what it is given for the faulty and for the repaired twin.
TWINS = [
    ("skill-shadowed", aliased, "s", "long"),
    ("mention-dead", lambda name: skill(body=f"Hand it to the agent `p:{name}`.") | agent(), "gone", "a"),
    ("shell-not-portable", lambda flag: sh(f"if command grep -q{flag} marker; then {NO}; fi"), "P", "E"),
    ("match-lost-in-pipe", content_guard, 'echo "$text" | grep --quiet x', 'grep --quiet x <<<"$text"'),
    (
        "input-cut-by-pattern",
        lambda cut: py(f"if {cut}:\n{PY_REFUSE}"),
        """re.search('"command": *"(.*?)"', raw)""",
        "json.loads(raw)",
    ),
    (
        "url-taken-for-path",
        lambda url: js(f"if ({url} === process.argv[1]) main();", "SessionStart"),
        "import.meta.url.replace('file://', '')",
        "fileURLToPath(import.meta.url)",
    ),
    (
        "tool-name-renamed",
        lambda name: py(f"{PY_INPUT}A = {{'{name}'}}\nif event['tool_name'] in A:\n{PY_REFUSE}", matcher="Task"),
        "Task",
        "Agent",
    ),
    (
        "skill-parameter-replaced",
        lambda value: skill(body=f"Find $ARGUMENTS:\n```sql\nSELECT 1\nWHERE id = {value};\n```"),
        "$1",
        ":id",
    ),
    ("file-not-loaded", lambda path: manifest(skills=[path]) | {"lib/ops/s/SKILL.md": PLAIN}, "./lib", "./lib/ops"),
    (
        "guard-fails-open",
        lambda value: hook(f'node "{ROOT}/run.js" g', onFailure=value) | {"run.js": LAUNCHER, "g.sh": REFUSE},
        None,
        "block",
    ),
]

SOUND = {
    "json-dump": py(f"{PY_INPUT}if event:\n    answer = {DENY}\n    json.dump(answer, sys.stdout)"),
    "wrapped-by-a-library": py(f"from lib import wrap\n{PY_INPUT}if event:\n    print(json.dumps(wrap({BODY})))")
    | {"lib.py": "def wrap(body):\n    return {'hookSpecificOutput': {'hookEventName': 'PreToolUse', **body}}"},
    "wrapped-by-the-caller": if_marker(
        f"""body() {{ echo '{json.dumps(NAMED_BODY)}'; }}\necho "{{\\"hookSpecificOutput\\":$(body)}}" """
    ),
    "wrapped-by-a-filter": if_marker(f"jq -n '{json.dumps(NAMED_BODY)} | {{hookSpecificOutput: .}}'"),
    "event-from-a-jq-argument": sh(
        """jq -n --arg hookEventName SessionStart '{hookSpecificOutput: {$hookEventName, additionalContext: "x"}}'""",
        "SessionStart",
    ),
    "printed-in-pieces": if_marker("""printf '{"decision":"block","reason":"'\nprintf 'No markers'\nprintf '"}'"""),
    "chatter-redirected": py(
        f"{PY_INPUT}with redirect_stdout(sys.stderr):\n    print('checking')\nif event:\n    print(json.dumps({DENY}))"
    ),
    "answer-also-logged": js(
        f"{JS_INPUT}if (event.a) {{\nconst answer = {DENY};\n"
        "console.error(JSON.stringify(answer));\nconsole.log(JSON.stringify(answer));\n}"
    ),
    "logged-verdict": py(f"{PY_INPUT}if event:\n    print(json.dumps({{'decision': 'deny'}}), file=log)\n{PY_REFUSE}"),
    "one-name-in-two-functions": py(
        "def judge():\n    result = {'decision': 'deny'}\n    return result\n"
        f"def main():\n    if judge():\n        result = {DENY}\n        print(json.dumps(result))\nmain()"
    ),
    "jq-without-input": sh(f"now=$(jq --null-input now)\nall=$(cat)\ncase $all in *marker*) {NO};; esac"),
    "pipe-under-pipefail": hook(f'set -o pipefail; sh "{ROOT}/g.sh" | tee -a log') | {"g.sh": REFUSE},
    "packages-from-uv": hook(f'"{ROOT}/a.py"', "SessionStart")
    | {"a.py": Executable("#!/usr/bin/env -S uv run --script\nimport rich\n")},
    "built-on-first-use": sh('[ -d dist ] || npx tsc\nnode "$CLAUDE_PLUGIN_ROOT/dist/a.js"', "SessionStart"),
    "task-as-a-label": py(f"{PY_INPUT}label = 'Task'\nif event['tool_name']:\n{PY_REFUSE}", matcher="Task"),
    "stop-bounded-by-a-list": sh(f"grep -q a seen && exit 0\necho a >> seen\n{NO}", "Stop"),
    "stop-bounded-by-a-lock": sh(f"mkdir lock || exit 0\n{NO}", "Stop"),
    "its-own-timeout": sh('timeout() { shift; "$@"; }\ntimeout 3 git status', "SessionStart"),
    "one-name-in-two-folders": at_start('date >> "$CLAUDE_PLUGIN_DATA/log"', 'cat "$CLAUDE_PROJECT_DIR/log" || true'),
    "long-file-only-named": sh(f'cat "{ROOT}/a.txt"\necho "See b.md"', "SessionStart") | {"a.txt": "", "b.md": LONG},
    "usage-text": sh(f'[ $# = 0 ] || {{ echo "Usage: run [--blocked]" >&2; exit 1; }}\n{REFUSE}'),
    "handler-for-another-event": js(
        f"const onTool = (call) => call.tool_name ? {BODY} : {{}};\nserve({{onTool, onPrompt}});", "UserPromptSubmit"
    ),
    "example-in-a-long-skill": command(f"{LONG}Use $1 or ?:\n```js\ndb.query('SELECT a WHERE id = $1')\n```"),
    "guard-of-one-command": hook(matcher="Bash", **{"if": "Bash(touch *)"}),
    "extglob": sh(f"shopt -s extglob\ncase $1 in @(a|b)*) : ;; esac\n{SAY_DENY}"),
    "name-that-was-removed": skill(body="`/p:old` was removed."),
    "archived-skill": skill() | {"skills/archive/old/SKILL.md": PLAIN},
}


def serious(root):
    return {each.rule for each in check_plugin(root) if each.severity != "note"} - {"python-not-portable"}


@pytest.mark.parametrize(("rule", "make", "faulty", "repaired"), TWINS, ids=[each[0] for each in TWINS])
def test_only_the_faulty_twin_has_the_finding(plugin, rule, make, faulty, repaired):
    assert serious(plugin(make(faulty), "faulty")) - serious(plugin(make(repaired), "repaired")) == {rule}


@pytest.mark.parametrize("name", SOUND)
def test_a_working_plugin_has_no_error_and_no_warning(plugin, name):
    assert serious(plugin(SOUND[name])) == set()


def test_a_repeated_name_and_a_group_of_skills_are_one_finding_each(plugin):
    files = skill(body="Run /p:gone.\nThen /p:gone again.") | {f"skills/ops/{each}/SKILL.md": PLAIN for each in "ab"}
    assert sorted(each.rule for each in check_plugin(plugin(files))) == ["file-not-loaded", "mention-dead"]


def test_an_expression_in_a_group_is_not_to_be_moved_into_the_guard(plugin):
    (finding,) = check_plugin(plugin(hook(group={"if": "env.MODE == 'on'"})))
    assert finding.fix.startswith("Remove it")


def test_a_projects_documentation_is_no_plugin(tmp_path):
    files = {".claude/settings.json": {}, "docs/agents/README.md": "Notes.", "plugins/a/agents/a.md": PLAIN}
    write_plugin(tmp_path, files | dict.fromkeys(manifest()))
    assert [each.root for each in targets_for([tmp_path])] == [tmp_path, tmp_path / "plugins/a"]


def test_the_projects_folder_is_filled_in_for_its_skills_and_not_for_its_agents(reference_host):
    text = "Read <${CLAUDE_PROJECT_DIR}/%s.md>."
    parts = skill(body=text % "skill") | agent(body=text % "agent")
    write_plugin(reference_host.project / ".claude", parts | dict.fromkeys(manifest()))
    findings = check_all(targets_for([reference_host.project]))
    assert [(each.rule, each.path.name) for each in findings] == [("variable-not-replaced", "a.md")]
    task = {"description": "d", "prompt": "Go.", "subagent_type": "a", "run_in_background": False}
    seen = reference_host.run("/s", [Call("Agent", task)], allow=["Agent"]).seen_by_model
    assert "<${CLAUDE_PROJECT_DIR}/agent.md>" in seen
    assert f"<{reference_host.project}/skill.md>" in seen
