"""Words the comments in the example script of an `event:` hook, which say how it can answer."""

from plugsmith.compile.helpers import event_keys
from plugsmith.spec.hook import Hook

_EXAMPLES = {
    "additionalContext": "text for the model",
    "permissionDecision": "allow, ask or deny",
    "updatedInput": "the tool's whole input, changed",
    "updatedToolOutput": "in the shape of tool_response",
    "decision": '{"behavior": "allow"} or {"behavior": "deny", "message": "Why."}',
}


def protocol_notes(hook: Hook) -> list[str]:
    keys = event_keys(hook)
    notes = []
    if hook.rewake:
        notes.append("To wake the model, print the reason on standard error and exit with status 2.")
    elif keys["blocks"]:
        notes.append("To object, print the reason on standard error and exit with status 2.")
    if keys["plain"] == "result":
        notes.append(f"Plain output is the result that Claude Code takes from a {hook.event} hook.")
    if keys["fields"]:
        notes.append("Its answer may have these fields:")
    for name in keys["fields"]:
        example = f": {_EXAMPLES[name]}" if name in _EXAMPLES else ""
        notes.append(f"  {name}{example}")
    if hook.secrets:
        notes.append(f"Its secrets are in the environment: {', '.join(hook.secrets).upper()}.")
    return notes or ["Claude Code takes no answer at this event."]
