"""Small plugins as people write them by hand, for the tests of plugin-check, of plugin-test and of the host itself.

A sample is a map from paths to text, bytes or JSON data. Most functions here return one, and `|` joins them:

    write_plugin(root, hook("exit 2") | skill() | manifest(name="acme"))
"""

import json
import shlex

from commands import write

MANIFEST = ".claude-plugin/plugin.json"
CATALOG = ".claude-plugin/marketplace.json"
HOOKS = "hooks/hooks.json"
SHELLS = "Bash|PowerShell|Monitor"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
REFUSE = 'grep -q marker && { echo "no markers" >&2; exit 2; }\nexit 0\n'
_INTERPRETERS = {"sh": "bash", "py": "python3", "js": "node"}


class Executable(str):
    """The text of a file that gets the executable bit."""


def write_plugin(root, files):
    """Write a sample, with a complete manifest unless it has its own. A file whose content is None is left out."""
    for name, content in (manifest() | files).items():
        if content is None:
            continue
        if isinstance(content, dict | list):
            content = json.dumps(content, indent=2) + "\n"
        write(root / name, content, executable=isinstance(content, Executable))
    return root


def plugin(root, files=None, **manifest_keys):
    """Write a sample for a real host to load. The plugin is named after its folder, and every file is executable."""
    files = {MANIFEST: {"name": root.name} | manifest_keys} | (files or {})
    write_plugin(root, files)
    for name in files:
        (root / name).chmod(0o755)
    return root


# Manifests and components


def manifest(**keys):
    return {MANIFEST: {"name": "p", "version": "1.0.0", "description": "Tools.", "author": {"name": "Ann"}, **keys}}


def option(**keys):
    """One entry of a manifest's `userConfig`."""
    return {"type": "string", "title": "Option", "description": "A test."} | keys


def options(**declared):
    return manifest(userConfig=declared)


def catalog(*entries, **keys):
    return {CATALOG: {"name": "team", "owner": {"name": "Team"}, "plugins": list(entries), **keys}}


def skill(fields="", body="Do it.", name="s"):
    """`fields` are more lines of front matter, exactly as a person would type them."""
    return {f"skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Does it.\n{fields}\n---\n{body}\n"}


def agent(fields="", body="Do it.", description="Reviews."):
    return {"agents/a.md": f"---\nname: a\ndescription: {description}\n{fields}\n---\n{body}\n"}


def markdown(body="Do it.", **fields):
    """The text of a skill or an agent, with well-formed front matter. An underscore in a key stands for a hyphen."""
    fields = {"description": "A test."} | fields
    lines = [f"{key.replace('_', '-')}: {json.dumps(value)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, "---", body, ""])


def server(**keys):
    return {".mcp.json": {"mcpServers": {"pad": keys}}}


def mod(body):
    """A JavaScript module that the host loads in place of command hooks. `body` registers its handlers."""
    return {HOOKS: {"modules": ["./mod.js"]}, "hooks/mod.js": f"export function register(on) {{ {body} }}"}


# Hooks with only the keys that a test gives, to see what the host does with them


def matcher_group(command, matcher=None, **keys):
    """One item in an event's list: a matcher and a command hook."""
    group = {"hooks": [{"type": "command", "command": command} | keys]}
    if matcher is None:
        return group
    return {"matcher": matcher} | group


def hooks_file(**by_event):
    """Each event takes a command, a matcher group or a list of groups: `hooks_file(Stop="exit 2")`."""
    table = {}
    for event, groups in by_event.items():
        if isinstance(groups, str):
            groups = matcher_group(groups)
        if not isinstance(groups, list):
            groups = [groups]
        table[event] = groups
    return {HOOKS: {"hooks": table}}


def envelope(event="PreToolUse", **keys):
    """A hook's answer, with these keys in the part that belongs to its event."""
    return {"hookSpecificOutput": {"hookEventName": event, **keys}}


def prints(**answer):
    """A command that prints this answer as JSON."""
    return f"printf %s {shlex.quote(json.dumps(answer))}"


def specific(event, **keys):
    """A command that prints these keys in the event's envelope."""
    return prints(**envelope(event, **keys))


def decides(decision, **keys):
    """A command that answers a tool call with allow, ask or deny."""
    return specific("PreToolUse", permissionDecision=decision, permissionDecisionReason=f"Why {decision}.", **keys)


# Hooks that pass plugin-check by default, so that a test adds just one mistake.
# The functions after `events` hand their other arguments on to it.


def events(command=REFUSE, event="PreToolUse", matcher=..., group=(), **keys):
    """A table of events with one hook. `keys` go into the hook and `group` beside its matcher; None drops a key.

    At PreToolUse the hook watches the shell tools and blocks when it fails, unless the arguments say otherwise.
    """
    is_guard = event == "PreToolUse"
    if matcher is ...:
        matcher = SHELLS if is_guard else None
    entry = {"type": "command", "command": command, "onFailure": "block" if is_guard else None, **keys}
    return {event: [_without_none({"matcher": matcher, **dict(group), "hooks": [_without_none(entry)]})]}


def _without_none(mapping):
    return {key: value for key, value in mapping.items() if value is not None}


def hooks(*tables):
    """A hooks file that joins tables made by `events`."""
    by_event = {}
    for table in tables:
        by_event |= table
    return {HOOKS: {"hooks": by_event}}


def hook(*args, **keys):
    """A hooks file with one hook."""
    return hooks(events(*args, **keys))


def skill_hook(*args, **keys):
    """A skill with one hook in its front matter."""
    return skill(f"hooks: {json.dumps(events(*args, **keys))}")


def script(suffix, text, *args, **keys):
    """A hook that runs `text` as the file run.sh, run.py or run.js."""
    return hook(f'{_INTERPRETERS[suffix]} "{ROOT}/run.{suffix}"', *args, **keys) | {f"run.{suffix}": text}


def sh(text, *args, **keys):
    return script("sh", text, *args, **keys)


def py(text, *args, **keys):
    return script("py", f"import json, os, sys\n{text}\n", *args, **keys)


def js(text, *args, **keys):
    return script("js", text, *args, **keys)


def says(answer, *args, **keys):
    """A hook that prints `answer` for a call with the word "marker" in it."""
    return sh(f"if grep -q marker; then\n  echo '{json.dumps(answer)}'\nfi\n", *args, **keys)


def py_guard(test, matcher=...):
    """A Python hook that refuses a call when the expression `test` holds. It can use the input as `event`."""
    return py(f"{PY_INPUT}if {test}:\n{PY_REFUSE}", matcher=matcher)


def js_guard(test, matcher=...):
    return js(f"{JS_INPUT}if ({test}) {{\n  console.error('no');\n  process.exit(2);\n}}\n", matcher=matcher)


def started(text, name="run.sh"):
    """A hook that starts the file `name` without naming an interpreter."""
    return hook(f'"{ROOT}/{name}"') | {name: text}


def launcher(text, arguments="", **keys):
    """A hook that runs `text`, which may go on to the guard g.sh."""
    return hook(f'sh "{ROOT}/run.sh"{arguments}', **keys) | {"run.sh": text, "g.sh": REFUSE}


def skill_guard(text):
    """A skill, and a script that is asked both when the model calls a skill and when a person types one."""
    command = f'sh "{ROOT}/run.sh"'
    return hooks(events(command, matcher="Skill"), events(command, "UserPromptExpansion")) | {"run.sh": text} | skill()


TOKEN = option(title="Token", description="For the API.", sensitive=True, required=True)
REGION = option(title="Region", description="Where to.", required=True)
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
