"""Rules on what a hook prints: messages that nobody reads, and text that breaks its JSON answer.

A handler is one hook with the code that it runs. Its programs are the scripts whose output is the hook's.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plugsmith.check import flow
from plugsmith.check.handler import Handler
from plugsmith.check.outline import COMPUTED, Key, Print
from plugsmith.check.rule import Violation, error_if, note_if, rule
from plugsmith.check.rules.scope import handlers_at, own_programs
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, STOP_EVENTS, TOOL_EVENTS
from plugsmith.jsontext import is_json

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import ShellOutline

TOPIC = "Output that is lost or breaks the JSON"

_MAX_ANSWERS = 20  # in one script
_MAX_PRINTS = 100
_ANSWER_KEY = r"hookSpecificOutput|permissionDecision|[\"']decision|systemMessage"
_WRITES_TO_STDERR = (
    r">&2|(?i:stderr)|\blog(?:ging|ger)\."
    r"|console\.(?:error|warn)|writeSync\(2"  # Node
    r"|Write-Error|Console\]::Error"  # PowerShell
)
_DISCARDS_STDERR = r"2> ?(?:/dev/null|&1) ?(?:\|\||\Z)"
_LOOKS_LIKE_A_LOG = (
    r"(?i)debug|verbose|\binfo\b|\blevel\b|\bdate\b|timestamp"  # the form of a log entry
    r"|\$\?|(?<!\.)\berr(?:or)?\b|fail(?:ed|ure) to|could ?n.t|skipp"  # the report of a problem
)
_WRITES_DATA = r"json\.dump|(?:write|append)File|write_text|>>"
_REDIRECTS_STDOUT = r"redirect_stdout|sys\.stdout ?=|console\.log ?="


@rule(
    "reason-lost",
    "warning",
    title="A hook blocks without a reason, or puts the reason in the wrong stream or key.",
    effect="Claude is not told why it was blocked, so it cannot correct itself.",
    fix="With exit 2, write the reason to stderr. With `deny`, use `permissionDecisionReason`.",
)
def reason_lost(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *GUARD_EVENTS, *STOP_EVENTS, "PostToolUse"):
        if handler.has("permissionDecisionReason"):
            continue
        reasons = list(handler.keys("reason"))
        for script, key in reasons:
            decision = key.owner.keys.get("permissionDecision")
            if decision and decision.refuses:
                what = "Beside `permissionDecision`, `reason` is not read."
                yield Violation(script.span_of(key), what)
        if reasons:
            continue
        for script in handler.programs:
            if script.exits_with(2):
                yield from _exits_without_reason(handler, script)
                yield from _discarded_stderr(handler, script)
            else:
                yield from _decisions_without_reason(script)


def _decisions_without_reason(script: ScriptCode) -> Iterator[Violation]:
    for key in script.keys:
        blocks = key.word in ("deny", "block") and key.name != "behavior"
        if blocks and script.outline.printer_of(key):
            yield Violation(script.span_of(key), f"`{key.word}` comes without a reason for Claude.")


def _exits_without_reason(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    if script.outline.why_unparsed:
        return
    for end in script.exits_with(2):
        prints = flow.prints_before(script, end.start)
        only_stdout = prints and all(statement.stream == "stdout" for statement in prints)
        if only_stdout and not re.search(_WRITES_TO_STDERR, flow.code_leading_to(script, end.start)):
            yield Violation(script.span_of(prints[0]), "The reason for exit 2 goes to stdout.")
        elif handler.is_guard and not script.inline and not handler.has(_WRITES_TO_STDERR):
            yield Violation(script.span_of(end), "Exit 2 comes with nothing on stderr.")


def _discarded_stderr(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    found = re.search(_DISCARDS_STDERR, handler.command)
    if found and not script.inline:
        span = handler.entry["command"].find(found[0])
        yield Violation(span, "The command throws the script's stderr away.")


@rule(
    "feedback-lost",
    "warning",
    title="A PreToolUse or PostToolUse hook prints a message, and does not exit 2.",
    effect="Claude never sees it.",
    fix="Exit 2 with the text on stderr, or print `additionalContext` inside `hookSpecificOutput`.",
)
def feedback_lost(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, "PreToolUse", "PostToolUse"):
        if handler.can_refuse or handler.is_guard or handler.in_background:
            continue
        if handler.has("additionalContext|updatedToolOutput|updatedInput"):
            continue  # it knows how to reach Claude
        for script in own_programs(subject, handler):
            message = next(_messages(handler, script), None)
            if message:
                # In a hook that has other work to do, stderr may be meant for the debug log.
                severity = note_if(message.stream == "stderr" and script.has(_WRITES_DATA))
                what = f"A {handler.event} hook writes to {message.stream} without exit 2."
                yield Violation(script.span_of(message), what, severity=severity)


def _messages(handler: Handler, script: ScriptCode) -> Iterator[Print]:
    """What the script prints for Claude to read, as opposed to logs and reports of its own errors."""
    verdicts = set()
    if not handler.blocks_on_failure:
        verdicts = {end for _, end in handler.deliberate_failures}
    error_reports: set[Print] = set()
    for end in script.exits:
        if end.status and end not in verdicts:
            error_reports.update(flow.prints_before(script, end.start))
    for statement in script.prints:
        if statement not in error_reports and _is_message(script, statement):
            yield statement


def _is_message(script: ScriptCode, statement: Print) -> bool:
    if not statement.is_prose and (statement.stream == "stdout" or script.inline):
        return False  # it may be JSON
    condition = script.outline.block_at(statement.start).head
    if re.search(_LOOKS_LIKE_A_LOG, condition + script.before(statement.end, 0)):
        return False
    return not flow.handles_error(script, statement.start) and flow.reaches_stdout(script, statement)


@rule(
    "message-not-for-model",
    "note",
    title="A SessionStart or PostToolUse hook prints only a `systemMessage`.",
    effect="The user sees it, but Claude does not.",
    fix="To reach Claude, print `additionalContext` inside `hookSpecificOutput`.",
)
def message_not_for_model(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, "SessionStart", "PostToolUse"):
        if handler.is_generated or handler.has("additionalContext") or handler.can_refuse:
            continue
        for script, key in handler.keys("systemMessage"):
            yield Violation(script.span_of(key), "The hook's only message is a `systemMessage`.")


@rule(
    "output-spoils-decision",
    "error",
    title="A hook's JSON is malformed, goes to stderr or shares stdout with other output.",
    effect="Claude Code reads no decision from it, so the call may go through even with `onFailure`.",
    fix="Build one object with a JSON library, and print all else to stderr. Or block with exit 2.",
)
def output_spoils_decision(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in handler.programs:
            for statement, keys in _printed_answers(script).items():
                yield from _malformed_answer(script, statement, keys)
            yield from _text_beside_answers(handler, script)


def _printed_answers(script: ScriptCode) -> dict[Print, list[Key]]:
    """Each statement that prints an answer, with its keys. After exit 2 the JSON does not matter."""
    answers: dict[Print, list[Key]] = {}
    for key in script.keys:
        statement = script.outline.printer_of(key)
        if statement and flow.exit_status_after(script, statement.start) != 2:
            answers.setdefault(statement, []).append(key)
    return answers


def _malformed_answer(script: ScriptCode, statement: Print, keys: list[Key]) -> Iterator[Violation]:
    if not flow.reaches_stdout(script, statement):
        return
    span = script.span_of(statement)
    block = script.outline.block_at(statement.start)
    on_stdout = [each for each in _stdout_prints(script) if block.contains(each.start)]
    if statement.stream != "stdout":
        is_only_way_to_block = not on_stdout and not script.exits_with(2)
        if statement.stream == "stderr" and is_only_way_to_block and any(key.refuses for key in keys):
            yield Violation(span, "The decision goes to stderr.")
    elif statement.is_object:
        yield Violation(span, "This prints an object in the language's own form, which is not JSON.")
    elif len(on_stdout) == 1 and _is_invalid_literal(statement.text):
        yield Violation(span, "This is not valid JSON.")
    elif _pastes_input(script, statement):
        what = "Text from the call is put into JSON unescaped, so one quote in it breaks the answer."
        yield Violation(span, what, severity="warning")


def _stdout_prints(script: ScriptCode) -> list[Print]:
    return [statement for statement in script.prints if statement.stream == "stdout"]


def _is_invalid_literal(text: str) -> bool:
    if "${" in text or "\\" in text:
        return False  # what is printed depends on variables or on escapes
    return re.search(_ANSWER_KEY, text) is not None and not is_json(text)


def _pastes_input(script: ScriptCode, statement: Print) -> bool:
    """Whether a variable that holds unescaped text of the call stands inside a JSON string."""
    shell = script.shell
    if shell:
        text = _with_variables_filled_in(shell, statement.text)
        return any(_holds_raw_input(shell, name) for name in _variables_in_strings(text))
    set_from_input = r" = .{0,80}tool_input(?!.*(?:dumps|stringify|replace))"
    names = _variables_in_strings(statement.text)
    return any(script.has(rf"\b{re.escape(name)}{set_from_input}") for name in names)


def _variables_in_strings(text: str) -> Iterator[str]:
    for found in re.finditer(r"\$\{([\w.]+)\}", text):
        if text.count('"', 0, found.start()) % 2 == 1:
            yield found[1]


def _with_variables_filled_in(shell: "ShellOutline", text: str) -> str:
    """Replaces each variable that is set once, as in `reason="No $command"`, with its value."""
    for name, values in shell.values.items():
        if len(values) == 1 and COMPUTED not in values[0] and len(text) < 4000:
            text = text.replace(f"${{{name}}}", values[0])
    return text


def _holds_raw_input(shell: "ShellOutline", variable: str) -> bool:
    """Whether it is set like `variable=$(jq -r .tool_input.command)`, and in no other way."""
    commands = [command for command in shell.commands if command.context.stored_in == variable]
    if any(command.name in ("sed", "tr", "awk", "basename") for command in commands):
        return False  # these may escape or shorten it
    for command in commands:
        if command.name != "echo" and command.has_flag("r") and shell.input_fields(command):
            return set(shell.values[variable]) <= {COMPUTED, ""}
    return False


def _text_beside_answers(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    """Other text on stdout that comes whenever an answer does, from its script or one before it."""
    answers = _answers_that_need_stdout(handler, script)
    is_printed_in_pieces = any(each.text.count("{") > each.text.count("}") for each in answers)
    if not answers or is_printed_in_pieces or script.has(_REDIRECTS_STDOUT):
        return
    what = "This goes to stdout beside the JSON answer."
    severity = error_if(not script.exits_with(2))  # an exit 2 elsewhere may still block the call
    for other in _other_output(script):
        if other not in answers and any(_comes_with(script, other, answer) for answer in answers):
            yield Violation(script.span_of(other), what, severity=severity)
    for launcher in handler.programs[: handler.programs.index(script)]:
        for other in _other_output(launcher):
            if flow.always_runs(launcher, other.start):
                yield Violation(launcher.span_of(other), what, severity=severity)


def _answers_that_need_stdout(handler: Handler, script: ScriptCode) -> list[Print]:
    """The answers that are lost if stdout holds anything else."""
    answers = []
    for statement, keys in _printed_answers(script).items():
        blocks = any(key.refuses for key in keys)
        # At a prompt or at the start of a session, plain text becomes context too.
        adds_context = any(key.name == "additionalContext" for key in keys)
        if statement.stream == "stdout" and (blocks or (adds_context and handler.event in TOOL_EVENTS)):
            answers.append(statement)
    return answers[:_MAX_ANSWERS]


def _other_output(script: ScriptCode) -> Iterator[Print]:
    """What is printed on stdout and is no answer: words, the input itself, or a lone message."""
    cats = script.shell.commands_named("cat") if script.shell else []
    input_variables = [cat.context.stored_in for cat in cats if cat.takes_stdin]
    for statement in _stdout_prints(script)[:_MAX_PRINTS]:
        text = statement.text
        is_input = statement.json_of and statement.json_of in input_variables
        is_message = text.startswith('{"systemMessage"') and not re.search("hookSpecific|decision", text)
        # Those two are valid answers by themselves, so they count only if they always come.
        is_extra_json = (is_input or is_message) and flow.always_runs(script, statement.start)
        if statement.is_prose or is_extra_json:
            yield statement


def _comes_with(script: ScriptCode, other: Print, answer: Print) -> bool:
    """Whether `other` is printed whenever `answer` is."""
    exits_after_answer = flow.exit_status_after(script, answer.start) is not None
    other_places = _places_that_print(script, other, answer)
    for answer_at in flow.call_sites(script, answer.start):
        for other_at in other_places:
            is_reached = other_at < answer_at or (other_at > answer_at and not exits_after_answer)
            if is_reached and flow.runs_with(script, other_at, answer_at):
                return True
    return False


def _places_that_print(script: ScriptCode, other: Print, answer: Print) -> list[int]:
    """The statement itself and, if it is in another function that always prints it, each call."""
    outline = script.outline
    function = outline.function_at(other.start)
    may_be_skipped = not flow.is_unconditional(script, other.start) or any(map(function.contains, outline.jumps))
    if may_be_skipped or function.contains(answer.start):
        return [other.start]
    calls = outline.calls_of(function)[:20]
    return [other.start, *(call.start for call in calls if call.reaches_stdout)]
