"""Cases about guards."""

from samples import DENY, PY_INPUT, PY_REFUSE, REFUSE, ROOT, events, hook, hooks, js, launcher, py, says, sh, skill_hook

CASES = {
    "guard-fails-open": (
        [
            launcher('exec sh "${0%/*}/$1.sh"', " g", onFailure=None),
            launcher('sh "$DIR/g.sh"', onFailure=None),
            hook(f'cd "{ROOT}" && python3 -m guard', onFailure=None) | {"guard/__main__.py": "sys.exit(2)"},
            *(hook(onFailure=None), hook(onFailure="continue"), says(DENY, onFailure=None), skill_hook(onFailure=None)),
            sh('. "${0%/*}/lib.sh"\nrefuse', onFailure=None) | {"lib.sh": "refuse() { exit 2; }"},
            sh('main() {\nreturn 2\n}\nmain "$@"', onFailure=None),
            hook("python3 -c 'import sys; sys.exit(2)'", onFailure=None),
            py("BLOCK = 2\nsys.exit(BLOCK)", onFailure=None),
            py("def main():\n    if x:\n        return 2\n    return 0\n\nraise SystemExit(main())", onFailure=None),
            js("process.exitCode = bad ? 2 : 0;", onFailure=None),
            js("require('./lib');", onFailure=None) | {"lib.js": "process.exit(2)"},
            sh('exec python3 "$(dirname "$0")/g.py"', "UserPromptSubmit") | {"g.py": "sys.exit(2)"},
            hook(None, type="http", url="https://example.com", onFailure=None),
        ],
        [
            hooks(*(events(f'python3 "{ROOT}/all.py"', event) for event in ("UserPromptSubmit", "Stop")))
            | {"all.py": 'if event == "Stop":\n    sys.exit(2)'},
            *(hook(), hook("echo seen >> log", onFailure=None), hook(REFUSE, "PostToolUse")),
            js("const child = `${a} process.exit(2)`, pattern = /'process.exit(2)/;", onFailure=None),
            sh("cat >> log <<END\nexit 2\nEND", onFailure=None),
            sh('. "${0%/*}/lib.sh"\nnote', onFailure=None) | {"lib.sh": "note() { :; }\nrefuse() { exit 2; }"},
            sh("# exit 2 would block\necho 'never use exit 2' >> log", onFailure=None),
            py('"""Never sys.exit(2)."""\nsys.exit(0 if len(x) > 2 else 0)', onFailure=None),
        ],
    ),
    "guard-passes-on-timeout": ([hook("npx guard || exit 2", onFailure=None)], [hook("npx guard || exit 2")]),
    "guard-passes-on-error": (
        [
            py("def check():\n    sys.exit(2)\n\ntry:\n    check()\nexcept:\n    pass"),
            py("try:\n    sys.exit(2 if bad() else 0)\nexcept Exception as error:\n    log(error)"),
            py(f"try:\n    {PY_INPUT}except ValueError:\n    event = {{}}\nif event:\n{PY_REFUSE}"),
            py("try:\n    sys.exit(2)\nfinally:\n    sys.exit(0)"),
            js("go();\ntry {\n  process.exit(2);\n} catch (error) {\n  console.log('{}');\n}"),
            sh(f"command -v node >/dev/null 2>&1 || exit 0\n{REFUSE}"),
            hook(f'[ -f "{ROOT}/g.sh" ] || exit 0; sh "{ROOT}/g.sh"') | {"g.sh": REFUSE},
            py(f"try:\n    {PY_INPUT}except Exception:\n    sys.exit(0)\nif event:\n{PY_REFUSE}"),
            js("try { check(); process.exit(2) } catch (e) {\n  process.exit(0);\n}"),
            py("def main():\n    try:\n        return 2\n    except ValueError:\n        return 0\n\nsys.exit(main())"),
            sh(f"trap 'exit 0' ERR\n{REFUSE}"),
        ],
        [
            py(f"try:\n    log()\nexcept Exception:\n    pass\nif bad:\n{PY_REFUSE}"),
            py("try:\n    check()\nexcept Exception:\n    pass\nsys.exit(2)"),
            js("go();\ntry {\n  check();\n} catch (error) {\n  process.exitCode = 2;\n}"),
            py(f"try:\n    {PY_INPUT}except Exception:\n{PY_REFUSE}"),
            py("try:\n    x()\nexcept OSError:\n    sys.exit(0)"),
        ],
    ),
    "guard-in-background": (
        [hook(asyncRewake=True), hook("npx guard", **{"async": True}), says(DENY, onFailure=None, **{"async": True})],
        [hook("echo seen >> log", onFailure=None, **{"async": True}), hook(**{"async": False})],
    ),
    "guard-too-late": (
        [sh('grep -q rm && { echo "rm is not allowed" >&2; exit 2; }', "PostToolUse")],
        [sh('lint || { echo "Mend these problems" >&2; exit 2; }', "PostToolUse")],
    ),
    "observer-blocks": ([sh("cat >> log")], [sh("cat >> log", onFailure=None), sh(f"date >> log\n{REFUSE}")]),
    "guard-status-hidden": (
        [hook(f'sh "{ROOT}/g.sh"{end}') | {"g.sh": REFUSE} for end in (" || true", "; exit 0", " | tee -a log", " &")]
        + [
            launcher('sh "${0%/*}/g.sh"\nexit 0'),
            launcher('sh "${0%/*}/g.sh" || true'),
            sh("cat | while read -r line; do\n  exit 2\ndone\nexit 0"),
        ],
        [
            launcher('sh "${0%/*}/g.sh"'),
            launcher('set -e\nsh "${0%/*}/g.sh"\nexit 0'),
            launcher('. "${0%/*}/g.sh"\nexit 0'),
            sh("cat | while read -r line; do\n  exit 2\ndone || exit 2\nexit 0"),
            hook(f'cat | sh "{ROOT}/g.sh" || exit 2') | {"g.sh": REFUSE},
            hook("grep -q x && exit 2 || exit 0"),
        ],
    ),
    "exit-1": (
        [
            js("if (bad) throw new Error('Blocked: no drops');"),
            py("assert fine, 'That is not allowed'"),
            sh('if grep -q x; then\n  echo "주의하세요" >&2\n  exit 1\nfi', onFailure=None),
            sh(f'grep -q y && {{ echo "warning: y failed before" >&2; exit 1; }}\n{REFUSE}'),
            py(f"{PY_INPUT}if event:\n    sys.exit('That is off limits.')"),
            py(f"{PY_INPUT}sys.exit(1 if event else 0)"),
            js("if (bad) {\n  console.error('Nope');\n  process.exit(1);\n}"),
            hook("grep -q x && exit 1; exit 0"),
            js("if (bad) process.exit(3);"),
            sh('if ! pnpm test; then\n  echo "Tests failed, mend them" >&2\n  exit 1\nfi', "Stop"),
            sh('if ! grep -q TICKET; then\n  echo "A ticket is required" >&2\n  exit 1\nfi'),
        ],
        [
            js("if (!rules) throw new Error('no rules');"),
            sh(f"awk 'END {{ exit(found ? 0 : 1) }}' list\n{REFUSE}"),
            sh(f'command -v jq >/dev/null || {{ echo "jq not found" >&2; exit 1; }}\n{REFUSE}'),
            py(f"try:\n    {PY_INPUT}except ValueError as error:\n    print(error)\n    sys.exit(1)"),
            sh("cd /tmp || exit 1\necho seen >> log"),
            sh("exit 1", "SessionEnd"),
            js("if (process.argv[2] !== 'hook') {\n  console.error('Unknown command');\n  process.exit(1);\n}"),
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
            js("if (!event.stopHookActive) process.exit(2);", "Stop"),
            py("again = event['stop_hook_active']\nsys.exit(2)", "Stop"),
            *(hook(event="SubagentStop"), hook("pnpm test || exit 2", "Stop")),
            js("console.log(JSON.stringify({decision: 'block', reason: 'Go on'}))", "Stop"),
            sh("# stop_hook_active is not read\nexit 2", "Stop"),
        ],
        [
            py(f"active = event['stop_hook_active']\nif not active:\n{PY_REFUSE}", "Stop"),
            sh('a=$(jq .stop_hook_active)\n[ "$a" = true ] || exit 2', "Stop"),
            py(f"{PY_INPUT}if not event.get('stop_hook_active'):\n{PY_REFUSE}", "Stop"),
            hook("pnpm test", "Stop"),
        ],
    ),
    "guard-only-talks": (
        [
            says({"block": True}),
            says({"permission": "deny"}),
            py("if bad:\n    print('Blocked: a key', file=sys.stderr)", "UserPromptSubmit"),
        ],
        [
            says(DENY),
            says({"continue": False, "status": "blocked"}),
            sh("echo 'Blocked' >> log"),
            sh("echo Blocked >&2\nexit $code"),
        ],
    ),
    "guard-fails-on-pass": (
        [
            sh("grep -q x && {\n  echo no >&2\n  exit 2\n}\n"),
            hook("grep -q x && exit 2"),
            sh(f"set -eu\nhit=$(cat | grep x)\n{REFUSE}"),
        ],
        [
            sh(REFUSE),
            hook("grep -q x && exit 2 || exit 0"),
            sh(f"set -eu\nhit=$(grep x || true)\n{REFUSE}"),
            sh(f"hit=$(grep x)\n{REFUSE}"),
        ],
    ),
}
