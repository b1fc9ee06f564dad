"""Cases about guards."""

from samples import DENY, PY_INPUT, PY_REFUSE, REFUSE, ROOT, hook, js, py, says, sh, skill_hook

CASES = {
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
            py("def main():\n    try:\n        return 2\n    except ValueError:\n        return 0\n\nsys.exit(main())"),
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
    "guard-too-late": (
        [sh('grep -q rm && { echo "rm is not allowed" >&2; exit 2; }', "PostToolUse")],
        [sh('lint || { echo "Mend these problems" >&2; exit 2; }', "PostToolUse")],
    ),
    "observer-blocks": ([sh("cat >> log")], [sh("cat >> log", onFailure=None), sh(f"date >> log\n{REFUSE}")]),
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
            js("if (bad) process.exit(3);"),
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
}
