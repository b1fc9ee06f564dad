"""Cases about what hooks print."""

import json

from samples import (
    ALLOW,
    DENY,
    PY_INPUT,
    PY_REFUSE,
    REFUSE,
    ROOT,
    SAY_DENY,
    envelope,
    hook,
    js,
    js_guard,
    launcher,
    py,
    py_guard,
    says,
    sh,
    skill_guard,
)

CASES = {
    "decision-outside-envelope": (
        [
            py("print(json.dumps({'permissionDecision': 'deny'}))"),
            js("console.log(JSON.stringify({ hookEventName: 'PreToolUse', permissionDecision: verdict }))"),
            says({"additionalContext": "x"}, "SessionStart"),
            says(envelope(decision="block")),
            says({"output": DENY}),
            says(envelope("PermissionRequest", behavior="deny"), "PermissionRequest"),
            py(
                "def make():\n    return {'additionalContext': x}\nout = make()\nprint(json.dumps(out))", "SessionStart"
            ),
            js("function make() { return {additionalContext} }\nconst a = make();\nconsole.log(JSON.stringify(a));"),
            says(envelope("SessionStart", context={"additionalContext": "x"}), "SessionStart"),
            py("def emit(answer):\n    print(json.dumps(answer))\nemit(dict(additionalContext='x'))", "SessionStart"),
            js("const out = { additionalContext: x };\nprocess.stdout.write(JSON.stringify(out));", "SessionStart"),
            sh("""python3 - <<'END'\nprint(json.dumps({"additionalContext": x}))\nEND""", "SessionStart"),
            hook(r'echo "{\"permissionDecision\": \"deny\"}"'),
        ],
        [
            js("const additionalContext = render();", "SessionStart"),
            js("const { additionalContext: text } = render();\nconsole.log(text);", "SessionStart"),
            says(envelope("PermissionRequest", decision={"updatedInput": {}}), "PermissionRequest"),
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
            says(envelope("PreCompact", additionalContext="x"), "PreCompact"),
            says(envelope("SessionStart", message="x"), "SessionStart"),
            says({"decision": "block", "reason": "No."}, "SessionStart"),
            says(envelope("UserPromptExpansion", permissionDecision="deny"), "UserPromptExpansion"),
            says(envelope("SessionStart", additionalContext="x"), "UserPromptSubmit"),
            skill_guard(f"echo '{json.dumps(DENY)}'"),
        ],
        [
            says(envelope("PostToolUse", seconds=1), "PostToolUse"),
            says(DENY),
            says({"decision": "block", "reason": "No."}, "UserPromptExpansion"),
            skill_guard(REFUSE),
        ],
    ),
    "decision-unknown": (
        [says(envelope(permissionDecision="block")), says({"decision": "deny"}), says({"decision": "allow"}, "Stop")],
        [says(DENY), says({"decision": "block"}), py("decision = 'deny'")],
    ),
    "decision-key-misspelt": (
        [says(envelope(permission_decision="deny")), js("console.log(JSON.stringify({additional_context: x}))")],
        [says(DENY), js("console.log(JSON.stringify(cursor ? {additional_context: x} : {additionalContext: x}))")],
    ),
    "blanket-allow": (
        [
            sh(f"if grep -q x; then\n  exit 2\nfi\necho '{ALLOW}'"),
            sh(f"grep -q x && exit 2\necho '{ALLOW}'"),
            sh('. "${0%/*}/lib.sh"\ngrep -q x && exit 2\npass') | {"lib.sh": f"pass() {{ echo '{ALLOW}'; }}"},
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
    "message-not-for-model": (
        [says({"systemMessage": "Use pnpm."}, "SessionStart")],
        [says({"systemMessage": "Careful."})],
    ),
    "output-spoils-decision": (
        [
            *(
                sh(f"{stray}\n{SAY_DENY}")
                for stray in ('echo "=== guard ==="', 'in=$(cat)\necho "$in"', """echo '{"systemMessage": "hi"}'""")
            ),
            sh(f"command -v jq >/dev/null || exit 2\necho checking\n{SAY_DENY}"),
            launcher('echo starting\nexec sh "${0%/*}/g.sh"') | {"g.sh": SAY_DENY},
            py(f"answer = {DENY}\nprint(answer)"),
            sh(f"echo Loading\necho '{json.dumps(envelope('PostToolUse', additionalContext='x'))}'", "PostToolUse"),
            sh(f"echo 'Checking the call'\nif grep -q x; then\n  echo '{json.dumps(DENY)}'\nfi"),
            sh(f"cat <<'END'\n{json.dumps(DENY)[:-1]}\nEND"),
            py(f"def deny():\n    print(json.dumps({DENY}))\n\nprint('checking', x)\nif x:\n    deny()\nsys.exit(0)"),
            py(f"print('checking...')\nif x:\n    print(json.dumps({DENY}))"),
            *(sh(f"echo '{json.dumps(DENY)[:-1]}'"), sh(f"echo '{json.dumps(DENY)}' >&2"), py(f"print({DENY})")),
            sh("C=$(jq -r .tool_input.command)\n" + r'echo "{\"decision\": \"block\", \"reason\": \"Not $C\"}"'),
            js(f"console.log({json.dumps(DENY)})"),
            sh('c=$(jq -r .prompt)\nwhy="No: $c"\ncat <<END\n{"decision": "block", "reason": "$why"}\nEND'),
        ],
        [
            sh(SAY_DENY),
            sh(f"name() {{ echo guard; }}\nme=$(name)\n{SAY_DENY}"),
            sh(f"{{\necho checking\n}} >&2\n{SAY_DENY}"),
            sh("""echo '{'\necho '"decision": "block"'\necho '}'"""),
            sh("C=$(jq .tool_input.command)\n" + r'echo "{\"decision\": \"block\", \"reason\": $C}"'),
            sh(f"echo checking\necho '{json.dumps(DENY)}'\nexit 2"),
            py(f"answer = {DENY}\nanswer = json.dumps(answer)\nprint(answer)"),
            py(f"def use():\n    print('Use')\n\nif sys.argv[1:]:\n    use()\nelse:\n    print(json.dumps({DENY}))"),
            says(DENY),
            sh(f"echo 'Checking the call' >&2\necho '{json.dumps(DENY)}'"),
            sh(f"if done; then\n  echo 'All done here'\n  rm state\n  exit 0\nfi\necho '{json.dumps(DENY)}'"),
        ],
    ),
}
