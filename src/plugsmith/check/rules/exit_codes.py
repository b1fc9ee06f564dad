"""Rules on exit codes. Exit 2 blocks, exit 0 passes, and any other code means that the hook failed."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plugsmith.check import flow
from plugsmith.check.handler import Handler
from plugsmith.check.outline import Print
from plugsmith.check.rule import Violation, error_if, note_if, quote, rule
from plugsmith.check.rules.scope import handlers_at, own_programs
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_EXIT_2, STOP_EVENTS

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import ShellOutline, SimpleCommand

TOPIC = "Exit codes"

_READS_A_STATUS = r"\$\?|PIPESTATUS"
_ONLY_WARNS = "(?i)warn|careful|caution"
_THROWS_A_REFUSAL = (
    r"(?:throw new |raise (?!SystemExit)|assert )"
    rf"""[^\n"'`]{{0,160}}+["'`].{{0,200}}?{flow.REFUSAL}"""  # with a message such as "blocked"
)
_INVENTED_VERDICT = (
    r"(?:block(?:ed)?|deny)\W{1,5}[tT]rue"  # "block": true
    r"|(?:allow(?:ed)?|approved?)\W{1,5}[fF]alse"  # "allow": false
    r"|(?:permission|action|status|result|verdict)\W{1,6}(?:block|den[yi]|reject)"  # "action": "deny"
)
_STOPS_OR_ADVISES = r"""continue\\?["']? ?:|additionalContext"""


@rule(
    "guard-status-hidden",
    "error",
    title="A guard's command or wrapper script ends in `|| true`, a pipe or the like.",
    effect="The script's exit 2 never reaches Claude Code, so nothing is blocked.",
    fix="Let the script be the last thing that the command runs.",
)
def guard_status_hidden(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        # Where the guard also blocks with JSON, the author may mean to hide only its crashes.
        blocks_with_json = any(key.refuses for script in guard.scripts for key in script.keys)
        files = [script for script in guard.programs if not script.inline]
        if guard.hides_status and any(script.exits_with(2) for script in files):
            ending = guard.hides_status[0].strip()
            span = guard.entry["command"].find(ending)
            what = f"The command ends in {quote(ending)}."
            yield Violation(span, what, severity=error_if(not blocks_with_json))
        for script in guard.programs:
            yield from _exits_in_pipeline(script)
        if not blocks_with_json:
            for script in files:
                yield from _statuses_dropped_by_wrapper(guard, script)


def _exits_in_pipeline(script: ScriptCode) -> Iterator[Violation]:
    """Finds `... | while read ...; do exit 2; done`, where only the pipeline's subshell exits."""
    shell = script.shell
    if not shell or shell.stops_on_error or shell.sets_option("", "lastpipe"):
        return
    for command in shell.commands_named("exit"):
        if command.words[1:] != ["2"] or not command.context.fed_by or command.context.on_failure:
            continue
        ends_with_the_pipeline = shell.commands[-1].context.in_subshell
        if not ends_with_the_pipeline and not script.has(_READS_A_STATUS):
            what = "In a pipeline, exit 2 ends only the loop."
            fix = "Feed the loop with a redirection, or end it with `done || exit 2`."
            yield Violation(script.span(command.start, command.end), what, fix)


def _statuses_dropped_by_wrapper(guard: Handler, wrapper: ScriptCode) -> Iterator[Violation]:
    shell = wrapper.shell
    if not shell or wrapper.refuses or wrapper.has(_READS_A_STATUS) or wrapper.has("pipefail"):
        return
    blocking_scripts = {script.source.path.name for script in guard.scripts if script.exits_with(2)}
    for command in shell.commands:
        names = [word.rpartition("/")[2] for word in command.words[:2]]
        started = [name for name in names if name in blocking_scripts]
        if started and _drops_status(wrapper, shell, command):
            span = wrapper.span(command.start, command.end)
            what = f"This script drops the exit code of {quote(started[0])}."
            yield Violation(span, what, severity="warning")


def _drops_status(script: ScriptCode, shell: "ShellOutline", command: "SimpleCommand") -> bool:
    context = command.context
    starts_a_program = command.name not in ("source", ".", "[", "test")
    is_exec = command.start in shell.jumps
    if not starts_a_program or is_exec or context.stdout != "stdout":
        return False
    if context.on_failure:
        start, end = context.on_failure
        if script.code[start:end].strip() in ("true", ":", "exit 0"):
            return True
    goes_on = not context.is_tested and not shell.stops_on_error
    return goes_on and shell.commands[-1].words == ["exit", "0"]


@rule(
    "exit-1",
    "warning",
    title="A hook uses exit 1 to block or to warn.",
    effect="Exit 1 means that the hook failed. The call goes through, unless `onFailure` blocks it.",
    fix="Exit 2 to block. To warn, print JSON with a `systemMessage` and exit 0.",
)
def exit_1(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *GUARD_EVENTS, *STOP_EVENTS):
        yield from _verdicts_by_exit_code(subject, handler)
        if handler.event in GUARD_EVENTS and not handler.fails_closed:
            for script in handler.programs:
                yield from _verdicts_by_exception(script)


def _verdicts_by_exit_code(subject: Subject, handler: Handler) -> Iterator[Violation]:
    for script, end in handler.deliberate_failures:
        only_warns = re.search(_ONLY_WARNS, flow.code_leading_to(script, end.start))
        if handler.fails_closed and not only_warns:
            continue  # `|| exit 2` turns it into a block, as its author meant
        if handler.event in GUARD_EVENTS or script in subject.own_scripts(handler):
            what = f"The hook gives its verdict with exit {end.status}."
            yield Violation(script.span_of(end), what)


def _verdicts_by_exception(script: ScriptCode) -> Iterator[Violation]:
    if script.language == "sh" or any(block.kind == "catch" for block in script.outline.blocks):
        return
    for found in script.matches(_THROWS_A_REFUSAL):
        what = "The hook gives its verdict with an uncaught error."
        yield Violation(script.span(*found.span()), what)


@rule(
    "exit-2-ignored",
    "warning",
    title="A hook exits 2 at an event that cannot be blocked that way.",
    effect="Claude Code goes on as if the hook had passed.",
    fix="Block at PreToolUse or UserPromptSubmit. At PermissionRequest, set `decision.behavior` to `deny`.",
)
def exit_2_ignored(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *IGNORES_EXIT_2):
        if handler.in_background or any(handler.keys("behavior")):
            continue
        for script in own_programs(subject, handler):
            for end in script.exits_with(2):
                says_blocked = re.search(flow.REFUSAL, flow.code_leading_to(script, end.start))
                only_shows_a_message = not says_blocked and handler.event != "PermissionRequest"
                what = f"Exit 2 stops nothing at {handler.event}."
                yield Violation(script.span_of(end), what, severity=note_if(only_shows_a_message))


@rule(
    "guard-only-talks",
    "warning",
    title="A hook prints that the call is blocked, and exits 0.",
    effect="Only the exit code and the documented JSON keys count, so the call goes through.",
    fix="Write the reason to stderr and exit 2.",
)
def guard_only_talks(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *GUARD_EVENTS):
        computes_status = any(script.exits_with(None) for script in handler.scripts)
        if handler.is_guard or computes_status or handler.has(_STOPS_OR_ADVISES):
            continue
        for script in own_programs(subject, handler):
            for statement in script.prints:
                if _claims_to_block(handler, script, statement):
                    yield Violation(script.span_of(statement), "This refusal is only printed.")


def _claims_to_block(handler: Handler, script: ScriptCode, statement: Print) -> bool:
    if not statement.is_prose:
        claim = re.search(_INVENTED_VERDICT, script.code[statement.start : statement.end])
    elif handler.event != "PreToolUse" and statement.stream == "stdout":
        return False  # there, plain text is context for Claude
    else:
        claim = re.search(flow.REFUSAL, statement.text[:40])
    if not claim or flow.handles_error(script, statement.start):
        return False
    return flow.reaches_stdout(script, statement)


@rule(
    "guard-fails-on-pass",
    "error",
    title="A shell guard exits 1 when its test finds nothing.",
    effect="Every harmless call causes a hook error. With `onFailure`, every call is blocked.",
    fix="End the script with `exit 0`. Under `set -e`, write `grep ... || true`.",
)
def guard_fails_on_pass(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        if guard.hides_status:
            continue
        for script in guard.programs:
            if script.shell:
                yield from _final_test(guard, script, script.shell)
                yield from _greps_under_set_e(script, script.shell)


def _final_test(guard: Handler, script: ScriptCode, shell: "ShellOutline") -> Iterator[Violation]:
    """Finds a script whose last statement is `TEST && exit 2`."""
    start = shell.ends_in_test
    if start is not None and any(end.start > start for end in script.exits_with(2)):
        severity = error_if(guard.blocks_on_failure or guard.fails_closed)
        what = "The guard ends with this test's status."
        yield Violation(script.span(start, start + 1), what, severity=severity)


def _greps_under_set_e(script: ScriptCode, shell: "ShellOutline") -> Iterator[Violation]:
    """Finds `match=$(grep ...)`, whose failure ends the script."""
    if not shell.stops_on_error or shell.sets_option("", "+e"):
        return
    for grep in shell.commands_named("grep"):
        context = grep.context
        if not context.stored_in or context.is_piped or context.is_tested:
            continue
        in_function = shell.function_at(grep.start).kind != "script"
        is_exported = script.before(grep.start, 0).lstrip().startswith("export")  # hides the status
        if flow.is_unconditional(script, grep.start) and not in_function and not is_exported:
            what = "Under `set -e`, the guard fails when `grep` finds nothing."
            yield Violation(script.span(grep.start, grep.end), what, severity="warning")
