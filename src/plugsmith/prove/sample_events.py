"""Makes up the event for a `hook:` scenario that Claude Code cannot be made to send."""

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.tools import PATH_FIELDS
from plugsmith.prove.attempts import resolve_call, scenario_call
from plugsmith.prove.model import Call, Json
from plugsmith.prove.session_config import OPENING
from plugsmith.prove.workspace import Workspace
from plugsmith.runtime.hosts.tools import SHELL
from plugsmith.spec.scenario import Scenario

_STOPPING = {"stop_hook_active": False, "last_assistant_message": "Done."}
_AGENT = {"agent_id": "example", "agent_type": "general-purpose"}
_TASK = {"task_id": "1", "task_subject": "An example", "task_description": "Do nothing."}
_FIELDS: dict[str, Json] = {
    "PostToolUseFailure": {"error": "Exit code 1", "is_interrupt": False},
    "PostToolBatch": {"tool_calls": []},
    "UserPromptExpansion": {"expansion_type": "slash_command", "command_args": ""},
    "Stop": _STOPPING,
    "SubagentStart": _AGENT,
    "SubagentStop": _STOPPING | _AGENT,
    "PreCompact": {"custom_instructions": None},
    "PostCompact": {"compact_summary": "A summary."},
    **dict.fromkeys(("TaskCreated", "TaskCompleted"), _TASK),
    "WorktreeCreate": {"name": "example"},
    "InstructionsLoaded": {"file_path": "CLAUDE.md", "memory_type": "Project"},
    "Notification": {"message": "Claude needs your permission."},
}
_LEAST_INPUT = {"Skill": {"skill": "example"}} | {tool: {"command": "true"} for tool in SHELL}


def sample_event(workspace: Workspace, event: str, scenario: Scenario) -> Json:
    """Return the event's payload, and make the files that would exist by then."""
    protocol = PROTOCOLS[event]
    transcript = workspace.root / "transcript.jsonl"
    workspace.write(transcript, "")
    workspace.write_files(scenario.files)
    fields: Json = {
        "hook_event_name": event,
        "session_id": "example",
        "permission_mode": "default",
        "cwd": str(workspace.host.project),
        "transcript_path": str(transcript),
    }
    if protocol.subject:
        fields[protocol.subject] = next(iter(protocol.words), "example")
    if event in MATCHES_TOOL:
        fields |= _tool_fields(workspace, event, scenario)
    if event.startswith("UserPrompt"):
        fields["prompt"] = scenario.prompt or OPENING
    return fields | _FIELDS.get(event, {}) | scenario.event


def _tool_fields(workspace: Workspace, event: str, scenario: Scenario) -> Json:
    call = Call("Bash", {})
    if scenario.subject != "hook":
        call = resolve_call(workspace, scenario_call(workspace.plugin, scenario))
    given = _LEAST_INPUT.get(call.tool, {}) | call.input
    fields: Json = {"tool_name": call.tool, "tool_input": given, "tool_use_id": "example"}
    if event == "PostToolUse":
        fields["tool_response"] = {}
        if call.tool in SHELL:
            fields["tool_response"] = {"stdout": "", "stderr": "", "interrupted": False}
        if call.tool in PATH_FIELDS:
            _leave_edited_file(workspace, str(given[PATH_FIELDS[call.tool]]), scenario)
    return fields


def _leave_edited_file(workspace: Workspace, name: str, scenario: Scenario) -> None:
    """Write the file as the call would have left it, unless the scenario's `files` has it."""
    path = workspace.locate(name)
    if workspace.contains(path) and not path.exists():
        workspace.write(path, scenario.content)
