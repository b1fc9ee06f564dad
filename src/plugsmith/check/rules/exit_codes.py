"""The rules of plugin-check on exit statuses that do not say what was meant."""

import re
from collections.abc import Iterator

from plugsmith.check.flow import REFUSAL, code_leading_to, handles_error, is_unconditional, reaches_stdout
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_EXIT_2, STOP_EVENTS

TOPIC = "Exit statuses that do not say what was meant"

_INVENTED_VERDICT = (
    r"""(?:block(?:ed)?|deny)\W{1,5}[tT]rue|(?:allow(?:ed)?|approved?)\W{1,5}[fF]alse"""
    r"""|(?:permission|action|status|result|verdict)\W{1,6}(?:block|den[yi]|reject)"""
)
_THROWN = rf"""(?:throw new |raise (?!SystemExit)|assert )[^\n"'`]{{0,160}}+["'`].{{0,200}}?{REFUSAL}"""


@rule(
    "guard-status-hidden",
    "error",
    title="A guard's command or launcher ends in `|| true`, a pipe or the like.",
    effect="The script's exit 2 never reaches the host, so nothing is blocked.",
    fix="Let the script be the last thing that the command runs.",
)
def guard_status_hidden(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        # Where the guard refuses in JSON too, the author may mean to hide only its crashes.
        by_status_alone = not any(key.refuses for script in guard.scripts for key in script.keys)
        level: Severity = "error" if by_status_alone else "warning"
        if guard.hides_status and any(script.exits_with(2) for script in guard.programs if not script.inline):
            ending = guard.hides_status[0].strip()
            what = f"The command ends in {quote(ending)}."
            yield Violation(guard.entry["command"].find(ending), what, severity=level)
        for script in guard.programs:
            yield from _ends_only_a_loop(script)
            if not script.refuses and not script.inline and by_status_alone:
                yield from _dropped_by_launcher(guard, script)


def _ends_only_a_loop(script: ScriptCode) -> Iterator[Violation]:
    shell = script.shell
    if not shell or shell.stops_on_error or shell.sets_option("", "lastpipe") or script.has(r"\$\?|PIPESTATUS"):
        return
    for command in shell.commands_named("exit"):
        is_lost = command.context.fed_by and not command.context.on_failure
        if is_lost and command.words[1:] == ["2"] and not shell.commands[-1].context.in_subshell:
            fix = "Feed the loop with a redirection, or end it with `done || exit 2`."
            yield Violation(script.span(command.start, command.end), "In a pipeline, exit 2 ends only the loop.", fix)


def _dropped_by_launcher(guard: Handler, launcher: ScriptCode) -> Iterator[Violation]:
    shell = launcher.shell
    if not shell or launcher.has(r"\$\?|PIPESTATUS|pipefail"):
        return
    names = {script.source.path.name for script in guard.scripts if script.exits_with(2)}
    for command in shell.commands:
        started = names.intersection(word.rpartition("/")[2] for word in command.words[:2])
        if not started or command.name in ("source", ".", "[", "test") or command.start in shell.jumps:
            continue
        wiring = command.context
        fallback = launcher.code[slice(*wiring.on_failure)].strip() if wiring.on_failure else ""
        last = shell.commands[-1].words
        goes_on = not wiring.is_tested and not shell.stops_on_error and last == ["exit", "0"]
        if wiring.stdout == "stdout" and (goes_on or fallback in ("true", ":", "exit 0")):
            what = f"The launcher drops the status of {quote(started.pop())}."
            yield Violation(launcher.span(command.start, command.end), what, severity="warning")


@rule(
    "exit-1",
    "warning",
    title="A hook refuses or warns with exit 1.",
    effect='Exit 1 is a failure: with "onFailure": "block" it blocks, and without it the call goes through.',
    fix="Exit 2 to refuse. To warn, print a `systemMessage` in JSON and exit 0.",
)
def exit_1(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in (*GUARD_EVENTS, *STOP_EVENTS)):
        for script, end in handler.deliberate_failures:
            if handler.fails_closed and not re.search("(?i)warn|careful|caution", code_leading_to(script, end.start)):
                continue  # the command makes a refusal of it
            if script in subject.own_scripts(handler) or handler.event in GUARD_EVENTS:
                yield Violation(script.span(end.start, end.end), f"The hook gives its verdict with exit {end.status}.")
        for script in handler.programs if handler.event in GUARD_EVENTS and not handler.fails_closed else ():
            if not any(block.kind == "catch" for block in script.outline.blocks) and script.language != "sh":
                for found in script.matches(_THROWN):
                    yield Violation(script.span(*found.span()), "The hook gives its verdict with an uncaught error.")


@rule(
    "exit-2-ignored",
    "warning",
    title="A hook exits 2 at an event that cannot be stopped that way.",
    effect="The host goes on as if the hook had passed.",
    fix="Refuse at PreToolUse or UserPromptSubmit. At PermissionRequest, print a `decision` with `behavior: deny`.",
)
def exit_2_ignored(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in IGNORES_EXIT_2 and not each.in_background):
        for script in subject.own_scripts(handler) if not any(handler.keys("behavior")) else ():
            for end in script.exits_with(2) if script in handler.programs else ():
                is_refusal = handler.event == "PermissionRequest" or re.search(
                    REFUSAL, code_leading_to(script, end.start)
                )
                level: Severity = "warning" if is_refusal else "note"  # it may be meant to show a message
                yield Violation(script.span_of(end), f"Exit 2 stops nothing at {handler.event}.", severity=level)


@rule(
    "guard-only-talks",
    "warning",
    title="A hook says that it refuses, and exits 0.",
    effect="The host goes by the exit status and by its own JSON keys, so the call goes through.",
    fix="Write the reason to stderr and exit 2.",
)
def guard_only_talks(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in GUARD_EVENTS and not each.is_guard):
        computes_status = any(script.exits_with(None) for script in handler.scripts)
        if computes_status or handler.has(r"""continue\\?["']? ?:|additionalContext"""):
            continue  # it may refuse, stop the session or only advise
        for script in (each for each in subject.own_scripts(handler) if each in handler.programs):
            for each in script.prints:
                is_invented = not each.is_prose and re.search(_INVENTED_VERDICT, script.code[each.start : each.end])
                is_context = handler.event != "PreToolUse" and each.stream == "stdout"
                says_so = each.is_prose and not is_context and re.search(REFUSAL, each.text[:40])
                if (is_invented or says_so) and reaches_stdout(script, each) and not handles_error(script, each.start):
                    yield Violation(script.span_of(each), "This refusal is only printed.")


@rule(
    "guard-fails-on-pass",
    "error",
    title="A shell guard's status is that of a test which found nothing.",
    effect="A harmless call ends in exit 1: a hook error each time, and with `onFailure` a block of every call.",
    fix="End the script with `exit 0`. Under `set -e`, write `grep ... || true`.",
)
def guard_fails_on_pass(subject: Subject) -> Iterator[Violation]:
    for guard in (each for each in subject.guards if not each.hides_status):
        level: Severity = "error" if guard.blocks_on_failure or guard.fails_closed else "warning"
        for script in guard.programs:
            if not (shell := script.shell):
                continue
            start = shell.ends_in_test
            if start is not None and any(each.start > start for each in script.exits_with(2)):
                yield Violation(
                    script.span(start, start + 1), "The guard ends with this test's status.", severity=level
                )
            for grep in (
                shell.commands_named("grep") if shell.stops_on_error and not shell.sets_option("", "+e") else ()
            ):
                decides = grep.context.stored_in and not grep.context.is_piped and not grep.context.is_tested
                at_top = is_unconditional(script, grep.start) and shell.function_at(grep.start).kind == "script"
                if decides and at_top and not script.before(grep.start, 0).lstrip().startswith("export"):
                    what = "Under `set -e`, the guard fails when `grep` finds nothing."
                    yield Violation(script.span(grep.start, grep.end), what, severity="warning")
