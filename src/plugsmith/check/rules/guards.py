"""The rules of plugin-check on guards that fail open or cannot block."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import remove_entry
from plugsmith.check.exits import REFUSAL
from plugsmith.check.flow import handles_error, swallowed_errors
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_ON_FAILURE, STOP_EVENTS
from plugsmith.host.shapes import HOOK_KEYS
from plugsmith.host.versions import MIDDLE, REFERENCE

TOPIC = "Guards that fail open or cannot block"

_ALWAYS_PASSES = r"trap ['\"]exit 0['\"] (?:ERR|EXIT)|finally(?::| \{)\s{1,80}(?:sys|os|process)\._?exit\(0\)"
_SKIPS_ITSELF = (
    r"(?:(?:command -v|which) (?:python3?|node|uv|bun|npx)\b"
    r"|\[ (?:! )?-[efx] .{0,20}PLUGIN_ROOT\S{0,200}\.(?:sh|py|\w?js)\b)"
    r"[^;|&\n]{0,40}(?:&1)?(?: ?\|\||; then)\s{1,20}exit 0"
)
_COUNTS_ROUNDS = r"(?i)max_?(?:iter|attempt|retr|round|block)"


def _unprotected(subject: Subject) -> Iterator[Handler]:
    for handler in subject.handlers:
        remote = handler.kind == "http" and handler.event in ("PreToolUse", "PermissionRequest")
        refuses_for_real = handler in subject.guards and handler.can_refuse
        if (refuses_for_real or remote) and not handler.entry["onFailure"] and not handler.in_background:
            yield handler


@rule(
    "guard-fails-open",
    "warning",
    title="A guard has neither `onFailure` nor `|| exit 2`.",
    effect="When it crashes, times out or cannot start, the call goes through.",
    fix='Add "onFailure": "block", and `|| exit 2` for hosts before 2.1.295. Every exit 1 then blocks too.',
)
def guard_fails_open(subject: Subject) -> Iterator[Violation]:
    for guard in _unprotected(subject):
        if not guard.fails_closed:
            yield Violation((guard.entry["command"] or guard.entry["url"]).span, "This guard has no `onFailure`.")
    for guard in subject.guards:
        if guard.entry["onFailure"].text == "continue":
            yield Violation(guard.entry["onFailure"].span, "This guard is set to continue on failure.")


@rule(
    "guard-passes-on-timeout",
    "warning",
    title="A guard has `|| exit 2` but no `onFailure`.",
    effect="`|| exit 2` does not cover the host's timeout or broken output, so the call then goes through.",
    fix='Add "onFailure": "block".',
    hosts=(MIDDLE, REFERENCE),
)
def guard_passes_on_timeout(subject: Subject) -> Iterator[Violation]:
    for guard in _unprotected(subject):
        if guard.fails_closed:
            yield Violation(guard.entry["command"].span, "This guard has no `onFailure`.")


@rule(
    "guard-passes-on-error",
    "warning",
    title="A guard catches its own errors and exits 0.",
    effect="The host sees success, so `onFailure` cannot help and the call goes through.",
    fix="Let the error end the script, or exit 2 with its message.",
)
def guard_passes_on_error(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        passes = ((script, end) for script in guard.scripts for end in script.exits if end.status == 0)
        spots = (script.span(end.start, end.end) for script, end in passes if handles_error(script, end.start))
        caught = (script.span(*found.span()) for script in guard.scripts for found in swallowed_errors(script))
        if span := next(spots, None) or guard.find(_ALWAYS_PASSES) or next(caught, None):
            yield Violation(span, "The guard answers an error of its own with exit 0.")
        if span := guard.find(_SKIPS_ITSELF):
            yield Violation(
                span, "The guard passes the call when a part of it is missing.", "Exit 2, and say what is missing."
            )


@rule(
    "guard-in-background",
    "warning",
    title="A guard is asynchronous.",
    effect="The host does not wait for it, so neither its verdict nor `onFailure` stops the call.",
    fix='Remove "async" and "asyncRewake" from a guard.',
)
def guard_in_background(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.in_background and each.event in GUARD_EVENTS):
        if handler.is_guard or handler.blocks_on_failure:
            key = "async" if handler.entry["async"].value is True else "asyncRewake"
            yield Violation(handler.entry[key].span, "This guard runs in the background.")


@rule(
    "guard-too-late",
    "warning",
    title="A hook forbids something at PostToolUse.",
    effect="The tool has already run by then; the model is only told.",
    fix="Move the hook to PreToolUse.",
)
def guard_too_late(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event == "PostToolUse"):
        for script in subject.own_scripts(handler):
            for end in script.exits:
                if end.status == 2 and re.search(REFUSAL, script.before(end.start, 2)):
                    yield Violation(script.span(end.start, end.end), "This refusal comes after the call.")


@rule(
    "observer-blocks",
    "note",
    title="A hook that writes a log and never refuses has `onFailure`.",
    effect="If it only keeps a record, a full disk or a missing program then stops the user's work.",
    fix='Remove "onFailure" from a hook that only observes.',
    hosts=(MIDDLE, REFERENCE),
)
def observer_blocks(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.blocks_on_failure and each.event in GUARD_EVENTS):
        if not handler.is_guard and handler.has(r""">>|appendFile|open\(.{0,80}["']a["']"""):
            yield Violation(handler.entry["onFailure"].span, "This hook blocks only when it breaks.")


@rule(
    "on-failure-no-effect",
    "warning",
    title="`onFailure` is set where it does nothing.",
    effect="The host ignores it, so it only looks like protection.",
    fix="Remove it. It blocks at PreToolUse, PermissionRequest, UserPromptSubmit and UserPromptExpansion.",
    hosts=(MIDDLE, REFERENCE),
    repairs=True,
)
def on_failure_no_effect(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.blocks_on_failure and each.kind in HOOK_KEYS):
        key = handler.entry["onFailure"]
        if handler.event in IGNORES_ON_FAILURE:
            yield Violation(key.span, f"`onFailure` does nothing at {handler.event}.", repair=remove_entry(key))
        elif "onFailure" not in HOOK_KEYS[handler.kind]:
            yield Violation(key.span, f"`onFailure` does nothing in a {handler.kind} hook.")
        elif handler.in_background and handler.event not in GUARD_EVENTS:
            yield Violation(key.span, "`onFailure` does nothing in a hook that runs in the background.")


@rule(
    "stop-loop",
    "warning",
    title="A Stop hook refuses with no end.",
    effect="Each refusal starts another model request, again and again while the cause lasts.",
    fix="Exit 0 when the input's `stop_hook_active` is true, and do not end a Stop hook with `|| exit 2`.",
)
def stop_loop(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in STOP_EVENTS and not each.in_background):
        refusing = [script for script in subject.own_scripts(handler) if script.refuses]
        if handler.entry["once"].value is True and handler.level == "skill":
            continue
        if handler.fails_closed and not any(map(_knows_when_to_end, handler.launch.inline)):
            yield Violation(handler.entry["command"].span, "The command refuses to stop whenever its program fails.")
        elif refusing and not any(map(_knows_when_to_end, handler.scripts)):
            yield Violation(
                handler.entry["command"].span, "The hook refuses to stop, and never tests `stop_hook_active`."
            )


def _knows_when_to_end(script: ScriptCode) -> bool:
    """A flag that is only copied to a variable which nothing reads does not count."""
    for found in script.matches("stop_hook_active"):
        copy = re.match(r"\s*(?:const |let )?(\w+) ?=[^=;]*$", script.before(found.start(), 0))
        if not copy or script.has(rf"(?<![\w.\"']){copy[1]}\b(?! ?=[^=])|\b(?:if|exit)\b.{{0,200}}stop_hook_active"):
            return True
    return script.has(_COUNTS_ROUNDS)
