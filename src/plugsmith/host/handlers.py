"""Which types of hook an event takes."""

# These events have no conversation to put a question in.
_WITHOUT_A_MODEL = (
    *("SessionStart", "Setup", "SubagentStart", "PreCompact", "PostCompact", "SessionEnd", "InstructionsLoaded"),
    *("WorktreeCreate", "ConfigChange", "MessageDisplay", "PreModelSwitch", "PostModelSwitch"),
)

# The events at which a hook of each type is never run.
REFUSED_AT = {
    "prompt": _WITHOUT_A_MODEL,
    "agent": (*_WITHOUT_A_MODEL, "PermissionRequest"),
    "http": ("SessionStart", "Setup"),
}
# MCP servers are not connected yet when a session starts, though they are after /clear or /compact.
BEFORE_SERVERS = ("SessionStart", "Setup")
