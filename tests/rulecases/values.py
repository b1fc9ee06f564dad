"""Cases about variables, options and secrets."""

import string

from samples import REGION, ROOT, SECRET, TOKEN, agent, hook, js, options, py, server, sh, skill, skill_hook

CASES = {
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
            server(command="npx", env={"A": "${CLAUDE_PLUGIN_OPTION_A}"}),
            server(command="npx", env={"A": "${CLAUDE_SESSION_ID}"}),
            *(hook(f"sh '{ROOT}/g.sh'"), hook("sh", args=["$CLAUDE_PLUGIN_ROOT/g.sh"])),
            *(skill(body="Run $CLAUDE_PLUGIN_ROOT/x."), agent(body="Read ${CLAUDE_SKILL_DIR}/x.")),
        ],
        [
            server(command="npx", env={"A": "${CLAUDE_PLUGIN_DATA}/${HOME}"}),
            hook(f"sh -c 'ls \"{ROOT}\"'"),
            skill(body="Read ${CLAUDE_SKILL_DIR}/x."),
            agent(body=f"Read {ROOT}/x."),
            skill(body="`$CLAUDE_PLUGIN_ROOT` is empty here.\n$CLAUDE_PROJECT_DIR = the project"),
        ],
    ),
    "variable-unquoted": (
        [
            sh("exec sh $CLAUDE_PLUGIN_ROOT/g.sh"),
            hook("node $CLAUDE_PLUGIN_ROOT/g.js"),
            skill_hook(f"cd {ROOT} && ls"),
            hook("ls ${CLAUDE_PROJECT_DIR}"),
        ],
        [
            sh("root=$CLAUDE_PLUGIN_ROOT"),
            hook(f'sh "{ROOT}"/g.sh'),
            hook(f"A={ROOT} ls"),
            hook("sh", args=[f"{ROOT}/g.sh"]),
        ],
    ),
    "environment-unavailable": (
        [
            SECRET | skill(body="curl -H $CLAUDE_PLUGIN_OPTION_TOKEN"),
            SECRET | skill_hook(f'sh "{ROOT}/g.sh"') | {"g.sh": 'test -n "${CLAUDE_PLUGIN_OPTION_TOKEN:-}"'},
            skill_hook(f'node "{ROOT}/g.js"') | {"g.js": "process.env.CLAUDE_PLUGIN_DATA"},
            skill(body="Run ${CLAUDE_SKILL_DIR}/go.py") | {"skills/s/go.py": "os.environ['CLAUDE_PLUGIN_ROOT']"},
            SECRET | server(command="node", args=[f"{ROOT}/s.js"]) | {"s.js": "process.env.CLAUDE_PLUGIN_OPTION_TOKEN"},
            sh('cat "$CLAUDE_SKILL_DIR/x"'),
            SECRET | skill(body="curl -H $TOKEN"),
        ],
        [
            sh("id=${MY_ID:-${CLAUDE_SESSION_ID:-}}"),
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
    "option-misread": (
        [
            options(a=REGION | {"type": "boolean"}) | py("os.environ.get('CLAUDE_PLUGIN_OPTION_A') == 'True'"),
            options(a=REGION | {"multiple": True}) | sh('IFS=, read -ra all <<<"$CLAUDE_PLUGIN_OPTION_A"'),
        ],
        [options(a=REGION | {"type": "boolean"}) | sh('[ "$CLAUDE_PLUGIN_OPTION_A" = true ]')],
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
            sh("cat /proc/self/environ > log"),
            py("for name, value in os.environ.items():\n    logging.warning(value)"),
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
            sh("grep -E '(sudo|env|set)'"),
            sh("case $1 in\n  env) shift ;;\nesac"),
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
        ]
        + [py("key = os.environ['CLAUDE_PLUGIN_OPTION_TOKEN']\ntext = f'Use {key}'\nprint(text)") | SECRET],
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
    "secret-in-file": (
        [server(command="npx", env={"A": f"ghp_{string.ascii_letters}"}), options(token=TOKEN | {"default": "x"})],
        [server(command="npx", env={"A": "ghp_" + "x" * 36}), SECRET],
    ),
}
