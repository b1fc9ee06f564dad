"""Small plugins as people write them by hand, for tests on the real host."""

import json
import shlex

from commands import write_tree

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"


def plugin(root, files=None, **manifest):
    """A plugin named after its folder. A file is text or JSON data, and is executable."""
    files = {MANIFEST: {"name": root.name} | manifest} | (files or {})
    write_tree(root, {name: each if isinstance(each, str) else json.dumps(each) for name, each in files.items()})
    for name in files:
        (root / name).chmod(0o755)
    return root


def hook(command, matcher=None, **keys):
    """A matcher group with one command hook."""
    return ({} if matcher is None else {"matcher": matcher}) | {
        "hooks": [{"type": "command", "command": command} | keys]
    }


def hooks(**events):
    """A hooks file. Each event has a command, a group or a list of groups."""
    groups = {event: hook(each) if isinstance(each, str) else each for event, each in events.items()}
    return {HOOKS: {"hooks": {event: each if isinstance(each, list) else [each] for event, each in groups.items()}}}


def says(**answer):
    """A command that prints this JSON."""
    return f"printf %s {shlex.quote(json.dumps(answer))}"


def specific(event, **fields):
    return says(hookSpecificOutput={"hookEventName": event, **fields})


def decides(decision, **fields):
    return specific("PreToolUse", permissionDecision=decision, permissionDecisionReason=f"Why {decision}.", **fields)


def markdown(body="Do it.", **fields):
    """A skill or an agent. An underscore in a key stands for a hyphen."""
    lines = [
        f"{key.replace('_', '-')}: {json.dumps(value)}" for key, value in ({"description": "A test."} | fields).items()
    ]
    return "\n".join(["---", *lines, "---", body, ""])


def mod(body):
    return {HOOKS: {"modules": ["./mod.js"]}, "hooks/mod.js": f"export function register(on) {{ {body} }}"}


def option(**keys):
    return {"type": "string", "title": "Option", "description": "A test."} | keys
