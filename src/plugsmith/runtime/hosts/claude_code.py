"""Claude Code's hook protocol: reads its JSON into a `HookInput`, and writes an `Answer` as JSON."""

from __future__ import annotations

from ..errors import Failure
from . import tools
from .jsonio import map_texts, texts_in
from .neutral import HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..rules import Rules
    from .neutral import Answer

TITLE = "Claude Code"
DISABLE = "claude plugin disable {}"
PROGRAM = "claude"
KEEPS_SECRETS = True
RUNS_PATCHES = False

_TOOL_EVENTS = (
    *("PreToolUse", "PreSkillShellCommand", "PermissionRequest", "PermissionDenied"),
    *("PostToolUse", "PostToolUseFailure"),
)
# At any other event the person sees only the complaint of a hook that fails.
SHOWS_NOTICES = (
    *_TOOL_EVENTS,
    *("PostToolBatch", "UserPromptSubmit", "UserPromptExpansion", "MessageDisplay"),
    *("SessionStart", "Stop", "SubagentStart", "SubagentStop"),
)
_CAUSE_FIELDS = {
    "SessionStart": "source",
    "SessionEnd": "reason",
    "PreCompact": "trigger",
    "Notification": "notification_type",
}
_CAN_BLOCK = ("PreToolUse", "PreSkillShellCommand", "UserPromptExpansion", "UserPromptSubmit")
_WRITE_FIELDS = {
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "new_string"),
    "NotebookEdit": ("notebook_path", "new_source"),
}
_SENT_FIELDS = ("attachments", "files", "file_path", "file_paths", "local_path")
_MOD_FIELD = "plugsmith_can_mask"  # mod.js adds it to the input of a failed call's hooks


def prepare(rules: Rules, environ: dict[str, str]) -> Rules:
    """Claude Code sets every variable and can serve every rule, so nothing is to be done."""
    return rules


def own_folder(environ: dict[str, str]) -> str:
    """Claude Code's folder is in `Places.configs` already, because the other agents read it too."""
    return ""


def read_calls(payload: dict[str, Any], rules: Rules, environ: dict[str, str]) -> list[HookInput]:
    return [read_input(payload)]


def translate_answer(call: HookInput, blocks: bool, line: str) -> tuple[bool, str]:
    return blocks, line


def read_input(payload: dict[str, Any]) -> HookInput:
    call = HookInput(_required(payload, "hook_event_name"), payload)
    _read_session(call, payload)
    call.can_block = call.name in _CAN_BLOCK
    call.can_ask = call.name == "PreToolUse"
    call.takes_context = call.name != "PreSkillShellCommand"
    call.shows_notices = call.name in SHOWS_NOTICES
    if call.name in _TOOL_EVENTS:
        _read_tool_call(call, payload)
        _read_result(call, payload)
    elif call.name == "UserPromptExpansion":
        _read_typed_skill(call, payload)
    elif call.name == "UserPromptSubmit":
        from .mentions import mentioned_files

        call.prompt = _required(payload, "prompt", may_be_empty=True)
        call.attaches = mentioned_files(call.prompt)
    return call


def _read_session(call: HookInput, payload: dict[str, Any]) -> None:
    call.cwd = _optional(payload, "cwd")
    call.session = str(payload.get("session_id") or "")
    call.transcript = str(payload.get("transcript_path") or "")
    call.resumes = payload.get("source") == "resume"
    if call.name in _CAUSE_FIELDS:
        call.cause = str(payload.get(_CAUSE_FIELDS[call.name]) or "")
    call.agent = str(payload.get("agent_id") or "")
    call.is_internal = call.name == "SubagentStop" and payload.get("agent_type") == ""
    call.planning = payload.get("permission_mode") == "plan"
    call.skips_permissions = payload.get("permission_mode") == "bypassPermissions"
    call.was_sent_back = bool(payload.get("stop_hook_active"))


def _read_typed_skill(call: HookInput, payload: dict[str, Any]) -> None:
    call.skill = _required(payload, "command_name")
    call.prompt = _optional(payload, "prompt")
    call.acts_as = "Skill"
    call.typed = True
    call.arguments = _optional(payload, "command_args")
    call.is_plugin_skill = payload.get("command_source", "plugin") == "plugin"


def _read_tool_call(call: HookInput, payload: dict[str, Any]) -> None:
    call.tool = call.acts_as = _required(payload, "tool_name")
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        raise Failure("its input has no tool_input")
    call.input = given
    if call.tool in tools.SHELL:
        _read_shell_call(call)
    elif call.tool in tools.WRITE:
        path_field, text_field = _WRITE_FIELDS[call.tool]
        call.writes = _required(given, path_field)
        call.new_text = _optional(given, text_field)
        call.old_text = _optional(given, "old_string")
        call.replaces_all = bool(given.get("replace_all"))
    elif call.tool == "Read":
        call.reads = [_required(given, "file_path")]
    elif call.tool in tools.SEND:
        paths = texts_in([given.get(field) for field in _SENT_FIELDS])
        call.reads = list(filter(None, paths))
    elif call.tool == "Grep":
        _read_search(call)
    elif call.tool == "Skill":
        call.skill = _required(given, "skill")
    elif call.tool in tools.SCHEDULE:
        call.schedules = _optional(given, "prompt")


def _read_shell_call(call: HookInput) -> None:
    watches_socket = "ws" in call.input and "command" not in call.input  # Monitor's other form
    call.command = "" if watches_socket else _required(call.input, "command", may_be_empty=True)
    call.powershell = call.tool == "PowerShell"
    call.description = str(call.input.get("description") or "")
    call.leaves_sandbox = bool(call.input.get("dangerouslyDisableSandbox"))


def _read_search(call: HookInput) -> None:
    call.searches = _optional(call.input, "path") or "."
    # The host splits Grep's glob at spaces, and at commas where there are no braces.
    for word in _optional(call.input, "glob").split():
        if "{" in word:
            call.globs.append(word)
        else:
            call.globs += word.split(",")
    call.search = _ripgrep_arguments(call)


def _ripgrep_arguments(call: HookInput) -> list[str]:
    """Return the arguments with which ripgrep would show what this call of Grep shows."""
    given = call.input
    arguments = ["--hidden", f"--regexp={given.get('pattern')}"]
    arguments += [f"--glob={glob}" for glob in call.globs]
    for flag in ("-A", "-B", "-C"):
        if given.get(flag) or given.get("context"):
            arguments.append(f"{flag}1")
    arguments += [flag for flag in ("-i", "-o") if given.get(flag)]
    if given.get("multiline"):
        arguments.append("--passthru")
    if given.get("type"):
        arguments.append(f"--type={given['type']}")
    if given.get("output_mode") != "content":
        arguments.append("-l")
    return [*arguments, "--", call.searches]


def _read_result(call: HookInput, payload: dict[str, Any]) -> None:
    if call.name == "PostToolUseFailure":
        call.error = str(payload.get("error") or "")
        call.printed = [call.error]
        call.result_replaceable = bool(payload.get(_MOD_FIELD))
        return
    response = payload.get("tool_response")
    call.printed = list(texts_in(response))
    call.result_replaceable = response is not None
    if call.command is not None and isinstance(response, dict):
        call.stdout = str(response.get("stdout"))
        is_cut_off = response.get("interrupted") or call.input.get("run_in_background")
        call.ended_in_foreground = not is_cut_off


def _required(fields: dict[str, Any], name: str, *, may_be_empty: bool = False) -> str:
    """A field that is no text is an error, because reading it as empty would let the call pass."""
    value = fields.get(name)
    if not isinstance(value, str) or not (value or may_be_empty):
        raise Failure(f"its input has no text in its field {name}")
    return value


def _optional(fields: dict[str, Any], name: str) -> str:
    if fields.get(name) is None:
        return ""
    return _required(fields, name, may_be_empty=True)


def plain_answer(call: HookInput, answer: Answer) -> str | None:
    """Return the answer as plain text where the host takes no JSON: before a compaction."""
    if call.name != "PreCompact" or answer.refusals:
        return None
    return " ".join("\n".join(answer.context).splitlines())


def write_answer(call: HookInput, answer: Answer, mask: Callable[[str], str]) -> dict[str, Any]:
    """Return the JSON for the host. All text passes through `mask`."""

    def join(lines: list[str]) -> str:
        return mask("\n".join(lines))

    body: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if answer.refusals and call.name == "PreToolUse":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": join(answer.refusals)}
    elif answer.refusals or answer.unfinished:
        body = {"decision": "block", "reason": join(answer.refusals or answer.unfinished)}
    elif answer.questions:
        specific = {"permissionDecision": "ask", "permissionDecisionReason": join(answer.questions)}
    if answer.context and call.takes_context:
        specific["additionalContext"] = join(answer.context)
    specific |= _replacements(call, answer, mask)
    if specific:
        body["hookSpecificOutput"] = {"hookEventName": call.name, **specific}
    if answer.notices:
        body["systemMessage"] = join(answer.notices)
    return body


def _replacements(call: HookInput, answer: Answer, mask: Callable[[str], str]) -> dict[str, Any]:
    """Return the fields that replace the call's input or its result."""
    fields: dict[str, Any] = {}
    if answer.new_input and not answer.refusals:
        fields["updatedInput"] = answer.new_input
    response: Any = call.payload.get("tool_response")
    if answer.output is not None:
        response = response | {"stdout": mask(answer.output), "stderr": ""}
        fields["updatedToolOutput"] = response
    if answer.hide:
        fields["updatedToolOutput"] = map_texts(response, answer.hide)
    return fields
