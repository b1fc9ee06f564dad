"""Cases about starting scripts, and their input."""

from samples import PY_INPUT, REFUSE, ROOT, Executable, hook, js, js_guard, py, py_guard, server, sh, skill, started

CASES = {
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
            js_guard("event.tool_input.new_string.includes('x')", "*"),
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
    "input-misses-notebooks": (
        [py_guard("event['tool_input'].get('file_path')", "Write|Edit|NotebookEdit")],
        [js_guard("event.tool_input.file_path ?? event.tool_input.notebook_path", "Write|Edit|NotebookEdit")],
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
    "dependency-missing": (
        [
            *(
                sh('. "$CLAUDE_PLUGIN_ROOT/lib.sh"'),
                sh(". ./lib.sh") | {"lib.sh": ""},
                js("const x = require('./lib');"),
            ),
            *(sh('source "$(dirname "$0")/lib.sh"') | {"lib.sh": "a=1\r\n"}, skill(body=f"Run {ROOT}/go.py")),
        ],
        [
            *(
                sh('. "$(dirname "$0")/lib.sh"') | {"lib.sh": ""},
                sh(". ./.env"),
                js("require('./lib');") | {"lib.js": ""},
            ),
            skill(body="Run ${CLAUDE_SKILL_DIR}/go.py") | {"skills/s/go.py": ""},
        ],
    ),
    "script-broken": ([sh("#!/bin/sh\n"), py("if x")], [py("print('\\d')"), sh("true")]),
    "state-in-plugin-root": ([sh('date >> "$CLAUDE_PLUGIN_ROOT/log"')], [sh('date >> "$CLAUDE_PLUGIN_DATA/log"')]),
    "import-by-folder-name": (
        [
            py("sys.path.insert(0, os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))\nfrom p.core import x")
            | {"core/x.py": ""},
            js("require('../p/lib.js')"),
        ],
        [py("from p.core import x") | {"p/core.py": ""}, py("from os import path") | {"path.py": ""}],
    ),
}
