"""Guards that fail open or cannot block."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import remove_entry
from plugsmith.check.flow import handles_error
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Hit, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_EXIT_2, IGNORES_ON_FAILURE, STOP_EVENTS
from plugsmith.host.shapes import HOOK_KEYS
from plugsmith.host.versions import MIDDLE, REFERENCE

_SWALLOWS_ALL = r"main\(\)\)?\s{1,80}except\b.{0,100}:\s{1,80}pass\b|trap ['\"]exit 0['\"] (?:ERR|EXIT)"
_PREVENTS = r"(?i)\b(?:blocked|denied|refus|forbid|prohibit|not (?:allowed|permitted))"
_KNOWS_WHEN_TO_END = r"stop_?[hH]ook_?[aA]ctive|(?i:max_?(?:iter|attempt|retr|round|block))"


def _unprotected(subject: Subject) -> Iterator[Handler]:
    for handler in subject.handlers:
        remote = handler.kind == "http" and handler.event in ("PreToolUse", "PermissionRequest")
        refuses_for_real = handler.is_guard and handler.can_refuse
        if (refuses_for_real or remote) and not handler.entry["onFailure"] and not handler.in_background:
            yield handler


@rule(
    "guard-fails-open",
    "warning",
    effect="When it crashes, times out or cannot start, the call goes through.",
    fix='Add "onFailure": "block", and `|| exit 2` for hosts before 2.1.295. Every exit 1 then blocks too.',
)
def guard_fails_open(subject: Subject) -> Iterator[Hit]:
    """A guard has neither `onFailure` nor `|| exit 2`."""
    for guard in _unprotected(subject):
        if not guard.fails_closed:
            yield Hit((guard.entry["command"] or guard.entry["url"]).spot, "This guard has no `onFailure`.")
    for guard in subject.guards:
        if guard.entry["onFailure"].text == "continue":
            yield Hit(guard.entry["onFailure"].spot, "This guard is set to continue on failure.")


@rule(
    "guard-passes-on-timeout",
    "warning",
    effect="`|| exit 2` does not cover the host's timeout or broken output, so the call then goes through.",
    fix='Add "onFailure": "block".',
    hosts=(MIDDLE, REFERENCE),
)
def guard_passes_on_timeout(subject: Subject) -> Iterator[Hit]:
    """A guard has `|| exit 2` but no `onFailure`."""
    for guard in _unprotected(subject):
        if guard.fails_closed:
            yield Hit(guard.entry["command"].spot, "This guard has no `onFailure`.")


@rule(
    "guard-passes-on-error",
    "warning",
    effect="The host sees success, so `onFailure` cannot help and the call goes through.",
    fix="Let the error end the script, or exit 2 with its message.",
)
def guard_passes_on_error(subject: Subject) -> Iterator[Hit]:
    """A guard catches its own errors and exits 0."""
    for guard in subject.guards:
        passes = ((script, end) for script in guard.scripts for end in script.exits if end.status == 0)
        spots = (script.spot(end.start, end.end) for script, end in passes if handles_error(script, end.start))
        if spot := next(spots, None) or guard.find(_SWALLOWS_ALL):
            yield Hit(spot, "The guard answers an error of its own with exit 0.")


@rule(
    "guard-in-background",
    "warning",
    effect="The host does not wait for it, so neither its verdict nor `onFailure` stops the call.",
    fix='Remove "async" and "asyncRewake" from a guard.',
)
def guard_in_background(subject: Subject) -> Iterator[Hit]:
    """A guard is asynchronous."""
    for handler in (each for each in subject.handlers if each.in_background and each.event in GUARD_EVENTS):
        if handler.is_guard or handler.blocks_on_failure:
            key = "async" if handler.entry["async"].value is True else "asyncRewake"
            yield Hit(handler.entry[key].spot, "This guard runs in the background.")


@rule(
    "guard-too-late",
    "warning",
    effect="The tool has already run by then; the model is only told.",
    fix="Move the hook to PreToolUse.",
)
def guard_too_late(subject: Subject) -> Iterator[Hit]:
    """A hook forbids something at PostToolUse."""
    for handler in (each for each in subject.handlers if each.event == "PostToolUse"):
        for script in subject.own_scripts(handler):
            for end in script.exits:
                if end.status == 2 and re.search(_PREVENTS, script.before(end.start, 2)):
                    yield Hit(script.spot(end.start, end.end), "This refusal comes after the call.")


@rule(
    "observer-blocks",
    "note",
    effect="If it only keeps a record, a full disk or a missing program then stops the user's work.",
    fix='Remove "onFailure" from a hook that only observes.',
    hosts=(MIDDLE, REFERENCE),
)
def observer_blocks(subject: Subject) -> Iterator[Hit]:
    """A hook that writes a log and never refuses has `onFailure`."""
    for handler in (each for each in subject.handlers if each.blocks_on_failure and each.event in GUARD_EVENTS):
        if not handler.is_guard and handler.has(r""">>|appendFile|open\(.{0,80}["']a["']"""):
            yield Hit(handler.entry["onFailure"].spot, "This hook blocks only when it breaks.")


@rule(
    "guard-status-hidden",
    "warning",
    effect="The script's exit 2 never reaches the host, so nothing is blocked.",
    fix="Let the script be the last thing that the command runs.",
)
def guard_status_hidden(subject: Subject) -> Iterator[Hit]:
    """A guard's command ends in `|| true`, a pipe or the like."""
    for guard in subject.guards:
        if guard.hides_status and any(each.status == 2 for script in guard.launch.files for each in script.exits):
            ending = guard.hides_status[0].strip()
            yield Hit(guard.entry["command"].find(ending), f"The command ends in {quote(ending)}.")


@rule(
    "exit-1",
    "warning",
    effect='Exit 1 is a failure: with "onFailure": "block" it blocks, and without it the call goes through.',
    fix="Exit 2 to refuse. To warn, print a `systemMessage` in JSON and exit 0.",
)
def exit_1(subject: Subject) -> Iterator[Hit]:
    """A hook refuses or warns with exit 1."""
    for handler in (each for each in subject.handlers if each.event in (*GUARD_EVENTS, *STOP_EVENTS)):
        for script, end in handler.deliberate_failures:
            if handler.fails_closed and not re.search("(?i)warn|careful|caution", script.before(end.end, 2)):
                continue  # the command makes a refusal of it
            if script in subject.own_scripts(handler) or handler.event in GUARD_EVENTS:
                yield Hit(script.spot(end.start, end.end), f"The hook gives its verdict with exit {end.status}.")


@rule(
    "exit-2-ignored",
    "warning",
    effect="The host goes on as if the hook had passed.",
    fix="Refuse at PreToolUse or UserPromptSubmit. At PermissionRequest, print a `decision` with `behavior: deny`.",
)
def exit_2_ignored(subject: Subject) -> Iterator[Hit]:
    """A hook exits 2 at an event that cannot be stopped that way."""
    for handler in (each for each in subject.handlers if each.event in IGNORES_EXIT_2 and not each.in_background):
        for script in subject.own_scripts(handler) if not any(handler.keys("behavior")) else ():
            for end in (each for each in script.exits if each.status == 2):
                yield Hit(script.spot(end.start, end.end), f"Exit 2 stops nothing at {handler.event}.")


@rule(
    "on-failure-no-effect",
    "warning",
    effect="The host ignores it, so it only looks like protection.",
    fix="Remove it. It blocks at PreToolUse, PermissionRequest, UserPromptSubmit and UserPromptExpansion.",
    hosts=(MIDDLE, REFERENCE),
    repairs=True,
)
def on_failure_no_effect(subject: Subject) -> Iterator[Hit]:
    """`onFailure` is set where it does nothing."""
    for handler in (each for each in subject.handlers if each.blocks_on_failure and each.kind in HOOK_KEYS):
        key = handler.entry["onFailure"]
        if handler.event in IGNORES_ON_FAILURE:
            yield Hit(key.spot, f"`onFailure` does nothing at {handler.event}.", repair=remove_entry(key))
        elif "onFailure" not in HOOK_KEYS[handler.kind]:
            yield Hit(key.spot, f"`onFailure` does nothing in a {handler.kind} hook.")
        elif handler.in_background and handler.event not in GUARD_EVENTS:
            yield Hit(key.spot, "`onFailure` does nothing in a hook that runs in the background.")


@rule(
    "stop-loop",
    "warning",
    effect="Each refusal starts another model request, again and again while the cause lasts.",
    fix="Exit 0 when the input's `stop_hook_active` is true, and do not end a Stop hook with `|| exit 2`.",
)
def stop_loop(subject: Subject) -> Iterator[Hit]:
    """A Stop hook refuses with no end."""
    for handler in (each for each in subject.handlers if each.event in STOP_EVENTS and not each.in_background):
        refusing = [script for script in subject.own_scripts(handler) if script.refuses]
        if handler.entry["once"].value is True and handler.level == "skill":
            continue
        if handler.fails_closed and not re.search(_KNOWS_WHEN_TO_END, handler.command):
            yield Hit(handler.entry["command"].spot, "The command refuses to stop whenever its program fails.")
        elif refusing and not handler.has(_KNOWS_WHEN_TO_END):
            yield Hit(handler.entry["command"].spot, "The hook refuses to stop, and never reads `stop_hook_active`.")
