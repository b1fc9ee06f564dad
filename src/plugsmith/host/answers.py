"""What a hook may do at each event: what narrows it, what it can stop, and what its answer may hold.

tests/facts/test_protocol.py measures the events that a scripted session can cause. The rest is documented only.
"""

from dataclasses import dataclass

from plugsmith.host.events import MATCHES_WORD

# The host ends a plugin's hook at the session's end after this long, whatever its timeout. An async one lives on.
SESSION_END_SECONDS = 1.5
# The host lets the model stop after this many refusals in a row.
MOST_HOLDS = 8

_CONTEXT = ("additionalContext",)


@dataclass(frozen=True)
class EventProtocol:
    subject: str = ""  # the field of the input against which the matcher is tried; empty where there is no matcher
    words: tuple[str, ...] = ()  # that field's values, where they are few
    blocks: bool = False  # exit status 2 stops something, or gives the model the reason
    fields: tuple[str, ...] = ()  # of hookSpecificOutput
    text: str = ""  # plain output is "context" for the model, or the hook's "result"; elsewhere it is dropped
    decides: bool = False  # the host waits for the answer, so the hook is of no use in the background


PROTOCOLS = {
    "PreToolUse": EventProtocol(
        "tool_name",
        blocks=True,
        fields=("permissionDecision", "permissionDecisionReason", "updatedInput", *_CONTEXT),
    ),
    "PermissionRequest": EventProtocol("tool_name", fields=("decision",)),
    "PermissionDenied": EventProtocol("tool_name", fields=("retry",)),
    "PostToolUse": EventProtocol(
        "tool_name", blocks=True, fields=("updatedToolOutput", "updatedMCPToolOutput", *_CONTEXT)
    ),
    "PostToolUseFailure": EventProtocol("tool_name", blocks=True, fields=_CONTEXT),
    "PostToolBatch": EventProtocol(blocks=True, fields=_CONTEXT),
    "PreSkillShellCommand": EventProtocol("tool_name", blocks=True),
    "UserPromptSubmit": EventProtocol(
        blocks=True, fields=("sessionTitle", "suppressOriginalPrompt", *_CONTEXT), text="context"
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
            *("permission_prompt", "idle_prompt", "auth_success", "agent_needs_input", "agent_completed"),
            *("elicitation_dialog", "elicitation_url_dialog", "elicitation_complete", "elicitation_response"),
        ),
        fields=_CONTEXT,
    ),
    "TeammateIdle": EventProtocol(blocks=True),
    "TaskCreated": EventProtocol(blocks=True),
    "TaskCompleted": EventProtocol(blocks=True),
    "Elicitation": EventProtocol("mcp_server_name", blocks=True, fields=("action", "content")),
    "ElicitationResult": EventProtocol("mcp_server_name", blocks=True, fields=("action", "content")),
    "ConfigChange": EventProtocol(
        "source", ("user_settings", "project_settings", "local_settings", "policy_settings", "skills"), blocks=True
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
    "PreModelSwitch": EventProtocol("to_model", blocks=True, fields=("permissionDecision", "permissionDecisionReason")),
    "PostModelSwitch": EventProtocol("to_model", fields=_CONTEXT, text="context"),
    "Interrupt": EventProtocol(),
}
