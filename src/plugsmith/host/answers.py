"""For each hook event: what its matcher is tried against, and what a hook's answer can do there.

tests/facts/test_protocol.py measures the events that a scripted session can cause. The other rows
come from Claude Code's documentation.
"""

from dataclasses import dataclass

from plugsmith.host.events import MATCHES_WORD

# At the end of a session the host kills a plugin's hook after this long, whatever its timeout.
# Only an async hook lives on.
SESSION_END_SECONDS = 1.5
# A Stop hook can send the model back to work this many times in a row. Then the model may stop.
MOST_HOLDS = 8

_CONTEXT = ("additionalContext",)


@dataclass(frozen=True)
class EventProtocol:
    # The input field that the matcher is tried against. It is empty if the event has no matcher.
    subject: str = ""
    # All values of that field, if there are only a few.
    words: tuple[str, ...] = ()
    # Whether exit status 2 stops something, or gives the model the reason.
    blocks: bool = False
    # The fields that `hookSpecificOutput` may have.
    fields: tuple[str, ...] = ()
    # What plain output becomes: "context" for the model, or the hook's "result". Else it is dropped.
    text: str = ""
    # Whether the host needs the answer, so that a hook in the background is of no use.
    decides: bool = False


PROTOCOLS = {
    "PreToolUse": EventProtocol(
        "tool_name",
        blocks=True,
        fields=("permissionDecision", "permissionDecisionReason", "updatedInput", *_CONTEXT),
    ),
    "PermissionRequest": EventProtocol("tool_name", fields=("decision",)),
    "PermissionDenied": EventProtocol("tool_name", fields=("retry",)),
    "PostToolUse": EventProtocol(
        "tool_name",
        blocks=True,
        fields=("updatedToolOutput", "updatedMCPToolOutput", *_CONTEXT),
    ),
    "PostToolUseFailure": EventProtocol("tool_name", blocks=True, fields=_CONTEXT),
    "PostToolBatch": EventProtocol(blocks=True, fields=_CONTEXT),
    "PreSkillShellCommand": EventProtocol("tool_name", blocks=True),
    "UserPromptSubmit": EventProtocol(
        blocks=True,
        fields=("sessionTitle", "suppressOriginalPrompt", *_CONTEXT),
        text="context",
    ),
    "UserPromptExpansion": EventProtocol("command_name", blocks=True, fields=_CONTEXT, text="context"),
    "SessionStart": EventProtocol(
        "source",
        MATCHES_WORD["SessionStart"],
        fields=("initialUserMessage", "watchPaths", "sessionTitle", "reloadSkills", *_CONTEXT),
        text="context",
    ),
    "SessionEnd": EventProtocol("reason", ("other", "clear", "resume", "logout", "prompt_input_exit")),
    "Setup": EventProtocol("trigger", ("init", "maintenance"), fields=_CONTEXT, text="context"),
    "Stop": EventProtocol(blocks=True, fields=_CONTEXT),
    "StopFailure": EventProtocol("error"),
    "SubagentStart": EventProtocol("agent_type", fields=_CONTEXT),
    "SubagentStop": EventProtocol("agent_type", blocks=True, fields=_CONTEXT),
    "PreCompact": EventProtocol("trigger", MATCHES_WORD["PreCompact"], blocks=True, text="result"),
    "PostCompact": EventProtocol("trigger", MATCHES_WORD["PreCompact"], text="result"),
    "Notification": EventProtocol(
        "notification_type",
        (
            "permission_prompt",
            "idle_prompt",
            "auth_success",
            "agent_needs_input",
            "agent_completed",
            "elicitation_dialog",
            "elicitation_url_dialog",
            "elicitation_complete",
            "elicitation_response",
        ),
        fields=_CONTEXT,
    ),
    "TeammateIdle": EventProtocol(blocks=True),
    "TaskCreated": EventProtocol(blocks=True),
    "TaskCompleted": EventProtocol(blocks=True),
    "Elicitation": EventProtocol("mcp_server_name", blocks=True, fields=("action", "content")),
    "ElicitationResult": EventProtocol("mcp_server_name", blocks=True, fields=("action", "content")),
    "ConfigChange": EventProtocol(
        "source",
        ("user_settings", "project_settings", "local_settings", "policy_settings", "skills"),
        blocks=True,
    ),
    "WorktreeCreate": EventProtocol(text="result", decides=True),
    "WorktreeRemove": EventProtocol(),
    "InstructionsLoaded": EventProtocol(
        "load_reason", ("session_start", "nested_traversal", "path_glob_match", "include", "compact")
    ),
    "CwdChanged": EventProtocol(fields=("watchPaths",)),
    "FileChanged": EventProtocol("file_path", fields=("watchPaths",)),
    "MessageDisplay": EventProtocol(fields=("displayContent",), decides=True),
    "DirectoryAdded": EventProtocol("source"),
    "PreModelSwitch": EventProtocol(
        "to_model",
        blocks=True,
        fields=("permissionDecision", "permissionDecisionReason"),
    ),
    "PostModelSwitch": EventProtocol("to_model", fields=_CONTEXT, text="context"),
    "Interrupt": EventProtocol(),
}
