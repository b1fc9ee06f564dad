"""The rules of plugin-check on output that is lost or spoils the answer."""

import re
from collections.abc import Iterator

from plugsmith.check import flow
from plugsmith.check.handler import Handler
from plugsmith.check.outline import COMPUTED, Print
from plugsmith.check.rule import Severity, Violation, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, STOP_EVENTS, TOOL_EVENTS
from plugsmith.jsontext import is_json
from plugsmith.layout import RUNTIME

TOPIC = "Output that is lost or spoils the answer"

_ANSWER = r"hookSpecificOutput|permissionDecision|[\"']decision|systemMessage"
_TO_STDERR = r">&2|(?i:stderr)|console\.(?:error|warn)|Write-Error|Console\]::Error|\blog(?:ging|ger)\.|writeSync\(2"
_LOG_ENTRY = (
    r"(?i)debug|verbose|\binfo\b|\blevel\b|\bdate\b|timestamp|"
    r"\$\?|(?<!\.)\berr(?:or)?\b|fail(?:ed|ure) to|could ?n.t|skipp"
)
_OTHER_WORK = r"json\.dump|(?:write|append)File|write_text|>>"
_BESIDE = "This goes to stdout beside the JSON answer."


@rule(
    "reason-lost",
    "warning",
    title="A refusal has no reason, or has it in the wrong stream or key.",
    effect="The call is refused, but the model is not told why, so it cannot correct itself.",
    fix="With exit 2, write the reason to stderr. With `deny`, put it in `permissionDecisionReason`.",
)
def reason_lost(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in (*GUARD_EVENTS, *STOP_EVENTS, "PostToolUse")):
        if handler.has("permissionDecisionReason"):
            continue
        for script, key in handler.keys("reason"):
            if "permissionDecision" in key.owner.keys and key.owner.keys["permissionDecision"].refuses:
                yield Violation(script.span(key.start, key.end), "Beside `permissionDecision`, `reason` is not read.")
        if not any(handler.keys("reason")):
            yield from (hit for script in handler.programs for hit in _refusals_without_reason(handler, script))


def _refusals_without_reason(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    ends = script.exits_with(2)
    for key in script.keys if not ends else ():
        if key.word in ("deny", "block") and key.name != "behavior" and script.outline.printer_of(key):
            yield Violation(script.span_of(key), f"`{key.word}` comes without a reason for the model.")
    for end in ends if not script.outline.why_unparsed else ():
        row = flow.prints_before(script, end.start)
        goes_to_stdout = row and all(each.stream == "stdout" for each in row)
        if goes_to_stdout and not re.search(_TO_STDERR, flow.code_leading_to(script, end.start)):
            yield Violation(script.span_of(row[0]), "The reason for exit 2 goes to stdout.")
        elif handler.is_guard and not script.inline and not handler.has(_TO_STDERR):
            yield Violation(script.span_of(end), "Exit 2 comes with nothing on stderr.")
    if ends and not script.inline and (lost := re.search(r"2> ?(?:/dev/null|&1) ?(?:\|\||\Z)", handler.command)):
        yield Violation(handler.entry["command"].find(lost[0]), "The command throws the script's stderr away.")


@rule(
    "feedback-lost",
    "warning",
    title="A tool hook prints a message and does not exit 2.",
    effect="The model never sees it.",
    fix="Exit 2 with the text on stderr, or print `additionalContext` inside `hookSpecificOutput`.",
)
def feedback_lost(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("PreToolUse", "PostToolUse")):
        heard = handler.can_refuse or handler.has("additionalContext|updatedToolOutput|updatedInput")
        if heard or handler.is_guard or handler.in_background:
            continue
        verdicts = {end for _, end in handler.deliberate_failures if not handler.blocks_on_failure}
        for script in (each for each in subject.own_scripts(handler) if each in handler.programs):
            breakdowns = (end for end in script.exits if end.status and end not in verdicts)
            reports = {each for end in breakdowns for each in flow.prints_before(script, end.start)}
            said = (each for each in script.prints if each not in reports and _is_message(script, each))
            if first := next(said, None):
                what = f"A {handler.event} hook writes to {first.stream} without exit 2."
                # In a hook that has other work to do, a line on stderr may be meant for the debug log.
                may_be_a_log = first.stream == "stderr" and script.has(_OTHER_WORK)
                yield Violation(script.span_of(first), what, severity="note" if may_be_a_log else "warning")


def _is_message(script: ScriptCode, statement: Print) -> bool:
    """Whether it is meant for someone to read at once, rather than for a log."""
    if not statement.is_prose and (statement.stream == "stdout" or script.inline):
        return False
    text = script.outline.block_at(statement.start).head + script.before(statement.end, 0)
    is_log_entry = re.search(_LOG_ENTRY, text) or flow.handles_error(script, statement.start)
    return not is_log_entry and flow.reaches_stdout(script, statement)


@rule(
    "message-not-for-model",
    "note",
    title="A hook that can give the model context prints only a `systemMessage`.",
    effect="Only the person sees it; the model never does.",
    fix="For the model, print `additionalContext` inside `hookSpecificOutput`.",
)
def message_not_for_model(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("SessionStart", "PostToolUse")):
        if handler.has("additionalContext") or handler.can_refuse or RUNTIME in handler.command:
            continue
        for script, key in handler.keys("systemMessage"):
            yield Violation(script.span(key.start, key.end), "The hook's only message is a `systemMessage`.")


@rule(
    "output-spoils-decision",
    "error",
    title="A JSON answer is malformed, goes to stderr or shares stdout with other output.",
    effect="The host reads no decision from it, and even with `onFailure` the call may go through.",
    fix="Print one JSON object on stdout, built by a JSON library, and all else on stderr. Or refuse with exit 2.",
)
def output_spoils_decision(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in handler.programs:
            yield from _malformed(script)
            yield from _strays(handler, script)


def _malformed(script: ScriptCode) -> Iterator[Violation]:
    answers = {script.outline.printer_of(key): key for key in sorted(script.keys, key=lambda key: key.refuses)}
    for statement, key in answers.items():
        if (
            not statement
            or flow.exit_status_after(script, statement.start) == 2
            or not flow.reaches_stdout(script, statement)
        ):
            continue
        span, says = script.span_of(statement), statement.text
        block = script.outline.block_at(statement.start)
        on_stdout = [each for each in script.prints if block.contains(each.start) and each.stream == "stdout"]
        is_whole = len(on_stdout) == 1
        if statement.stream != "stdout":
            if statement.stream == "stderr" and key.refuses and not on_stdout and not script.exits_with(2):
                yield Violation(span, "The decision goes to stderr.")
        elif statement.is_object:
            yield Violation(span, "This prints an object in the language's own form, which is not JSON.")
        elif is_whole and "${" not in says and "\\" not in says and re.search(_ANSWER, says) and not is_json(says):
            yield Violation(span, "This is not valid JSON.")
        elif _pastes_input(script, statement):
            what = "Text from the call is put into JSON unescaped, so one quote in it breaks the answer."
            yield Violation(span, what, severity="warning")


def _pastes_input(script: ScriptCode, statement: Print) -> bool:
    """Whether a variable that holds free text of the call, as it came, stands inside a JSON string."""
    says = statement.text
    for name, values in script.shell.values.items() if script.shell else ():
        if len(values) == 1 and COMPUTED not in values[0] and len(says) < 4000:  # a message that is put together first
            says = says.replace(f"${{{name}}}", values[0])
    for found in re.finditer(r"\$\{([\w.]+)\}", says):
        if says.count('"', 0, found.start()) % 2 == 0:
            continue
        if shell := script.shell:
            makers = [each for each in shell.commands if each.context.stored_in == found[1]]
            is_escaped = any(each.name in ("sed", "tr", "awk", "basename") for each in makers)
            is_cut_out = any(each.name != "echo" and shell.input_fields(each) and each.has_flag("r") for each in makers)
            if is_cut_out and not is_escaped and set(shell.values[found[1]]) <= {COMPUTED, ""}:
                return True
        elif script.has(rf"\b{re.escape(found[1])} = .{{0,80}}tool_input(?!.*(?:dumps|stringify|replace))"):
            return True
    return False


def _strays(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    """Other text on stdout that comes whenever the answer does, from its script or from a launcher before it."""
    on_tool = handler.event in TOOL_EVENTS  # at a prompt or a session's start, plain text is context too
    keys = [key for key in script.keys if key.refuses or (key.name == "additionalContext" and on_tool)]
    printers = {script.outline.printer_of(key) for key in keys[:20]}
    answers = [each for each in printers if each and each.stream == "stdout"]
    answers = [each for each in answers if flow.exit_status_after(script, each.start) != 2]
    is_printed_in_pieces = any(each.text.count("{") > each.text.count("}") for each in answers)
    if not answers or is_printed_in_pieces or script.has(r"redirect_stdout|sys\.stdout ?=|console\.log ?="):
        return
    # An exit 2 elsewhere may still make the refusal hold.
    level: Severity = "warning" if script.exits_with(2) else "error"
    for stray in (each for each in _chatter(script) if each not in answers):
        if any(_comes_with(script, stray, answer) for answer in answers):
            yield Violation(script.span_of(stray), _BESIDE, severity=level)
    for launcher in handler.programs[: handler.programs.index(script)]:
        for stray in _chatter(launcher):
            if flow.always_runs(launcher, stray.start):
                yield Violation(launcher.span_of(stray), _BESIDE, severity=level)


def _comes_with(script: ScriptCode, stray: Print, answer: Print) -> bool:
    strays = [stray.start]
    if flow.is_unconditional(script, stray.start) and not script.outline.function_at(stray.start).contains(
        answer.start
    ):
        function = script.outline.function_at(stray.start)
        if not any(function.contains(at) for at in script.outline.jumps):
            strays += [call.start for call in script.outline.calls_of(function)[:20] if call.reaches_stdout]
    ends_script = flow.exit_status_after(script, answer.start) is not None
    for site in flow.call_sites(script, answer.start):
        if any(flow.runs_with(script, at, site) and (at < site or (at > site and not ends_script)) for at in strays):
            return True
    return False


def _chatter(script: ScriptCode) -> Iterator[Print]:
    """What is printed on stdout and is no answer: words, the input itself, or a first JSON object."""
    shell = script.shell
    inputs = [each.context.stored_in for each in shell.commands_named("cat") if each.takes_stdin] if shell else []
    for each in [each for each in script.prints if each.stream == "stdout"][:100]:
        is_input = each.json_of and each.json_of in inputs
        is_message = each.text.startswith('{"systemMessage"') and not re.search("hookSpecific|decision", each.text)
        if each.is_prose or ((is_input or is_message) and flow.always_runs(script, each.start)):
            yield each
