"""Rules on guards that let calls through when they break, or that cannot block at all."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plugsmith.check.edits import remove_entry
from plugsmith.check.flow import REFUSAL, always_runs, code_leading_to, refuses_in, try_block_of
from plugsmith.check.handler import Handler
from plugsmith.check.outline import Block
from plugsmith.check.rule import Severity, Violation, error_if, note_if, rule
from plugsmith.check.rules.scope import handlers_at, handlers_of_type
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, IGNORES_ON_FAILURE, STOP_EVENTS
from plugsmith.host.shapes import HOOK_KEYS
from plugsmith.host.source import Span
from plugsmith.host.versions import MIDDLE, REFERENCE

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import SimpleCommand

TOPIC = "Guards that fail open or cannot block"

_MAX_CATCH_BLOCKS = 200  # in one script
_ALWAYS_EXITS_0 = (
    r"trap ['\"]exit 0['\"] (?:ERR|EXIT)"  # in a shell
    r"|finally(?::| \{)\s{1,80}(?:sys|os|process)\._?exit\(0\)"
)
_EXITS_0_IF_MISSING = (
    r"(?:(?:command -v|which) (?:python3?|node|uv|bun|npx)\b"  # looks for an interpreter
    r"|\[ (?:! )?-[efx] .{0,20}PLUGIN_ROOT\S{0,200}\.(?:sh|py|\w?js)\b)"  # or for a script
    r"[^;|&\n]{0,40}(?:&1)?(?: ?\|\||; then)\s{1,20}exit 0"
)
_RAISES_OR_BLOCKS = r"(?i)raise|throw|den[yi]|block|refuse|\b(?:fail|die)\w*\("
_BROAD_ERROR_TYPES = r"^$|Exception|DecodeError|ValueError"
_APPENDS_TO_A_FILE = r""">>|appendFile|open\(.{0,80}["']a["']"""
_CHANGES_A_FILE = (
    r"\b(?:touch|unlink|remove|write_text|write_bytes)\("  # Python
    r"|open\(.{0,80}[\"'][wx]"
    r"|\b(?:writeFile|unlink|rm|rename)(?:Sync)?\("  # Node
)
_COUNTS_ROUNDS = r"(?i)max_?(?:iter|attempt|retr|round|block)"
_START_OF_ASSIGNMENT = r"\s*(?:const |let )?(\w+) ?=[^=;]*$"


def _guards_without_on_failure(subject: Subject) -> Iterator[Handler]:
    for handler in subject.handlers:
        if handler.entry["onFailure"] or handler.in_background:
            continue
        asks_a_server = handler.kind == "http" and handler.event in ("PreToolUse", "PermissionRequest")
        if asks_a_server or (handler in subject.guards and handler.can_refuse):
            yield handler


@rule(
    "guard-fails-open",
    "warning",
    title="A guard has neither `onFailure` nor `|| exit 2`.",
    effect="When it crashes, times out or cannot start, the call goes through.",
    fix='Add `"onFailure": "block"`, and `|| exit 2` for versions before 2.1.295. Exit 1 then blocks too.',
)
def guard_fails_open(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_without_on_failure(subject):
        if not guard.fails_closed:
            target = guard.entry["command"] or guard.entry["url"]
            yield Violation(target.span, "This guard has no `onFailure`.")
    for guard in subject.guards:
        on_failure = guard.entry["onFailure"]
        if on_failure.text == "continue":
            yield Violation(on_failure.span, "This guard is set to continue on failure.")


@rule(
    "guard-passes-on-timeout",
    "warning",
    title="A guard has `|| exit 2` but no `onFailure`.",
    effect="`|| exit 2` does not cover a timeout or malformed output, so the call then goes through.",
    fix='Add `"onFailure": "block"`.',
    hosts=(MIDDLE, REFERENCE),
)
def guard_passes_on_timeout(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_without_on_failure(subject):
        if guard.fails_closed:
            yield Violation(guard.entry["command"].span, "This guard has no `onFailure`.")


@rule(
    "guard-passes-on-error",
    "warning",
    title="A guard catches its own errors and exits 0.",
    effect="Claude Code sees success, so the call goes through even with `onFailure`.",
    fix="Let the error end the script, or print it and exit 2.",
)
def guard_passes_on_error(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        # Without `onFailure` or `|| exit 2`, failing open may be just what the author wants.
        severity = note_if(not guard.blocks_on_failure and not guard.fails_closed)
        span = guard.find(_ALWAYS_EXITS_0) or next(_swallowed_errors(guard), None)
        if span:
            what = "The guard answers an error of its own with exit 0."
            yield Violation(span, what, severity=severity)
        span = guard.find(_EXITS_0_IF_MISSING)
        if span:
            what = "The guard passes the call when a part of it is missing."
            yield Violation(span, what, "Exit 2, and say what is missing.", severity=severity)


def _swallowed_errors(guard: Handler) -> Iterator[Span]:
    """Each `except` or `catch` that lets the call through after the check itself has failed."""
    for script in guard.programs:
        if not script.refuses:
            continue
        catches = [block for block in script.outline.blocks if block.kind == "catch"]
        for catch in catches[:_MAX_CATCH_BLOCKS]:
            if _swallows_any_error(script, catch) and _surrounds_the_check(script, catch):
                yield script.span(catch.start, catch.end)


def _swallows_any_error(script: ScriptCode, catch: Block) -> bool:
    may_fail = any(end.status != 0 and catch.contains(end.start) for end in script.exits)
    if may_fail or re.search(_RAISES_OR_BLOCKS, script.code[catch.start : catch.end]):
        return False
    return re.search(_BROAD_ERROR_TYPES, catch.head) is not None


def _surrounds_the_check(script: ScriptCode, catch: Block) -> bool:
    """Whether its `try` block reads the hook's input, or blocks the call."""
    block = try_block_of(script, catch)
    if not block:
        return False
    code = script.code[block.start : block.end]
    return "stdin" in code or "readFileSync(0" in code or refuses_in(script, block.start, block.end)


@rule(
    "guard-in-background",
    "error",
    title="A guard is asynchronous.",
    effect="Claude Code does not wait for it, so it cannot block the call.",
    fix="Remove `async` and `asyncRewake` from the guard.",
)
def guard_in_background(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *GUARD_EVENTS):
        if not handler.in_background or not (handler.is_guard or handler.blocks_on_failure):
            continue
        key = "async" if handler.entry["async"].value is True else "asyncRewake"
        # With `asyncRewake`, exit 2 may only be meant to tell Claude of something later.
        means_to_block = key == "async" and any(script.refuses for script in handler.programs)
        severity = error_if(means_to_block or handler.blocks_on_failure)
        what = "This guard runs in the background."
        yield Violation(handler.entry[key].span, what, severity=severity)


@rule(
    "guard-too-late",
    "warning",
    title="A PostToolUse hook tries to forbid a call.",
    effect="The tool has already run by then, so Claude only gets the message.",
    fix="Move the hook to PreToolUse.",
)
def guard_too_late(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, "PostToolUse"):
        for script in subject.own_scripts(handler):
            for end in script.exits_with(2):
                if re.search(REFUSAL, code_leading_to(script, end.start)):
                    yield Violation(script.span_of(end), "This refusal comes after the call.")


@rule(
    "observer-blocks",
    "note",
    title="A hook that only writes a log has `onFailure`.",
    effect="A full disk or a missing program then blocks the user's work.",
    fix="Remove `onFailure` from a hook that only observes.",
    hosts=(MIDDLE, REFERENCE),
)
def observer_blocks(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *GUARD_EVENTS):
        if handler.blocks_on_failure and not handler.is_guard and handler.has(_APPENDS_TO_A_FILE):
            what = "This hook blocks only when it breaks."
            yield Violation(handler.entry["onFailure"].span, what)


@rule(
    "on-failure-no-effect",
    "warning",
    title="`onFailure` is set where it does nothing.",
    effect="Claude Code ignores it, so it only looks like protection.",
    fix="Remove it. It works at PreToolUse, PermissionRequest, UserPromptSubmit and UserPromptExpansion.",
    hosts=(MIDDLE, REFERENCE),
    repairs=True,
)
def on_failure_no_effect(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, *HOOK_KEYS):
        if not handler.blocks_on_failure:
            continue
        key = handler.entry["onFailure"]
        if handler.event in IGNORES_ON_FAILURE:
            what = f"`onFailure` does nothing at {handler.event}."
            yield Violation(key.span, what, repair=remove_entry(key))
        elif "onFailure" not in HOOK_KEYS[handler.kind]:
            yield Violation(key.span, f"`onFailure` does nothing in a {handler.kind} hook.")
        elif handler.in_background and handler.event not in GUARD_EVENTS:
            what = "`onFailure` does nothing in a hook that runs in the background."
            yield Violation(key.span, what)


@rule(
    "stop-loop",
    "warning",
    title="A Stop hook can block again and again.",
    effect="Each block sends Claude back to work, for as long as the cause lasts.",
    fix="Exit 0 when `stop_hook_active` is true in the input. Do not end the command with `|| exit 2`.",
)
def stop_loop(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *STOP_EVENTS):
        runs_once = handler.entry["once"].value is True and handler.level == "skill"
        if runs_once or handler.in_background:
            continue
        span = handler.entry["command"].span
        if handler.fails_closed and not any(map(_limits_repeats, handler.command_line.inline)):
            yield Violation(span, "The command refuses to stop whenever its program fails.")
        elif _may_block_forever(subject, handler):
            what = "The hook refuses to stop, and never tests `stop_hook_active`."
            yield Violation(span, what, severity=_severity_of_loop(handler))


def _may_block_forever(subject: Subject, handler: Handler) -> bool:
    blocking = [script for script in subject.own_scripts(handler) if script.refuses]
    if not blocking or not handler.can_refuse or any(map(_limits_repeats, handler.scripts)):
        return False
    return not any(map(_keeps_state, [*handler.programs, *blocking]))


def _severity_of_loop(handler: Handler) -> Severity:
    script = handler.programs[-1]
    # We can be sure only of a lone script, beside its command line, that calls almost nothing.
    is_simple = len(handler.scripts) <= 2 and len(script.outline.calls) <= 3
    always_blocks = any(always_runs(script, offset) for offset in script.refusals)
    if is_simple and always_blocks and not script.outline.why_unparsed:
        return "error"
    # Claude can satisfy a hook that judges its last answer by giving another.
    return note_if(handler.has("last_assistant_message"))


def _limits_repeats(script: ScriptCode) -> bool:
    """Whether the script counts its rounds, or uses `stop_hook_active`."""
    if script.has(_COUNTS_ROUNDS) or script.has(r"\b(?:if|exit)\b.{0,200}stop_hook_active"):
        return True
    for found in script.matches("stop_hook_active"):
        # Copying the flag to a variable counts only if something reads that variable.
        assignment = re.match(_START_OF_ASSIGNMENT, script.before(found.start(), 0))
        if not assignment or script.has(rf"(?<![\w.\"']){assignment[1]}\b(?! ?=[^=])"):
            return True
    return False


def _keeps_state(script: ScriptCode) -> bool:
    """Whether it makes or removes a file, by which a later run may know that it has blocked before."""
    shell = script.shell
    if not shell:
        return script.has(_CHANGES_A_FILE)
    if shell.commands_named("touch", "rm", "mv"):
        return True
    written = {use.path for use in shell.file_uses if use.is_write}
    read = {use.path for use in shell.file_uses if not use.is_write}
    return not written.isdisjoint(read) or any(map(_overwrites_or_locks, shell.commands))


def _overwrites_or_locks(command: "SimpleCommand") -> bool:
    if command.name == "mkdir" and command.context.is_tested and not command.has_flag("p"):
        return True  # the folder is a lock
    for redirect in command.node.redirects:
        if redirect.operator == ">" and redirect.target and not redirect.target[0].text.startswith("/dev/"):
            return True
    return False
