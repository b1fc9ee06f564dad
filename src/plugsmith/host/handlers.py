"""The events at which a hook of type prompt, agent, http or mcp_tool cannot run."""

# At these events there is no conversation in which a model could be asked.
_WITHOUT_A_MODEL = (
    "SessionStart",
    "Setup",
    "SubagentStart",
    "PreCompact",
    "PostCompact",
    "SessionEnd",
    "InstructionsLoaded",
    "WorktreeCreate",
    "ConfigChange",
    "MessageDisplay",
    "PreModelSwitch",
    "PostModelSwitch",
)

# The events at which a hook of each type is never run.
REFUSED_AT = {
    "prompt": _WITHOUT_A_MODEL,
    "agent": (*_WITHOUT_A_MODEL, "PermissionRequest"),
    "http": ("SessionStart", "Setup"),
}
# MCP servers are not connected yet when a session starts, though they are after /clear or /compact.
BEFORE_SERVERS = ("SessionStart", "Setup")
