"""Cases about starting scripts, and their input."""

from samples import (
    PY_INPUT,
    PY_REFUSE,
    REFUSE,
    ROOT,
    Executable,
    hook,
    hooks,
    js,
    js_guard,
    launcher,
    py,
    py_guard,
    server,
    sh,
    skill,
    skill_guard,
    skill_hook,
    started,
)

MODULE = {"package.json": {"type": "module"}}
CONTENT = "text=$(jq -r .tool_input.content) || exit 2\n"


def at_start(*commands):
    return hooks({"SessionStart": [{"hooks": [{"type": "command", "command": each} for each in commands]}]})


CASES = {
    "input-from-environment": (
        [
            py(f"if os.getenv('HOOK_COMMAND'):\n{PY_REFUSE}"),
            *(hook('prettier "$CLAUDE_FILE_PATHS"', "PostToolUse"), py("os.environ.get('CLAUDE_TOOL_INPUT', '')")),
            *(js("process.env.TOOL_NAME"), sh('case "$1" in *x*) exit 2;; esac'), sh('TOOL_INPUT="${TOOL_INPUT:-}"')),
        ],
        [
            py_guard("os.getenv('LINT_COMMAND')"),
            sh('TOOL_INPUT=$(cat)\necho "$TOOL_INPUT"'),
            sh('read -r TOOL_NAME\necho "$TOOL_NAME"'),
        ],
    ),
    "input-field-missed": (
        [
            sh("jq -r .tool_input.filePath | xargs prettier", "PostToolUse", "Write|Edit"),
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
            js_guard("event.tool_input && message.content", "Write|Edit"),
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
            sh(f"c=$(node -pe 'JSON.parse(read()).tool_input.command')\n{REFUSE}"),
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
            sh(f"id=$(jq -r .session_id)\n{REFUSE}"),
        ],
    ),
    "input-in-locale": (
        [
            py("from sys import stdin\nevent = json.loads(stdin.read())"),
            py("json.loads(sys.stdin.read())"),
            hook("python3 -c 'import json,sys; json.load(sys.stdin)'"),
        ],
        [
            js("const text = process.stdin.read()"),
            py(PY_INPUT),
            py("sys.stdin.reconfigure(encoding='utf-8')\njson.load(sys.stdin)"),
        ],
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
        ]
        + [
            started(Executable("#!/opt/homebrew/bin/bash\n")),
            skill_hook("sh ./scripts/x.sh") | {"skills/s/scripts/x.sh": ""},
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
        [
            hook("sh", args=[f'"{ROOT}/g.sh"']),
            hook("python3 -u", args=["x"]),
            hook("tool check") | {"bin/tool": "x"},
            server(command="npx pad"),
            hook(""),
        ],
        [hook("sh", args=["-c", f'"{ROOT}/g.sh"']), hook("python3", args=["-V"]), hook("tool check")],
    ),
    "python-not-portable": (
        [
            sh('exec python3 "${0%/*}/g.py"') | {"g.py": "sys.exit(2)"},
            py_guard("event"),
            started(Executable("#!/usr/bin/env python\nsys.exit(2)"), "g.py"),
        ],
        [
            hook(f'python3 "{ROOT}/g.py" || {{ echo "Install Python" >&2; exit 2; }}') | {"g.py": "sys.exit(2)"},
            py("pass"),
            hook(f'python3 "{ROOT}/g.py" || python "{ROOT}/g.py"') | {"g.py": "sys.exit(2)"},
        ],
    ),
    "dependency-missing": (
        [
            sh('DIR="$(cd "$(dirname "$0")" && pwd)"\nexec node "$DIR/guard.js" "$@"'),
            launcher('exec "$CLAUDE_PLUGIN_ROOT/g.sh"'),
            launcher('sh "${0%/*}/g.sh"') | {"g.sh": "exit 2\r\n"},
            hook(f'cat "{ROOT}/rules.md"', "SessionStart"),
            skill(body="!`sh scripts/x.sh`") | {"skills/s/scripts/x.sh": ""},
            *(
                sh('. "$CLAUDE_PLUGIN_ROOT/lib.sh"'),
                sh(". ./lib.sh") | {"lib.sh": ""},
                js("const x = require('./lib');"),
            ),
            sh('source "$(dirname "$0")/lib.sh"') | {"lib.sh": "a=1\r\n"},
        ],
        [
            sh('DIR=$(git rev-parse --show-toplevel)\nnode "$DIR/check.js"'),
            launcher('exec sh "${0%/*}/g.sh"'),
            hook(f'cat "{ROOT}/rules.md" || true', "SessionStart"),
            skill(body="!`sh scripts/x.sh`"),
            *(
                sh('. "$(dirname "$0")/lib.sh"') | {"lib.sh": ""},
                sh(". ./.env"),
                js("require('./lib');") | {"lib.js": ""},
            ),
            skill(body="Run ${CLAUDE_SKILL_DIR}/go.py") | {"skills/s/go.py": ""},
        ],
    ),
    "script-broken": (
        [
            py("pass\n\0"),
            sh(REFUSE) | {"run.sh": REFUSE.encode("utf-16")},
            sh("#!/bin/sh\0\nexit 2"),
            hook('echo "no; exit 2'),
            *(sh("if true; then\n  exit 2\n"), sh("true\nfi"), sh("echo 'no\nexit 2")),
            sh("#!/bin/sh\n"),
            py("if x"),
        ],
        [sh(f"{REFUSE}#\0"), hook("""echo "it's $(date "+%F")" >> log"""), py("print('\\d')"), sh("true")],
    ),
    "script-not-read": (
        [
            hook(f'ruby "{ROOT}/g.rb"') | {"g.rb": "exit 2"},
            hook(f'pwsh -File "{ROOT}/g.ps1"') | {"g.ps1": "exit 2"},
            started(Executable("\0ELF"), "guard"),
            js("if (x) {"),
            hook('node -e "require(process.env.X)"'),
        ],
        [
            sh(REFUSE),
            js("all = [ // the first\n  /\\(/,\n];"),
            js("const a = `${b ? `{` : '('}`, c = d / e, f = /[(/]/; // {"),
            py("pass"),
        ],
    ),
    "module-kind-wrong": (
        [
            hook(f'node "{ROOT}/g.mjs"') | {"g.mjs": "const fs = require('fs');"},
            hook(f'node "{ROOT}/g.cjs"') | {"g.cjs": "import fs from 'fs';"},
            *(js(text) | MODULE for text in ("require('fs');", "read(__dirname);")),
            hook(f'node "{ROOT}/g.cjs"') | {"g.cjs": "const event = await read();"},
            js("import x from './lib';") | MODULE | {"lib.js": ""},
            js("import fs from 'fs';") | {"package.json": {"type": "commonjs"}},
        ],
        [
            *(js("require('fs');"), js("import fs from 'fs';"), js("log('require(x)');") | MODULE),
            js("const require = createRequire(import.meta.url);\nrequire('fs');") | MODULE,
            hook(f'bun "{ROOT}/g.js"') | {"g.js": "require('fs');"} | MODULE,
            hook(f'node "{ROOT}/a/g.js"') | {"a/g.js": "require('fs');", "a/package.json": {}} | MODULE,
        ],
    ),
    "python-too-new": (
        [
            py(text)
            for text in (
                *("def f(x: int | None): pass", "class A:\n    x: Path | str", "isinstance(x, int | str)"),
                *("match x:\n    case 1: pass", "import tomllib", "from datetime import UTC", "zip(a, b, strict=True)"),
            )
        ],
        [
            *(py("def f():\n    x: int | None = 1"), py("flags = re.I | re.M"), py("def f(x: 'int | None'): pass")),
            py("pass") | {"run.py": "from __future__ import annotations\ndef f(x: int | None): pass"},
            py("try:\n    import tomllib\nexcept ImportError:\n    pass"),
            hook(f'uv run "{ROOT}/g.py"') | {"g.py": "import tomllib"},
        ],
    ),
    "shell-not-portable": (
        [
            sh(text)
            for text in (
                *("grep -oP x", "sed -i s/a/b/ f", "sed -i '' s/a/b/ f", "t=$(date -d now)", "stat -f %m f"),
                *("timeout 5 lint", "declare -A seen", "sed -Ei s/a/b/ f", "head -n -1 f", 'echo "${name,,}" >> log'),
            )
        ],
        [
            sh(text)
            for text in (
                *("grep -E 'x -P'", "sed -i.bak s/a/b/ f", "stat -c %Y f || stat -f %m f", "echo 'grep -P' >> log"),
                *("command -v timeout && timeout 5 lint", '[ "$(uname)" = Linux ] && date -d now'),
            )
        ],
    ),
    "url-taken-for-path": (
        [js("if (import.meta.url === `file://${process.argv[1]}`) main();"), js("new URL(import.meta.url).pathname")],
        [js("if (import.meta.url === pathToFileURL(process.argv[1]).href) main();")],
    ),
    "input-cut-by-pattern": (
        [sh(f"""c=$(grep -o '"command": *"[^"]*"')\n{REFUSE}""")],
        [sh(f"""id=$(grep -o '"session_id": *"[^"]*"')\n{REFUSE}""")],
    ),
    "match-lost-in-pipe": (
        [
            sh('set -o pipefail\nall=$(cat)\nif echo "$all" | grep -q x; then exit 2; fi'),
            sh(f'set -o pipefail\n{CONTENT}if printf %s "$text" | grep -qE x; then exit 2; fi'),
        ],
        [
            sh(f'{CONTENT}if echo "$text" | grep -q x; then exit 2; fi'),
            sh(f'set -o pipefail\n{CONTENT}if grep -q x <<<"$text"; then exit 2; fi'),
        ],
    ),
    "tool-name-renamed": (
        [
            py_guard("event['tool_name'] == 'Task'", "Task"),
            js_guard("['Task'].includes(event.tool_name)", "Task"),
            sh('n=$(jq -r .tool_name)\n[ "$n" != Task ] || exit 2', matcher="Task"),
            sh('case "$(jq -r .tool_name)" in\n  Task) exit 2 ;;\nesac', matcher="*"),
        ],
        [
            py_guard("event['tool_name'] in ('Task', 'Agent')", "Task"),
            py_guard("event['tool_name'] == 'TaskStop'", "*"),
        ],
    ),
    "host-variable-exported": (
        [
            sh('cat >> "$CLAUDE_ENV_FILE" <<END\nexport CLAUDE_PLUGIN_ROOT="$CLAUDE_PLUGIN_ROOT"\nEND', "SessionStart"),
            js("appendFileSync(process.env.CLAUDE_ENV_FILE, `export CLAUDE_PLUGIN_DATA=${data}`)", "SessionStart"),
        ],
        [
            sh(
                'export CLAUDE_PLUGIN_ROOT=.\necho "export P_DATA=$CLAUDE_PLUGIN_DATA" >> "$CLAUDE_ENV_FILE"',
                "SessionStart",
            )
        ],
    ),
    "hooks-assumed-in-order": (
        [
            at_start('f="$CLAUDE_PLUGIN_DATA/index"; date > "$f"', 'jq . "$CLAUDE_PLUGIN_DATA/index"'),
            at_start('date > "$CLAUDE_PLUGIN_DATA/index"', f'node "{ROOT}/g.js"')
            | {"g.js": "const file = path.join(data, 'index');\nfs.readFileSync(file);"},
            at_start('date > "$CLAUDE_PLUGIN_DATA/index"', f'python3 "{ROOT}/g.py"')
            | {"g.py": "index = data / 'index'\nprint(index.read_text())"},
        ],
        [at_start("date > a.txt", "cat b.txt"), at_start("date >> log", "cat log; date >> log")],
    ),
    "state-in-plugin-root": ([sh('date >> "$CLAUDE_PLUGIN_ROOT/log"')], [sh('date >> "$CLAUDE_PLUGIN_DATA/log"')]),
    "import-by-folder-name": (
        [
            py("sys.path.insert(0, os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))\nfrom p.core import x")
            | {"core/x.py": ""},
            js("require('../p/lib.js')"),
        ],
        [py("from p.core import x") | {"p/core.py": ""}, py("from os import path") | {"path.py": ""}],
    ),
    "input-field-unknown": (
        [
            py("print(event.get('user_prompt'))", "UserPromptSubmit"),
            js("save(event.tool_result)", "PostToolUse"),
            skill_guard("jq -r .tool_input.skill"),
            skill_guard("jq -r .command_name"),
        ],
        [
            py("print(event.get('user_prompt') or event['prompt'])", "UserPromptSubmit"),
            js("save({'tool_result': 1})", "PostToolUse"),
            skill_guard("jq -r '.command_name // .tool_input.skill'"),
        ],
    ),
    "tool-name-missed": (
        [
            py_guard("event['tool_name'] == 'Bash'"),
            js_guard("event.tool_name === 'write'", "Write"),
            sh(f't=$(jq -r .tool_name)\n[ "$t" = "Write" ] || exit 0\n{REFUSE}', matcher="Write|Edit"),
        ],
        [
            py_guard("event['tool_name'] == 'Bash'", "Bash"),
            py_guard("event['tool_name'] in ('Bash', 'PowerShell')"),
            py_guard("event['tool_name'] == 'Bash'", "*"),
        ],
    ),
    "python-not-tried": (
        [sh('for p in python3 python; do\n  command -v "$p" && exec "$p" g.py\ndone\nexit 2')],
        [sh('for p in python3 python; do\n  command -v "$p" && "$p" -c "" && exec "$p" g.py\ndone\nexit 2')],
    ),
    "package-not-installed": (
        [py("import yaml"), js("const yaml = require('js-yaml');"), js("import x from '@acme/sdk/x.js';")],
        [
            py("try:\n    import yaml\nexcept ImportError:\n    pass"),
            py("sample = '''\nimport pytest\n'''"),
            py("import rules") | {"rules.py": ""},
            js("import fs from 'fs/promises';\nimport os from 'node:os';"),
            js("const yaml = require('js-yaml');") | {"package-lock.json": "{}"},
            hook(f'uv run "{ROOT}/g.py"') | {"g.py": "import yaml"},
        ],
    ),
}
