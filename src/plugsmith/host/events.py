"""Hook events: which builds know them, what their matcher is tried against, and where a hook can refuse."""

from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PermissionDenied", "PostToolUse", "PostToolUseFailure")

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

# The matcher is tried against a tool's name.
MATCHES_TOOL = (*TOOL_EVENTS, "PreSkillShellCommand")
# The hook fires whatever its matcher says.
IGNORES_MATCHER = ("UserPromptSubmit", "Stop")
# The matcher is tried against one of a few words.
MATCHES_WORD = {"SessionStart": ("startup", "resume", "clear", "compact", "fork"), "PreCompact": ("manual", "auto")}

# A hook stops the call or the prompt, and `onFailure: "block"` does so when the hook breaks.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit", "UserPromptExpansion", "PreSkillShellCommand")
# A refusal makes the model go on.
STOP_EVENTS = ("Stop", "SubagentStop")
# Exit status 2 stops nothing.
IGNORES_EXIT_2 = ("PermissionRequest", "SessionStart", "SubagentStart")
# The last two are documented only.
IGNORES_ON_FAILURE = ("SessionStart", "SubagentStart", *STOP_EVENTS, "TaskCompleted", "TeammateIdle")
# One invalid entry unloads the whole plugin. Elsewhere only the oldest build minds.
STRICT_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
# Over before a skill is invoked, and with it the hooks of its frontmatter registered.
BEFORE_SKILLS = ("SessionStart", "Setup")
