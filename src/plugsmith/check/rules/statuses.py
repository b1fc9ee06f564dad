"""The rules of plugin-check on exit statuses that do not say what was meant."""

import re
from collections.abc import Iterator

from plugsmith.check.exits import REFUSAL
from plugsmith.check.handler import HIDES_STATUS, Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_EXIT_2, STOP_EVENTS

TOPIC = "Exit statuses that do not say what was meant"

_STOPS_ON_ERROR = r"^[ \t]{0,40}set -\w*e|\A#!.* -\w*e|errexit"
_ENDS_IN_A_TEST = (
    r"^(?![^\n]{0,400}\|\|)[^\s}][^\n]{0,400}?(&&) ?(?:exit 2|\{[^{}]{0,600}\bexit 2\b[;\s]{1,80}\})\s*+\Z"
)
_KEEPS_MATCHES = r"^\w{1,40}=\"?\$\((?![^\n]{0,400}\|\|)(?:[^\n]{0,300}\| ?)?(grep)\b[^|\n]{0,300}$"
_INVENTED_VERDICT = (
    r"""[{,] ?\\?["']?(?:(?:block(?:ed)?|deny)\\?["']? ?: ?[tT]rue|(?:allow(?:ed)?|approved?)\\?["']? ?: ?[fF]alse"""
    r"""|(?:permission|action|status|result|verdict)\\?["']? ?: ?\\?["'](?:block|den[yi]|reject))"""
)


@rule(
    "guard-status-hidden",
    "warning",
    title="A guard's command or launcher ends in `|| true`, a pipe or the like.",
    effect="The script's exit 2 never reaches the host, so nothing is blocked.",
    fix="Let the script be the last thing that the command runs.",
)
def guard_status_hidden(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        if guard.hides_status and any(each.status == 2 for script in guard.launch.files for each in script.exits):
            ending = guard.hides_status[0].strip()
            yield Violation(guard.entry["command"].find(ending), f"The command ends in {quote(ending)}.")
        for script in (each for each in guard.scripts if each.language == "sh"):
            yield from _dropped_by_launcher(guard, script) if not script.refuses and not script.inline else ()
            yield from _ends_only_a_loop(script) if not script.has(f"{_STOPS_ON_ERROR}|lastpipe") else ()


def _ends_only_a_loop(script: ScriptCode) -> Iterator[Violation]:
    for loop in script.matches(r"\|(?<!\|\|) ?while\b"):
        body, *after = re.split(r"\bdone\b", script.code[loop.end() : loop.end() + 2000], maxsplit=1)
        if "exit 2" in body and after and re.match(r"[ \t]*\n\s*(?!.*\$\?)\S", after[0]):
            fix = "Feed the loop with a redirection, or end it with `done || exit 2`."
            yield Violation(script.span(*loop.span()), "In a pipeline, exit 2 ends only the loop.", fix)


def _dropped_by_launcher(guard: Handler, launcher: ScriptCode) -> Iterator[Violation]:
    refusing = (script for script in guard.launch.files if any(each.status == 2 for each in script.exits))
    for name in (script.source.path.name for script in refusing if not launcher.has(r"\$\?|PIPESTATUS")):
        for found in launcher.matches(rf"^(?!exec |\. |source |\w+=|if |\[)\S.{{0,300}}/{re.escape(name)}\b.*"):
            after = launcher.code[found.end() : found.end() + 400].rstrip()
            goes_on = "" if launcher.has(_STOPS_ON_ERROR) or "|| exit" in found[0] else after
            if re.search(HIDES_STATUS, found[0][-400:] + goes_on):
                yield Violation(launcher.span(*found.span()), f"The launcher drops the status of {quote(name)}.")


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
            if handler.fails_closed and not re.search("(?i)warn|careful|caution", script.before(end.end, 2)):
                continue  # the command makes a refusal of it
            if script in subject.own_scripts(handler) or handler.event in GUARD_EVENTS:
                yield Violation(script.span(end.start, end.end), f"The hook gives its verdict with exit {end.status}.")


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
            for end in (each for each in script.exits if each.status == 2):
                yield Violation(script.span(end.start, end.end), f"Exit 2 stops nothing at {handler.event}.")


@rule(
    "guard-only-talks",
    "warning",
    title="A hook says that it refuses, and exits 0.",
    effect="The host goes by the exit status and by its own JSON keys, so the call goes through.",
    fix="Write the reason to stderr and exit 2.",
)
def guard_only_talks(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in GUARD_EVENTS and not each.is_guard):
        if handler.has(r"""continue\\?["']? ?:|exit\w*[ (]"?\$?[a-zA-Z?]"""):
            continue  # it may stop the session, or work its status out
        for script in subject.own_scripts(handler):
            for each in script.prints:
                if re.search(_INVENTED_VERDICT, each.text) or (each.is_prose and re.search(REFUSAL, each.text)):
                    yield Violation(script.span(each.start, each.end), "This refusal is only printed.")


@rule(
    "guard-fails-on-pass",
    "warning",
    title="A shell guard's status is that of a test which found nothing.",
    effect="A harmless call ends in exit 1: a hook error each time, and with `onFailure` a block of every call.",
    fix="End the script with `exit 0`. Under `set -e`, write `grep ... || true`.",
)
def guard_fails_on_pass(subject: Subject) -> Iterator[Violation]:
    for guard in (each for each in subject.guards if not each.hides_status):
        for script in (each for each in guard.scripts[:2] if each.language == "sh"):
            if found := next(script.matches(_ENDS_IN_A_TEST), None):
                yield Violation(script.span(*found.span(1)), "The guard ends with this test's status.")
            for found in script.matches(_KEEPS_MATCHES) if script.has(_STOPS_ON_ERROR) else ():
                yield Violation(
                    script.span(*found.span(1)), "Under `set -e`, the guard fails when `grep` finds nothing."
                )
