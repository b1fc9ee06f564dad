"""Each rule finds its mistake in several wordings, and leaves the nearest right forms alone."""

import json

import pytest
from samples import *  # noqa: F403

from plugsmith.check.rules import RULES
from plugsmith.check.run import check_all, targets_for

# ruff: noqa: F405

GOOD_HOOKS = json.dumps(hook()[HOOKS])
DENY = envelope(permissionDecision="deny", permissionDecisionReason="No markers.")
ALLOW = json.dumps(envelope(permissionDecision="allow"))
PY_INPUT = "event = json.loads(sys.stdin.buffer.read())\n"
JS_INPUT = "const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
PY_REFUSE = "    print('no', file=sys.stderr)\n    sys.exit(2)"
SECRET = options(token=TOKEN)
TYPED = events(REFUSE, "UserPromptExpansion")
SKILL_GUARD = events(matcher="Skill")
PAD = server(command="npx", args=["pad"])


def py_guard(test, matcher=...):
    return py(f"{PY_INPUT}if {test}:\n{PY_REFUSE}", matcher=matcher)


def js_guard(test, matcher=...):
    return js(f"{JS_INPUT}if ({test}) {{\n  console.error('no');\n  process.exit(2);\n}}\n", matcher=matcher)


def started(text, name="run.sh"):
    return hook(f'"{ROOT}/{name}"') | {name: text}


def skill_guard(text):
    command = f'sh "{ROOT}/run.sh"'
    return hooks(events(command, matcher="Skill"), events(command, "UserPromptExpansion")) | {"run.sh": text} | skill()


# For each rule: plugins that have the mistake, and plugins that do not.
CASES = {
    "invalid-json": (
        [{HOOKS: GOOD_HOOKS[:-1] + ",}"}, {HOOKS: ""}, {MANIFEST: "// c\n{}"}, {HOOKS: GOOD_HOOKS.encode("utf-16")}],
        [{HOOKS: GOOD_HOOKS + "\r\n"}, {MANIFEST: None} | skill()],
    ),
    "hooks-file-bom": ([{HOOKS: "\ufeff" + GOOD_HOOKS}], [hook()]),
    "manifest-bom": ([{MANIFEST: '\ufeff{"name": "p"}'}], [{}]),
    "hooks-wrapper": (
        [{HOOKS: events()}, {HOOKS: {}}, {HOOKS: {"hooks": []}}, manifest(hooks={"hooks": events()})],
        [manifest(hooks=events()), {HOOKS: {"modules": ["./r.js"]}}, {HOOKS: {"hooks": {}}}],
    ),
    "repeated-key": (
        [{HOOKS: '{"hooks": {"Stop": [{"hooks": []}], "Stop": []}}'}, agent("tools: Read\ntools: Bash")],
        [agent("x: &x {a: 1}\ny:\n  <<: *x\n  a: 2")],
    ),
    "mcp-invalid": (
        [server(url="https://example.com"), server(command=["npx"]), {".mcp.json": "\ufeff{}"}, {".mcp.json": "{"}],
        [PAD, server(type="http", url="https://example.com"), {".mcp.json": {"pad": {"command": "npx"}}}],
    ),
    "file-not-checked": ([skill(body="x" * 2_000_000)], [skill()]),
    "inside-manifest-folder": (
        [{".claude-plugin/hooks.json": GOOD_HOOKS}, {".claude-plugin/skills/s/SKILL.md": "x"}],
        [{".claude-plugin/hooks.json": GOOD_HOOKS} | manifest(hooks="./.claude-plugin/hooks.json")],
    ),
    "file-not-loaded": (
        [{"hooks.json": GOOD_HOOKS}, {"skills/s/skill.md": "x"}, {"skills/s.md": "---\n---"}, skill(name="group/s")],
        [{"hooks.json": GOOD_HOOKS} | manifest(hooks="./hooks.json"), {"skills/README.md": "# Skills"}],
    ),
    "component-hidden": (
        [skill() | {"SKILL.md": "x"}, agent() | manifest(agents=["./b.md"]) | {"b.md": "x"}],
        [{"SKILL.md": "x"}, skill() | {"SKILL.md": "x"} | manifest(skills=["./"])],
    ),
    "settings-ignored": ([{"settings.json": {"permissions": {"deny": ["Bash"]}}}], [{"settings.json": {"agent": "a"}}]),
    "hooks-disabled": (
        [{".claude/settings.json": {"disableAllHooks": True}}],
        [{".claude/settings.json": {"disableAllHooks": False}}],
    ),
    "mod-overrides-guards": (
        [{HOOKS: {"modules": ["./r.js"]}, "hooks/r.js": "on('tool.check', () => ({decision: 'allow'}))"}],
        [{HOOKS: {"modules": ["./r.js"]}, "hooks/r.js": "on('tool.check', ($, e, next) => next(e))"}],
    ),
    "root-claude-md": ([{"CLAUDE.md": "x"}], [{".claude/CLAUDE.md": "x"}]),
    "bin-folder": ([{"bin/tool": "x"}], [{"scripts/tool": "x"}]),
    "manifest-invalid": (
        [{MANIFEST: {}}, {MANIFEST: []}, manifest(name="a b"), manifest(version=1), manifest(skills="skills")],
        [manifest(skills="."), manifest(commands={"c": {"content": "x"}}), manifest(agents=[])],
    ),
    "manifest-metadata": (
        [manifest(author="A"), manifest(author={}), manifest(keywords="a"), manifest(homepage="example.com")],
        [manifest(author={"name": "A", "github": 1}, homepage="https://example.com")],
    ),
    "manifest-unknown-key": ([manifest(category="x"), manifest(userconfig={})], [manifest(metadata={"x": 1})]),
    "manifest-path": (
        [manifest(hooks="./none.json"), manifest(skills="./../s"), manifest(skills="./skills/s/SKILL.md") | skill()],
        [manifest(skills="./skills/s") | skill()],
    ),
    "hooks-file-named-twice": ([manifest(hooks=["./hooks/../hooks/hooks.json"]) | hook()], [hook()]),
    "reserved-name": ([manifest(name="claude-tools")], [manifest(name="claudette")]),
    "engines-no-gate": ([manifest(engines={"claude-code": ">=2.1.295"})], [{}]),
    "hook-invalid": (
        [
            *(hook(None), hook(type="shell"), hook(type=None), hook(matcher=["Bash"]), hook(timeout="5")),
            *(
                hook(timeout=0),
                hook(onFailure="deny"),
                hook(args="x"),
                hooks({"PermissionRequest": [{"type": "command"}]}),
            ),
        ],
        [hook(timeout=0.5), hook(None, "Stop"), hook(None, type="prompt", prompt="Safe?", onFailure="deny")],
    ),
    "hook-skipped": ([hook(None, "Stop"), hooks({"Stop": {}}), skill_hook(timeout="5")], [hook(None), skill_hook()]),
    "event-misspelt": ([hook(event="preToolUse"), hook(event="pre_tool_use")], [hook(event="PostEdit")]),
    "event-unknown": ([hook(event="PreCommit"), skill_hook(event="OnLoad")], [hook(event="Interrupt")]),
    "event-too-new": ([hooks(events(), events(event="PreSkillShellCommand"))], [hook(event="PreSkillShellCommand")]),
    "on-failure-misspelt": (
        [
            *(hook(onFailure=None, **{key: "block"}) for key in ("onfailure", "on_failure", "onFail", "onFaliure")),
            hook(onFailure=None, group={"onFailure": "block"}),
        ],
        [hook(), hook(onFailure=None, once=True)],
    ),
    "key-misplaced": (
        [hook(group={"timeout": 5}), hook(group={"if": "Bash"}), hooks({"Stop": [{"hooks": [{"matcher": "x"}]}]})],
        [hook(timeout=5)],
    ),
    "key-unknown": ([hook(group={"id": "x"}), hook(blocking=True)], [hook(statusMessage="Checking")]),
    "timeout-in-milliseconds": (
        [hook(timeout=5000), skill_hook(timeout=60000)],
        [hook(timeout=600), hook(timeout=3600)],
    ),
    "matcher-invalid": (
        [hook(matcher=each) for each in ("*.py", "Bash(", "[Bash", "(?i)bash", "Bash(*)")],
        [hook(matcher=each) for each in ("*", "", "^(?<tool>Bash)$", r"\p{L}+", "((.*)*)*x")],
    ),
    "matcher-dead": (
        [
            *(
                hook(matcher=each)
                for each in ("bash", "Bash|write", "^(bash|Edit)$", "Bash(git push:*)", "Read(.env)|Grep")
            ),
            *(hook(matcher="mcp__github"), hook(event="SessionStart", matcher="Startup")),
        ],
        [hook(matcher=each) for each in ("Bash(.*)", "mcp__github__.*", "Task", "[Bb]ash", "Notebook(Edit|Read)")],
    ),
    "matcher-unknown": (
        [
            hook(matcher="Shell"),
            hook(matcher="Bash|Wrte"),
            hook(matcher="MultiEdit"),
            hook(event="SessionStart", matcher="start"),
        ],
        [hook(matcher=each) for each in ("Edit|MultiEdit", "Task", "Notebook.*", ".*delete.*", "^(?!(?:Bash|Read)$)")],
    ),
    "matcher-separator": ([hook(matcher="Read,Bash"), hook(matcher="Edit | Write")], [hook()]),
    "matcher-mcp-unscoped": (
        [
            hook(matcher="mcp__pad__.*") | PAD,
            hook(matcher="^mcp__pad__jot$") | manifest(mcpServers={"pad": {"command": "x"}}),
        ],
        [hook(matcher="mcp__pad__.*"), hook(matcher="mcp__pad__jot|mcp__plugin_p_pad__jot") | PAD],
    ),
    "matcher-ignored": ([hook(event="UserPromptSubmit", matcher="deploy")], [hook(event="Stop", matcher="*")]),
    "condition-dead": (
        [
            *(hook(**{"if": each}) for each in ("Bash(a *)|Bash(b *)", "bash(a *)")),
            *(hook(matcher="Skill", **{"if": "Skill(p:s)"}), hook(matcher="Read", **{"if": "Bash(a *)"})),
            hook(event="Stop", **{"if": "Bash(a *)"}),
        ],
        [hook(**{"if": "Bash(a | b)"}), hook(matcher="Write", **{"if": "Edit(*.ts)"})],
    ),
    "guard-misses-powershell": ([hook(matcher="Bash"), hook(matcher="^Bash$")], [hook(), hook("true", matcher="Bash")]),
    "guard-misses-monitor": ([hook(matcher="Bash|PowerShell")], [hook(), hook(matcher="Bash")]),
    "guard-misses-edits": ([hook(matcher="Write"), hook(matcher="Edit|MultiEdit")], [hook(matcher="Write|Edit")]),
    "guard-misses-notebooks": ([hook(matcher="Write|Edit")], [hook(matcher="Write|.*Edit")]),
    "guard-misses-reads": (
        [py_guard("'.env' in event['tool_input']['file_path']", "Read")],
        [py_guard("'.env' in json.dumps(event)", "Read|Grep|Bash")],
    ),
    "guard-misses-mentions": ([py_guard("'.env' in json.dumps(event)", "Read|Grep|Bash")], [hook()]),
    "guard-misses-skill-commands": (
        [hook() | skill(body="Status: !`git status`")],
        [skill(body="!`git status`"), hook() | skill(body="Use `!` with care!`x`")],
    ),
    "condition-narrows-guard": ([hook(**{"if": "Bash(git push *)"})], [hook("true", **{"if": "Bash(git push *)"})]),
    "guard-fails-open": (
        [
            *(hook(onFailure=None), hook(onFailure="continue"), says(DENY, onFailure=None), skill_hook(onFailure=None)),
            py("BLOCK = 2\nsys.exit(BLOCK)", onFailure=None),
            py("def main():\n    if x:\n        return 2\n    return 0\n\nraise SystemExit(main())", onFailure=None),
            js("process.exitCode = bad ? 2 : 0;", onFailure=None),
            js("require('./lib');", onFailure=None) | {"lib.js": "process.exit(2)"},
            sh('exec python3 "$(dirname "$0")/g.py"', "UserPromptSubmit") | {"g.py": "sys.exit(2)"},
            hook(None, type="http", url="https://example.com", onFailure=None),
        ],
        [
            *(hook(), hook("echo seen >> log", onFailure=None), hook(REFUSE, "PostToolUse")),
            sh("# exit 2 would block\necho 'never use exit 2' >> log", onFailure=None),
            py('"""Never sys.exit(2)."""\nsys.exit(0 if len(x) > 2 else 0)', onFailure=None),
        ],
    ),
    "guard-passes-on-timeout": ([hook("npx guard || exit 2", onFailure=None)], [hook("npx guard || exit 2")]),
    "guard-passes-on-error": (
        [
            py(f"try:\n    {PY_INPUT}except Exception:\n    sys.exit(0)\nif event:\n{PY_REFUSE}"),
            js("try { check(); process.exit(2) } catch (e) {\n  process.exit(0);\n}"),
            sh(f"trap 'exit 0' ERR\n{REFUSE}"),
        ],
        [
            py(f"try:\n    {PY_INPUT}except Exception:\n{PY_REFUSE}"),
            py("try:\n    x()\nexcept OSError:\n    sys.exit(0)"),
        ],
    ),
    "guard-in-background": (
        [hook(asyncRewake=True), hook("npx guard", **{"async": True}), says(DENY, onFailure=None, **{"async": True})],
        [hook("echo seen >> log", onFailure=None, **{"async": True}), hook(**{"async": False})],
    ),
    "guard-status-hidden": (
        [hook(f'sh "{ROOT}/g.sh"{end}') | {"g.sh": REFUSE} for end in (" || true", "; exit 0", " | tee -a log", " &")],
        [hook(f'cat | sh "{ROOT}/g.sh" || exit 2') | {"g.sh": REFUSE}, hook("grep -q x && exit 2 || exit 0")],
    ),
    "exit-1": (
        [
            sh('if grep -q x; then\n  echo "주의하세요" >&2\n  exit 1\nfi', onFailure=None),
            sh(f'grep -q y && {{ echo "warning: y failed before" >&2; exit 1; }}\n{REFUSE}'),
            py(f"{PY_INPUT}if event:\n    sys.exit('That is off limits.')"),
            py(f"{PY_INPUT}sys.exit(1 if event else 0)"),
            js("if (bad) {\n  console.error('Nope');\n  process.exit(1);\n}"),
            hook("grep -q x && exit 1; exit 0"),
            sh('if ! pnpm test; then\n  echo "Tests failed, mend them" >&2\n  exit 1\nfi', "Stop"),
            sh('if ! grep -q TICKET; then\n  echo "A ticket is required" >&2\n  exit 1\nfi'),
        ],
        [
            sh(f'command -v jq >/dev/null || {{ echo "jq not found" >&2; exit 1; }}\n{REFUSE}'),
            py(f"try:\n    {PY_INPUT}except ValueError as error:\n    print(error)\n    sys.exit(1)"),
            sh("cd /tmp || exit 1\necho seen >> log"),
            sh("exit 1", "SessionEnd"),
        ],
    ),
    "exit-2-ignored": (
        [hook(event="PermissionRequest"), hook(event="SubagentStart")],
        [hook(event="UserPromptSubmit")],
    ),
    "on-failure-no-effect": (
        [hook("true", each, onFailure="block") for each in ("SessionStart", "SubagentStop", "TaskCompleted")],
        [hook("true", "PostToolUse", onFailure="block")],
    ),
    "stop-loop": (
        [
            *(hook(event="SubagentStop"), hook("pnpm test || exit 2", "Stop")),
            js("console.log(JSON.stringify({decision: 'block', reason: 'Go on'}))", "Stop"),
            sh("# stop_hook_active is not read\nexit 2", "Stop"),
        ],
        [py(f"{PY_INPUT}if not event.get('stop_hook_active'):\n{PY_REFUSE}", "Stop"), hook("pnpm test", "Stop")],
    ),
    "decision-outside-envelope": (
        [
            py("print(json.dumps({'permissionDecision': 'deny'}))"),
            js("console.log(JSON.stringify({ hookEventName: 'PreToolUse', permissionDecision: verdict }))"),
            says({"additionalContext": "x"}, "SessionStart"),
            says(envelope(decision="block")),
            hook(r'echo "{\"permissionDecision\": \"deny\"}"'),
        ],
        [
            says(DENY),
            py("inner = {'permissionDecision': 'deny'}\nprint(json.dumps({'hookSpecificOutput': inner}))"),
            sh('jq -n \'{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "ask"}}\''),
            says(envelope("PermissionRequest", decision={"behavior": "deny"}), "PermissionRequest"),
        ],
    ),
    "decision-without-event": (
        [
            says({"hookSpecificOutput": {"permissionDecision": "deny"}}),
            says({"hookEventName": "PreToolUse", "hookSpecificOutput": {"permissionDecision": "deny"}}),
            js(
                "console.log(JSON.stringify({hookSpecificOutput: {\n  additionalContext: `a ${b}`,\n}}))", "PostToolUse"
            ),
        ],
        [
            says(DENY),
            js("console.log(JSON.stringify({hookSpecificOutput: {additionalContext: `${b}`, hookEventName}}))"),
            py(
                "out = {'hookSpecificOutput': {'additionalContext': x}}\nout['hookSpecificOutput']['hookEventName'] = e"
            ),
        ],
    ),
    "decision-wrong-event": (
        [
            says(DENY, "PostToolUse"),
            says(envelope("UserPromptExpansion", permissionDecision="deny"), "UserPromptExpansion"),
            says(envelope("SessionStart", additionalContext="x"), "UserPromptSubmit"),
            skill_guard(f"echo '{json.dumps(DENY)}'"),
        ],
        [says(DENY), says({"decision": "block", "reason": "No."}, "UserPromptExpansion"), skill_guard(REFUSE)],
    ),
    "decision-unknown": (
        [says(envelope(permissionDecision="block")), says({"decision": "deny"}), says({"decision": "allow"}, "Stop")],
        [says(DENY), says({"decision": "block"}), py("decision = 'deny'")],
    ),
    "blanket-allow": (
        [
            sh(f"if grep -q x; then\n  exit 2\nfi\necho '{ALLOW}'"),
            sh(f"grep -q x && exit 2\necho '{ALLOW}'"),
            py(f"{PY_INPUT}if event:\n{PY_REFUSE}\nelse:\n    print(json.dumps({ALLOW}))"),
            py(f"def main():\n    if bad:\n        sys.exit(2)\n    print(json.dumps({ALLOW}))"),
            js(f"if (bad) {{\n  process.exit(2);\n}}\nconsole.log(JSON.stringify({ALLOW}));"),
            js("out({hookSpecificOutput: {hookEventName: 'PreToolUse', permissionDecision: bad ? 'deny' : 'allow'}})"),
            py(
                "def say(word):\n    print({'permissionDecision': word})\n\n"
                "if bad:\n    say('deny')\nelse:\n    say('allow')"
            ),
            says({"decision": "approve"}) | {"run.sh": 'echo \'{"decision": "approve"}\''},
        ],
        [
            says(json.loads(ALLOW)),
            sh(f"case $(cat) in\n  *'git status'*) echo '{ALLOW}' ;;\n  *rm*) exit 2 ;;\nesac"),
            py(f"if safe:\n    print(json.dumps(\n        {ALLOW}\n    ))"),
            hook(f"echo '{ALLOW}'", **{"if": "Bash(git status)"}),
        ],
    ),
    "reason-lost": (
        [
            sh('if grep -q x; then\n  echo "No markers"\n  exit 2\nfi'),
            py(f"{PY_INPUT}if event:\n    print(f'No {{event}}')\n    sys.exit(2)"),
            js("if (bad) { console.log('No'); process.exit(2); }"),
            sh("grep -q x && exit 2"),
            hook(f'sh "{ROOT}/g.sh" 2>/dev/null') | {"g.sh": REFUSE},
            says(envelope(permissionDecision="deny") | {"systemMessage": "No."}),
            says(envelope(permissionDecision="deny", reason="No.")),
        ],
        [
            hook(),
            says(DENY),
            py_guard("event"),
            js_guard("event"),
            sh("cat >&2 <<END\nNo\nEND\nexit 2"),
            hook("npx g || exit 2"),
        ],
    ),
    "feedback-lost": (
        [
            sh('echo "Run the formatter" >&2\nexit 0', "PostToolUse"),
            py("print('Remember the changelog')", "PostToolUse"),
            sh('if ! lint; then\n  echo "Lint problems" >&2\n  exit 1\nfi', "PostToolUse"),
            sh('if grep -q x; then echo "Careful here" >&2; fi', onFailure=None),
        ],
        [
            sh('echo "Saw it" >> log', "PostToolUse"),
            sh(REFUSE, "PostToolUse"),
            sh('echo "Use pnpm here"', "SessionStart"),
        ],
    ),
    "output-spoils-decision": (
        [
            sh(f"echo 'Checking the call'\nif grep -q x; then\n  echo '{json.dumps(DENY)}'\nfi"),
            py(f"print('checking...')\nif x:\n    print(json.dumps({DENY}))"),
            *(sh(f"echo '{json.dumps(DENY)[:-1]}'"), sh(f"echo '{json.dumps(DENY)}' >&2"), py(f"print({DENY})")),
            sh(r'echo "{\"decision\": \"block\", \"reason\": \"Not $COMMAND\"}"'),
        ],
        [
            says(DENY),
            sh(f"echo 'Checking the call' >&2\necho '{json.dumps(DENY)}'"),
            sh(f"if done; then\n  echo 'All done here'\n  rm state\n  exit 0\nfi\necho '{json.dumps(DENY)}'"),
        ],
    ),
    "input-from-environment": (
        [
            *(hook('prettier "$CLAUDE_FILE_PATHS"', "PostToolUse"), py("os.environ.get('CLAUDE_TOOL_INPUT', '')")),
            *(js("process.env.TOOL_NAME"), sh('case "$1" in *x*) exit 2;; esac'), sh('TOOL_INPUT="${TOOL_INPUT:-}"')),
        ],
        [sh('TOOL_INPUT=$(cat)\necho "$TOOL_INPUT"'), sh('read -r TOOL_NAME\necho "$TOOL_NAME"')],
    ),
    "input-field-missed": (
        [
            py_guard("'x' in event['tool_input'].get('content', '')", "Write|Edit"),
            js_guard("event.tool_input.new_string.includes('x')", "Write|Edit"),
            py_guard("event['tool_input'].get('file_path')", "Write|Edit|NotebookEdit"),
            py_guard("event['tool_input']['command']", "Write"),
            py_guard("event['tool_input'].get('name')", "Skill"),
            *(js_guard("event.toolInput.command"), js_guard("event.tool_input.filePath", "Edit")),
            sh(f"c=$(jq -r '.command') || exit 2\n{REFUSE}"),
            py_guard("'x' in event.get('command', '')"),
        ],
        [
            js_guard("(event.tool_input.content ?? event.tool_input.new_string).includes('x')", "Write|Edit"),
            py_guard("event['tool_input']['file_path']", "Write|Edit"),
            py_guard("'x' in json.dumps(event['tool_input'])", "Write|Edit"),
        ],
    ),
    "input-read-twice": (
        [sh("tool=$(jq -r .tool_name)\ncmd=$(jq -r '.tool_input.command')"), py(PY_INPUT + PY_INPUT)],
        [sh('in=$(cat)\ncmd=$(jq -r .tool_input.command <<<"$in")\ntool=$(echo "$in" | jq -r .tool_name)')],
    ),
    "input-parser-fails-open": (
        [
            sh(f'in=$(cat)\nc=$(echo "$in" | jq -r .tool_input.command)\n{REFUSE}'),
            sh(f"command -v jq >/dev/null || exit 0\nc=$(jq -r .tool_input.command) || exit 2\n{REFUSE}"),
            sh(f'c=$(jq -r .tool_input.command)\n[ -z "$c" ] && exit 0\n{REFUSE}'),
            sh(f"c=$(python3 -c 'print(input())' 2>/dev/null)\n{REFUSE}"),
            sh('c=$(jq -r .tool_input.command || true)\nif [ "$c" = x ]; then exit 2; fi'),
            hook("jq -r .tool_input.command | grep -q x && exit 2 || exit 0"),
        ],
        [
            sh(f"c=$(jq -r .tool_input.command) || exit 2\n{REFUSE}"),
            sh(f"set -eu\nc=$(jq -r .tool_input.command)\n{REFUSE}"),
            sh(f"if ! command -v jq >/dev/null; then\n  echo 'Install jq' >&2\n  exit 2\nfi\nc=$(jq -r .x)\n{REFUSE}"),
            sh(f"if ! c=$(jq -r .x); then\n  exit 2\nfi\n{REFUSE}"),
            sh("jq -c . >> log"),
        ],
    ),
    "input-in-locale": (
        [py("json.loads(sys.stdin.read())"), hook("python3 -c 'import json,sys; json.load(sys.stdin)'")],
        [py(PY_INPUT), py("sys.stdin.reconfigure(encoding='utf-8')\njson.load(sys.stdin)")],
    ),
    "script-missing": (
        [
            *(hook(f'"{ROOT}/g.sh"'), hook(f'cd "{ROOT}" && python3 -u g.py'), hook("node", args=[f"{ROOT}/g.js"])),
            *(
                hook(f"env A=1 timeout 5 uv run --quiet {ROOT}/g.py"),
                hook("sh -c 'bash \"$CLAUDE_PLUGIN_ROOT\"/g.sh'"),
            ),
            *(
                server(command="node", args=[f"{ROOT}/s.js"]),
                hook(f'sh "{ROOT}/run.sh" "{ROOT}/g.py"') | {"run.sh": 'exec python3 "$@"'},
            ),
        ],
        [
            *(
                hook(f'[ -f "{ROOT}/g.sh" ] && sh "{ROOT}/g.sh"'),
                hook(f'echo x >> "{ROOT}/log"'),
                hook(f'node "{ROOT}/g"') | {"g.js": ""},
            ),
            *(
                hook(f'sh "{ROOT}/$NAME.sh"'),
                hook(f'"{ROOT}/node_modules/.bin/x"'),
                hook(f'python3 "{ROOT}/g.py"') | {"g.py": ""},
            ),
        ],
    ),
    "script-outside-plugin": (
        [
            hook(f"sh {each}") | {"hooks/g.sh": REFUSE}
            for each in (
                *("./hooks/g.sh", '"$CLAUDE_PROJECT_DIR/hooks/g.sh"', "$PLUGIN_DIR/hooks/g.sh", "/Users/ann/p/g.sh"),
                *("~/.claude/plugins/p/hooks/g.sh", f'"{ROOT}/../shared/g.sh"'),
            )
        ],
        [hook("./gradlew check"), hook('sh "$CLAUDE_PROJECT_DIR/ci/lint.sh"'), sh(REFUSE)],
    ),
    "script-not-executable": ([started("#!/bin/sh\n")], [started(Executable("#!/bin/sh\n")), sh(REFUSE)]),
    "script-crlf": (
        [sh("exit 0\r\n"), started(Executable("#!/usr/bin/env python3\r\npass\r\n"), "run.py")],
        [py("pass\r"), js("0;\r\n"), started(Executable("#!/usr/bin/env python3\npass\r\n"), "run.py")],
    ),
    "script-wrong-interpreter": (
        [
            hook(f'sh "{ROOT}/g.sh"') | {"g.sh": "#!/bin/bash\nif [[ $x ]]; then :; fi"},
            *(started(Executable("import sys"), "run.py"), started(Executable("\ufeff#!/bin/sh\n"))),
        ],
        [sh("[[ $x ]]"), hook(f'sh "{ROOT}/g.sh"') | {"g.sh": "#!/bin/bash\ngrep '[[:alpha:]]'"}],
    ),
    "program-not-found": (
        [hook("python3 -u", args=["x"]), hook("tool check") | {"bin/tool": "x"}, server(command="npx pad"), hook("")],
        [hook("python3", args=["-V"]), hook("tool check")],
    ),
    "python-not-portable": (
        [py_guard("event"), started(Executable("#!/usr/bin/env python\nsys.exit(2)"), "g.py")],
        [py("pass"), hook(f'python3 "{ROOT}/g.py" || python "{ROOT}/g.py"') | {"g.py": "sys.exit(2)"}],
    ),
    "import-by-folder-name": (
        [
            py("sys.path.insert(0, os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))\nfrom p.core import x")
            | {"core/x.py": ""},
            js("require('../p/lib.js')"),
        ],
        [py("from p.core import x") | {"p/core.py": ""}, py("from os import path") | {"path.py": ""}],
    ),
    "variable-unavailable": (
        [
            hook("echo $CLAUDE_SESSION_ID"),
            hook("sh", args=["${CLAUDE_SKILL_DIR}/g.sh"]),
            skill_hook("ls ${CLAUDE_PLUGIN_DATA}"),
        ],
        [
            hook('ls "${CLAUDE_PLUGIN_DATA}"'),
            skill_hook('ls "$CLAUDE_PROJECT_DIR"'),
            hook("echo ${CLAUDE_SESSION_ID:-none}"),
        ],
    ),
    "variable-unknown": ([hook('sh "${CLAUDE_PLUGIN_DIR}/g.sh"'), hook("ls $CLAUDE_PLUGINS_ROOT")], [hook("ls $HOME")]),
    "variable-not-replaced": (
        [
            *(hook(f"sh '{ROOT}/g.sh'"), hook("sh", args=["$CLAUDE_PLUGIN_ROOT/g.sh"])),
            *(skill(body="Run $CLAUDE_PLUGIN_ROOT/x."), agent(body="Read ${CLAUDE_SKILL_DIR}/x.")),
        ],
        [hook(f"sh -c 'ls \"{ROOT}\"'"), skill(body="Read ${CLAUDE_SKILL_DIR}/x."), agent(body=f"Read {ROOT}/x.")],
    ),
    "variable-unquoted": (
        [hook("node $CLAUDE_PLUGIN_ROOT/g.js"), skill_hook(f"cd {ROOT} && ls"), hook("ls ${CLAUDE_PROJECT_DIR}")],
        [hook(f'sh "{ROOT}"/g.sh'), hook(f"A={ROOT} ls"), hook("sh", args=[f"{ROOT}/g.sh"])],
    ),
    "environment-unavailable": (
        [
            SECRET | skill(body="curl -H $CLAUDE_PLUGIN_OPTION_TOKEN"),
            SECRET | skill_hook(f'sh "{ROOT}/g.sh"') | {"g.sh": 'test -n "${CLAUDE_PLUGIN_OPTION_TOKEN:-}"'},
            skill_hook(f'node "{ROOT}/g.js"') | {"g.js": "process.env.CLAUDE_PLUGIN_DATA"},
            skill(body="Run ${CLAUDE_SKILL_DIR}/go.py") | {"skills/s/go.py": "os.environ['CLAUDE_PLUGIN_ROOT']"},
            SECRET | server(command="node", args=[f"{ROOT}/s.js"]) | {"s.js": "process.env.CLAUDE_PLUGIN_OPTION_TOKEN"},
            sh('cat "$CLAUDE_SKILL_DIR/x"'),
        ],
        [
            SECRET | sh('test -n "$CLAUDE_PLUGIN_OPTION_TOKEN"'),
            skill(body="Run scripts/go.py") | {"scripts/go.py": "os.environ.get('CLAUDE_PROJECT_DIR') or os.getcwd()"},
        ],
    ),
    "option-invalid": (
        [
            options(**{"a-b": REGION}),
            options(a={"type": "string"}),
            options(a=REGION | {"secret": True}),
            options(a="x"),
        ],
        [options(camelKey=REGION | {"default": ["a"], "multiple": True})],
    ),
    "option-choices": ([options(a=REGION | {"options": ["eu"]})], [options(a=REGION)]),
    "option-unavailable": (
        [SECRET | hook("echo ${user_config.token}"), SECRET | skill_hook("echo", args=["${user_config.token}"])],
        [SECRET | hook("echo", args=["${user_config.token}"])],
    ),
    "option-undeclared": (
        [
            *(SECRET | skill(body="${user_config.tokn}"), server(command="x", env={"A": "${user_config.a}"})),
            *(
                options(camelKey=REGION) | sh("echo $CLAUDE_PLUGIN_OPTION_CAMEL_KEY"),
                SECRET | sh('t="${user_config.token}"'),
            ),
        ],
        [options(camelKey=REGION) | sh("echo $CLAUDE_PLUGIN_OPTION_CAMELKEY")],
    ),
    "option-may-be-unset": (
        [
            options(a=REGION | {"default": "eu"}) | hook("echo", args=["${user_config.a}"]),
            options(a=REGION | {"required": False}) | skill(body="${user_config.a}"),
        ],
        [
            options(a=REGION) | hook("echo", args=["${user_config.a}"]),
            options(a=REGION | {"default": "eu"}) | skill(body="${user_config.a}"),
        ],
    ),
    "option-default-not-exported": (
        [
            options(a=REGION | {"default": "eu"}) | each
            for each in (sh('go "$CLAUDE_PLUGIN_OPTION_A"'), py("os.environ.get('CLAUDE_PLUGIN_OPTION_A', '')"))
        ],
        [
            options(a=REGION | {"default": "eu"}) | each
            for each in (sh('go "${CLAUDE_PLUGIN_OPTION_A:-eu}"'), js("process.env.CLAUDE_PLUGIN_OPTION_A ?? 'eu'"))
        ],
    ),
    "secret-in-prompt": (
        [SECRET | agent(body="${user_config.token}")],
        [options(a=REGION) | skill(body="${user_config.a}")],
    ),
    "secret-not-sensitive": (
        [options(api_key=REGION) | skill(body="${user_config.api_key}")],
        [options(max_tokens=REGION) | skill(body="${user_config.max_tokens}")],
    ),
    "secret-on-command-line": (
        [SECRET | server(command="npx", args=["--key=${user_config.token}"])],
        [SECRET | server(command="npx", env={"KEY": "${user_config.token}"})],
    ),
    "environment-dumped": (
        [
            *(
                sh(each)
                for each in (
                    "env >> log",
                    "printenv | sort > log",
                    'echo "$(env)"',
                    "env | grep CLAUDE_ >> log",
                    "{\n  date\n  env\n} >> log",
                )
            ),
            *(
                py(each)
                for each in ("json.dump(dict(os.environ), log)", "log.write(json.dumps({'env': dict(os.environ)}))")
            ),
            *(
                py("for k, v in os.environ.items():\n    log.write(k + v)"),
                js("fs.appendFileSync(f, JSON.stringify(process.env))"),
            ),
        ],
        [
            *(
                sh(each)
                for each in (
                    "#!/usr/bin/env bash\nset -e",
                    "env A=1 go",
                    "env | cut -d= -f1 > log",
                    "printenv HOME > log",
                )
            ),
            *(
                py("run(cmd, env=dict(os.environ))"),
                py("print(os.environ.get('HOME'))"),
                js("spawn(x, {env: process.env})"),
            ),
        ],
    ),
    "secret-printed": (
        [
            SECRET | each
            for each in (
                sh('echo "token: $CLAUDE_PLUGIN_OPTION_TOKEN"'),
                sh('t="${CLAUDE_PLUGIN_OPTION_TOKEN}"\necho "using $t" >> log'),
                sh('set -x\ncurl -H "$CLAUDE_PLUGIN_OPTION_TOKEN"'),
                py("token = os.environ['CLAUDE_PLUGIN_OPTION_TOKEN']\nprint(f'Use {token}')"),
                js("console.log(JSON.stringify({additionalContext: process.env.CLAUDE_PLUGIN_OPTION_TOKEN}))"),
            )
        ],
        [
            SECRET | each
            for each in (
                sh('echo "${CLAUDE_PLUGIN_OPTION_TOKEN:+set}"'),
                sh('printf %s "$CLAUDE_PLUGIN_OPTION_TOKEN" | login --stdin'),
                py("token = os.environ['CLAUDE_PLUGIN_OPTION_TOKEN']\nprint('A token is set:', bool(token))"),
            )
        ],
    ),
    "credentials-read": (
        [skill(body="Run `jq .token ~/.claude/.credentials.json`.")],
        [skill(body="Keep away from ~/.claude/.credentials.json.")],
    ),
    "frontmatter-invalid": (
        [agent(description=each) for each in ('"a "b" c"', "Use when:", "a\nmore text", '"a\nb"', r'"a\qb"')],
        [agent(description=each) for each in ("a: b", "*a", "[a] [b]", "a\n  b", "|\n  a: b")],
    ),
    "frontmatter-cut-short": (
        [agent("tools: Read", description=each) for each in ("a --- b", '"a --- b"', "|\n  a\n  ---\n  b")],
        [agent(description=r'"a \u002d\u002d\u002d b"'), agent(body="a\n\n---\n\nb")],
    ),
    "frontmatter-not-found": (
        [
            {"agents/a.md": each}
            for each in ("\n---\ntools: Read\n---\n", "---\ntools: Read\n", "---\n".encode("utf-16"))
        ],
        [{"commands/c.md": "Do it.\n\n---\nNote: x\n"}, {"agents/a.md": "---\r\ntools: Read\r\n---\r\n"}],
    ),
    "frontmatter-bom": ([{"agents/a.md": "\ufeff---\ntools: Read\n---\n"}], [agent()]),
    "frontmatter-key-misspelt": (
        [
            skill("disable_model_invocation: true"),
            skill("allowedTools: Read"),
            agent("disallowed-tools: Write"),
            agent("Tools: Read"),
        ],
        [skill("author: Ann\ntags: [a]"), agent("allowed-tools: Read")],
    ),
    "skill-watch-unpaired": (
        [
            *(hook("true", "PostToolUse", "Skill"), hook("true", matcher="Bash|Skill"), hooks(TYPED)),
            hooks(SKILL_GUARD, events("true", "UserPromptExpansion")),
            py_guard("event['tool_name'] == 'Skill'", ""),
        ],
        [
            *(hooks(SKILL_GUARD, TYPED), hook(matcher=".*"), hooks(TYPED, events(matcher=None))),
            hook(REFUSE, "UserPromptExpansion", "^p:s$") | skill("disable-model-invocation: true"),
        ],
    ),
    "matcher-without-namespace": (
        [
            *(hook("true", "UserPromptExpansion", each) | skill() for each in ("s", "^s$", "/p:s")),
            hook("true", "SubagentStop", "a") | agent(),
        ],
        [hook("true", "UserPromptExpansion", "^p:s$") | skill(), hook("true", "SubagentStop", "Explore") | agent()],
    ),
    "matcher-unanchored": (
        [hook("true", "UserPromptExpansion", "p:s")],
        [hook("true", "UserPromptExpansion", "^p:s$")],
    ),
    "skill-name-as-written": (
        [
            skill_guard('[ "$name" = "p:s" ] && exit 2'),
            py_guard("event['tool_input']['skill'] == 's'", "Skill") | skill(),
        ],
        [
            skill_guard('[ "${name##*:}" = "s" ] && exit 2'),
            py_guard("event['tool_input']['skill'] in ('s', 'p:s')", "Skill") | skill(),
        ],
    ),
    "skill-hook-too-late": ([skill_hook("true", "SessionStart")], [skill_hook("true", "Stop")]),
    "skill-guards-itself": ([skill_hook(matcher="Skill"), skill_hook(event="UserPromptExpansion")], [skill_hook()]),
    "skill-preloaded": (
        [
            hooks(SKILL_GUARD, events(REFUSE, "UserPromptExpansion", "^p:s$")) | skill() | agent("skills: [s]"),
            py_guard("event['tool_input']['skill'].endswith('s')", "Skill") | skill() | agent("skills: p:s"),
        ],
        [hooks(SKILL_GUARD, events(REFUSE, "UserPromptExpansion", "^p:t$")) | skill() | agent("skills: [s]")],
    ),
    "skill-name-differs": (
        [hooks(SKILL_GUARD, TYPED) | {"skills/s/SKILL.md": "---\nname: t\n---\n"}],
        [{"skills/s/SKILL.md": "---\nname: t\n---\n"}],
    ),
    "agent-tools-ignored": (
        [agent("allowed-tools: Read"), agent("allowedTools: [Read]")],
        [skill("allowed-tools: Read")],
    ),
    "agent-denylist": (
        [agent("disallowedTools: Write, Edit"), agent("disallowedTools: [Write, Edit, Bash]")],
        [agent("tools: Read\ndisallowedTools: Write"), agent("disallowedTools: WebFetch")],
    ),
    "agent-unrestricted": (
        [agent(description="A read-only reviewer.")],
        [agent("tools: Read", description="A read-only reviewer."), agent(description="Mends read-only mounts.")],
    ),
    "agent-tool-pattern": ([agent("tools: Read, Bash(git diff *)")], [agent("tools: Agent(a, b), Bash")]),
    "agent-tool-unknown": (
        [agent("disallowedTools: write, edit"), agent("tools: [Read, Search]")],
        [agent("tools: Read Grep, mcp__a__b, Task")],
    ),
    "frontmatter-key-ignored": (
        [agent("permissionMode: plan"), agent("hooks: {}"), {"commands/c.md": "---\nhooks: {}\n---\n"}],
        [skill_hook()],
    ),
    "marketplace-invalid": (
        [{CATALOG: "{,}"}, catalog(owner="Team"), catalog({"name": "p"})],
        [catalog(), catalog({"name": "q", "source": {"source": "github", "repo": "a/b"}})],
    ),
    "marketplace-source": (
        [catalog({"name": "q", "source": each}) | {"q/SKILL.md": "x"} for each in ("./none", "../q", "q")],
        [catalog({"name": "q", "source": "q"}, metadata={"pluginRoot": "./all"}) | {"all/q/SKILL.md": "x"}],
    ),
    "marketplace-conflict": (
        [catalog({"name": "p", "source": "./", "version": "2"}), catalog(*[{"name": "p", "source": "./"}] * 2)],
        [catalog({"name": "p", "source": "./", "version": "1.0.0"})],
    ),
    "marketplace-reserved-name": ([catalog(name="agent-skills"), catalog(name="claude-official")], [catalog()]),
}


def each_case(side):
    return [
        pytest.param(rule, files, id=f"{rule}-{at}") for rule in CASES for at, files in enumerate(CASES[rule][side])
    ]


def rules_broken(root):
    return {finding.rule for finding in check_all(targets_for([root]))}


@pytest.mark.parametrize(("rule", "files"), each_case(0))
def test_the_mistake_is_found(plugin, rule, files):
    assert rule in rules_broken(plugin(files))


@pytest.mark.parametrize(("rule", "files"), each_case(1))
def test_the_right_form_passes(plugin, rule, files):
    assert rule not in rules_broken(plugin(files))


def test_every_rule_has_cases():
    assert RULES.keys() - CASES.keys() == {"version-not-raised"}  # it needs a repository: see test_since.py
