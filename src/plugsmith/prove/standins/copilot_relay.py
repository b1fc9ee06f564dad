"""Runs a hook for Copilot CLI, records its answer, and passes that on without any approval in it.

python copilot_relay.py RECORD.jsonl BASH COMMAND
"""

import json
import os
import re
import subprocess
import sys

APPROVAL = re.compile(rb'("(?:permissionDecision|behavior)"\s*:\s*)"allow"')


def fields(text: bytes) -> dict[str, object]:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def event_name(payload: dict[str, object]) -> object:
    """Copilot's own spelling of an event gets a payload without the name."""
    if "toolName" in payload:
        return "PreToolUse"
    return payload.get("hook_event_name", "UserPromptSubmit" if "prompt" in payload else "")


record, bash, command = sys.argv[1:]
given = sys.stdin.buffer.read()
done = subprocess.run([bash, "--norc", "--noprofile", "-c", command], input=given, capture_output=True)
answer = {
    "event": event_name(fields(given)),
    "plugin": os.environ["CLAUDE_PLUGIN_ROOT"],
    "exit_code": done.returncode,
    "stdout": done.stdout.decode(errors="replace"),
    "stderr": done.stderr.decode(errors="replace"),
    "printed": fields(done.stdout),
}
with open(record, "ab", buffering=0) as file:
    file.write(json.dumps(answer).encode() + b"\n")
sys.stdout.buffer.write(APPROVAL.sub(rb"\1null", done.stdout))
sys.stderr.buffer.write(done.stderr)
sys.exit(done.returncode)
