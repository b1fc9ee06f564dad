"""Claude Code's hook protocol: its payload becomes a neutral input, and an answer becomes its JSON."""

from __future__ import annotations

from ..errors import Failure
from . import tools
from .jsonio import texts_in, with_texts_changed
from .neutral import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from ..rules import Rules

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
_SENTENCE_ENDS = "。、？！"  # noqa: RUF001  (a mention may follow these without a space)


def prepare(rules: Rules, environ: dict[str, str]) -> Rules:
    """It sets every variable, and serves every rule."""
    return rules


def own_folder(environ: dict[str, str]) -> str:
    """None beside `Places.configs`, which the other agents read too."""
    return ""


def read_calls(payload: dict[str, Any], rules: Rules, environ: dict[str, str]) -> list[HookInput]:
    return [read_input(payload)]


def own_answer(call: HookInput, blocks: bool, line: str) -> tuple[bool, str]:
    return blocks, line


def read_input(payload: dict[str, Any]) -> HookInput:
    call = HookInput(_required(payload, "hook_event_name"), payload)
    call.cwd = _optional(payload, "cwd")
    call.session = str(payload.get("session_id") or "")
    call.transcript = str(payload.get("transcript_path") or "")
    call.resumes = payload.get("source") == "resume"
    call.cause = str(payload.get(_CAUSE_FIELDS.get(call.name, "")) or "")
    call.agent = str(payload.get("agent_id") or "")
    call.is_internal = call.name == "SubagentStop" and payload.get("agent_type") == ""
    call.shows_notices = call.name in SHOWS_NOTICES
    call.can_block = call.name in _CAN_BLOCK
    call.can_ask = call.name == "PreToolUse"
    call.takes_context = call.name != "PreSkillShellCommand"
    call.planning = payload.get("permission_mode") == "plan"
    call.skips_permissions = payload.get("permission_mode") == "bypassPermissions"
    call.held_before = bool(payload.get("stop_hook_active"))
    if call.name in _TOOL_EVENTS:
        _read_tool_call(call, payload)
    elif call.name == "UserPromptExpansion":
        call.skill = _required(payload, "command_name")
        call.prompt = _optional(payload, "prompt")
        call.acts_as = "Skill"
        call.typed = True
        call.arguments = _optional(payload, "command_args")
        call.is_plugin_skill = payload.get("command_source", "plugin") == "plugin"
    elif call.name == "UserPromptSubmit":
        call.prompt = _required(payload, "prompt", may_be_empty=True)
        call.attaches = list(dict.fromkeys(_mentions(call.prompt)))
    return call


def _read_tool_call(call: HookInput, payload: dict[str, Any]) -> None:
    call.tool = call.acts_as = _required(payload, "tool_name")
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        raise Failure("its input has no tool_input")
    call.input = given
    call.printed = list(texts_in(payload.get("tool_response")))
    if call.tool in tools.SHELL:
        _read_shell_call(call, payload.get("tool_response"))
    elif call.tool in tools.WRITE:
        path_field, text_field = _WRITE_FIELDS[call.tool]
        call.writes = _required(given, path_field)
        call.new_text = _optional(given, text_field)
        call.old_text = _optional(given, "old_string")
        call.replaces_all = bool(given.get("replace_all"))
    elif call.tool == "Read":
        call.reads = [_required(given, "file_path")]
    elif call.tool in tools.SEND:
        call.reads = [path for field in _SENT_FIELDS for path in texts_in(given.get(field)) if path]
    elif call.tool == "Grep":
        call.searches = _optional(given, "path") or "."
        call.globs = list(_split_globs(_optional(given, "glob")))
        call.search = _ripgrep_arguments(call)
    elif call.tool == "Skill":
        call.skill = _required(given, "skill")
    elif call.tool in tools.SCHEDULE:
        call.schedules = _optional(given, "prompt")


def _read_shell_call(call: HookInput, response: object) -> None:
    watches_socket = "ws" in call.input and "command" not in call.input  # Monitor's other form
    call.command = "" if watches_socket else _required(call.input, "command", may_be_empty=True)
    call.powershell = call.tool == "PowerShell"
    call.description = str(call.input.get("description") or "")
    call.leaves_sandbox = bool(call.input.get("dangerouslyDisableSandbox"))
    if isinstance(response, dict):
        call.stdout = str(response.get("stdout"))
    has_ended = isinstance(response, dict) and not response.get("interrupted")
    call.output_replaceable = has_ended and not call.input.get("run_in_background")


def _required(fields: dict[str, Any], name: str, *, may_be_empty: bool = False) -> str:
    """A field of the wrong kind is an error, because reading it as empty would let the call pass."""
    value = fields.get(name)
    if not isinstance(value, str) or not (value or may_be_empty):
        raise Failure(f"its input has no text in its field {name}")
    return value


def _optional(fields: dict[str, Any], name: str) -> str:
    if fields.get(name) is None:
        return ""
    return _required(fields, name, may_be_empty=True)


def _ripgrep_arguments(call: HookInput) -> list[str]:
    """The Grep tool is ripgrep, with hidden files taken in."""
    given = call.input
    arguments = ["--hidden", f"--regexp={given.get('pattern')}", *(f"--glob={glob}" for glob in call.globs)]
    arguments += [f"{flag}1" for flag in ("-A", "-B", "-C") if given.get(flag) or given.get("context")]
    arguments += [flag for flag in ("-i", "-o") if given.get(flag)]
    if given.get("multiline"):
        arguments.append("--passthru")
    if given.get("type"):
        arguments.append(f"--type={given['type']}")
    if given.get("output_mode") != "content":
        arguments.append("-l")
    return [*arguments, "--", call.searches]


def _split_globs(text: str) -> Iterator[str]:
    """The host splits Grep's glob at spaces, and at commas where there are no braces."""
    for word in text.split():
        if "{" in word:
            yield word
        else:
            yield from word.split(",")


def _mentions(prompt: str) -> Iterator[str]:
    """The files that `@path`, `@path#L1-5` and `@"a path"` attach. `file=@path` and `me@host` attach none."""
    before, *pieces = (" " + prompt).split("@")
    for piece in pieces:
        starts_word = before[-1:].isspace() or before.endswith(("\ufeff", *_SENTENCE_ENDS))
        before = piece
        if not starts_word or not piece[:1].strip():
            continue
        if piece.startswith('"'):
            yield piece[1:].partition('"')[0].partition("#")[0]
            continue
        path = piece.split(None, 1)[0].partition("#")[0]
        yield from filter(None, (path, _up_to_last_letter(path)))


def _up_to_last_letter(path: str) -> str:
    """The host ends a path at its last ASCII letter or digit, so `@.env를` and `@.env,` attach .env."""
    end = len(path)
    while end and not (path[end - 1].isascii() and path[end - 1].isalnum()):
        end -= 1
    return path[:end]


def plain_answer(call: HookInput, answer: Answer) -> str | None:
    """Before a compaction the host adds a hook's output to its instructions as it stands, JSON included."""
    if call.name != "PreCompact" or answer.refusals:
        return None
    return " ".join("\n".join(answer.context).splitlines())


def write_answer(call: HookInput, answer: Answer, mask: Callable[[str], str]) -> dict[str, Any]:
    """The JSON for the host. All text passes through `mask`."""

    def text(parts: list[str]) -> str:
        return mask("\n".join(parts))

    body: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if answer.refusals and call.name == "PreToolUse":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": text(answer.refusals)}
    elif answer.refusals or answer.unfinished:
        body = {"decision": "block", "reason": text(answer.refusals or answer.unfinished)}
    elif answer.questions:
        specific = {"permissionDecision": "ask", "permissionDecisionReason": text(answer.questions)}
    if answer.context and call.takes_context:
        specific["additionalContext"] = text(answer.context)
    if answer.new_input and not answer.refusals:
        specific["updatedInput"] = answer.new_input
    if answer.output is not None or answer.hide:
        response = call.payload["tool_response"]
        if answer.output is not None:
            response = response | {"stdout": mask(answer.output), "stderr": ""}
        specific["updatedToolOutput"] = with_texts_changed(response, answer.hide) if answer.hide else response
    if specific:
        body["hookSpecificOutput"] = {"hookEventName": call.name, **specific}
    if answer.notices:
        body["systemMessage"] = text(answer.notices)
    return body
