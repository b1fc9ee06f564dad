"""Small hand-written plugins for the check's tests, as maps of paths to text, bytes or JSON data."""

import json

from commands import write_tree

MANIFEST, HOOKS, CATALOG = ".claude-plugin/plugin.json", "hooks/hooks.json", ".claude-plugin/marketplace.json"
SHELLS = "Bash|PowerShell|Monitor"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
REFUSE = 'grep -q marker && { echo "no markers" >&2; exit 2; }\nexit 0\n'
TOKEN = {"type": "string", "title": "Token", "description": "For the API.", "sensitive": True, "required": True}
REGION = {"type": "string", "title": "Region", "description": "Where to.", "required": True}
_INTERPRETERS = {"sh": "bash", "py": "python3", "js": "node"}


class Executable(str):
    """The text of a file that gets the executable bit."""


def write_plugin(root, files):
    files = manifest() | files
    for name, content in files.items():
        if content is not None:
            is_data = isinstance(content, dict | list)
            write_tree(root, {name: json.dumps(content, indent=2) + "\n" if is_data else content})
        if isinstance(content, Executable):
            (root / name).chmod(0o755)
    return root


def manifest(**keys):
    return {MANIFEST: {"name": "p", "version": "1.0.0", "description": "Tools.", "author": {"name": "Ann"}, **keys}}


def options(**declared):
    return manifest(userConfig=declared)


def catalog(*entries, **keys):
    return {CATALOG: {"name": "team", "owner": {"name": "Team"}, "plugins": list(entries), **keys}}


def events(command=REFUSE, event="PreToolUse", matcher=..., group=(), **keys):
    """One hook under its event. At PreToolUse it watches the shells, with `onFailure`; None leaves a key out."""
    guarding = event == "PreToolUse"
    entry = {"type": "command", "command": command, "onFailure": "block" if guarding else None, **keys}
    matcher = (SHELLS if guarding else None) if matcher is ... else matcher
    holder = {
        "matcher": matcher,
        **dict(group),
        "hooks": [{key: each for key, each in entry.items() if each is not None}],
    }
    return {event: [{key: each for key, each in holder.items() if each is not None}]}


def hooks(*tables):
    return {HOOKS: {"hooks": {event: groups for table in tables for event, groups in table.items()}}}


def hook(*args, **keys):
    return hooks(events(*args, **keys))


def script(suffix, text, *args, **keys):
    """A hook that runs `text` as a file."""
    return hook(f'{_INTERPRETERS[suffix]} "{ROOT}/run.{suffix}"', *args, **keys) | {f"run.{suffix}": text}


def sh(text, *args, **keys):
    return script("sh", text, *args, **keys)


def py(text, *args, **keys):
    return script("py", f"import json, os, sys\n{text}\n", *args, **keys)


def js(text, *args, **keys):
    return script("js", text, *args, **keys)


def says(answer, *args, **keys):
    """A hook that prints `answer` for a call with a marker."""
    return sh(f"if grep -q marker; then\n  echo '{json.dumps(answer)}'\nfi\n", *args, **keys)


def envelope(event="PreToolUse", **keys):
    return {"hookSpecificOutput": {"hookEventName": event, **keys}}


def skill(fields="", body="Do it.", name="s"):
    return {f"skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Does it.\n{fields}\n---\n{body}\n"}


def skill_hook(*args, **keys):
    return skill(f"hooks: {json.dumps(events(*args, **keys))}")


def agent(fields="", body="Do it.", description="Reviews."):
    return {"agents/a.md": f"---\nname: a\ndescription: {description}\n{fields}\n---\n{body}\n"}


def server(**keys):
    return {".mcp.json": {"mcpServers": {"pad": keys}}}


def py_guard(test, matcher=...):
    return py(f"{PY_INPUT}if {test}:\n{PY_REFUSE}", matcher=matcher)


def js_guard(test, matcher=...):
    return js(f"{JS_INPUT}if ({test}) {{\n  console.error('no');\n  process.exit(2);\n}}\n", matcher=matcher)


def started(text, name="run.sh"):
    return hook(f'"{ROOT}/{name}"') | {name: text}


def launcher(text, arguments="", **keys):
    """A hook that runs `text`, which may go on to the guard g.sh."""
    return hook(f'sh "{ROOT}/run.sh"{arguments}', **keys) | {"run.sh": text, "g.sh": REFUSE}


def skill_guard(text):
    command = f'sh "{ROOT}/run.sh"'
    return hooks(events(command, matcher="Skill"), events(command, "UserPromptExpansion")) | {"run.sh": text} | skill()


GOOD_HOOKS = json.dumps(hook()[HOOKS])
DENY = envelope(permissionDecision="deny", permissionDecisionReason="No markers.")
SAY_DENY = f"if grep -q marker; then\n  echo '{json.dumps(DENY)}'\nfi\n"
ALLOW = json.dumps(envelope(permissionDecision="allow"))
PY_INPUT = "event = json.loads(sys.stdin.buffer.read())\n"
JS_INPUT = "const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
PY_REFUSE = "    print('no', file=sys.stderr)\n    sys.exit(2)"
SECRET = options(token=TOKEN)
TYPED = events(REFUSE, "UserPromptExpansion")
SKILL_GUARD = events(matcher="Skill")
PAD = server(command="npx", args=["pad"])
