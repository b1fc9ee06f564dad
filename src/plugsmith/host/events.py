"""The hook events: which builds know each, and the groups of events that behave alike."""

from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOOL_EVENTS = (
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
)

# Each event, with the oldest measured build that knows it.
EVENTS: dict[str, str] = {
    **dict.fromkeys(TOOL_EVENTS, OLDEST),
    **dict.fromkeys(
        (
            "PostToolBatch",
            "UserPromptSubmit",
            "UserPromptExpansion",
            "SessionStart",
            "SessionEnd",
            "Setup",
            "Stop",
            "StopFailure",
            "SubagentStart",
            "SubagentStop",
            "PreCompact",
            "PostCompact",
            "Notification",
            "TeammateIdle",
            "TaskCreated",
            "TaskCompleted",
            "Elicitation",
            "ElicitationResult",
            "ConfigChange",
            "WorktreeCreate",
            "WorktreeRemove",
            "InstructionsLoaded",
            "CwdChanged",
            "FileChanged",
        ),
        OLDEST,
    ),
    **dict.fromkeys(("MessageDisplay", "DirectoryAdded", "PreModelSwitch", "PostModelSwitch"), MIDDLE),
    **dict.fromkeys(("Interrupt", "PreSkillShellCommand"), REFERENCE),
}

# At these events the matcher is tried against a tool's name.
MATCHES_TOOL = (*TOOL_EVENTS, "PreSkillShellCommand")
# The hook fires whatever its matcher says.
IGNORES_MATCHER = ("UserPromptSubmit", "Stop")
# The matcher is tried against one of a few words.
MATCHES_WORD = {
    "SessionStart": ("startup", "resume", "clear", "compact", "fork"),
    "PreCompact": ("manual", "auto"),
}

# A hook can block the call or the prompt, and `onFailure: "block"` does so when the hook breaks.
GUARD_EVENTS = (
    "PreToolUse",
    "PermissionRequest",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreSkillShellCommand",
)
# A hook that blocks sends the model back to work.
STOP_EVENTS = ("Stop", "SubagentStop")
# Exit status 2 stops nothing.
IGNORES_EXIT_2 = ("PermissionRequest", "SessionStart", "SubagentStart")
# `onFailure` has no effect. For the last two we have only the documentation's word.
IGNORES_ON_FAILURE = ("SessionStart", "SubagentStart", *STOP_EVENTS, "TaskCompleted", "TeammateIdle")
# One invalid entry unloads the whole plugin. At other events it does so only on the oldest build.
STRICT_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
# These events are over before any skill is invoked, so a hook in a skill's frontmatter misses them.
BEFORE_SKILLS = ("SessionStart", "Setup")
