"""The rules of plugin-check on guards that fail open or cannot block."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import remove_entry
from plugsmith.check.flow import REFUSAL, always_runs, code_leading_to, refuses_in, try_block_of
from plugsmith.check.handler import Handler
from plugsmith.check.outline import Block
from plugsmith.check.rule import Severity, Violation, rule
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
_GIVES_UP = r"(?i)raise|throw|den[yi]|block|refuse|\b(?:fail|die)\w*\("
_CATCHES_ALL = r"^$|Exception|DecodeError|ValueError"
_KEEPS_STATE = (
    r"\b(?:touch|unlink|remove|write_text|write_bytes|(?:writeFile|unlink|rm|rename)(?:Sync)?)\(|open\(.{0,80}[\"'][wx]"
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
        # Without `onFailure` or its like, passing on an error may be just what the author wants.
        level: Severity = "warning" if guard.blocks_on_failure or guard.fails_closed else "note"
        caught = (script.span(each.start, each.end) for script in guard.programs for each in _swallowing(script))
        if span := guard.find(_ALWAYS_PASSES) or next(caught, None):
            yield Violation(span, "The guard answers an error of its own with exit 0.", severity=level)
        if span := guard.find(_SKIPS_ITSELF):
            what = "The guard passes the call when a part of it is missing."
            yield Violation(span, what, "Exit 2, and say what is missing.", severity=level)


def _swallowing(script: ScriptCode) -> Iterator[Block]:
    """Each `except` or `catch` that passes the call after the verdict broke down, or the input could not be read."""
    for catch in [block for block in script.outline.blocks if block.kind == "catch"][:200] if script.refuses else ():
        handling, tried = script.code[catch.start : catch.end], try_block_of(script, catch)
        statuses = {each.status for each in script.exits if catch.contains(each.start)}
        if not tried or statuses - {0} or re.search(_GIVES_UP, handling) or not re.search(_CATCHES_ALL, catch.head):
            continue
        reads_input = re.search(r"stdin|readFileSync\(0", script.code[tried.start : tried.end])
        if reads_input or refuses_in(script, tried.start, tried.end):
            yield catch


@rule(
    "guard-in-background",
    "error",
    title="A guard is asynchronous.",
    effect="The host does not wait for it, so neither its verdict nor `onFailure` stops the call.",
    fix='Remove "async" and "asyncRewake" from a guard.',
)
def guard_in_background(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.in_background and each.event in GUARD_EVENTS):
        if handler.is_guard or handler.blocks_on_failure:
            key = "async" if handler.entry["async"].value is True else "asyncRewake"
            # With `asyncRewake`, exit 2 is also the way to tell the model of something later.
            is_certain = handler.blocks_on_failure or (
                key == "async" and any(each.refuses for each in handler.programs)
            )
            level: Severity = "error" if is_certain else "warning"
            yield Violation(handler.entry[key].span, "This guard runs in the background.", severity=level)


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
                if end.status == 2 and re.search(REFUSAL, code_leading_to(script, end.start)):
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
        refusing = [script for script in subject.own_scripts(handler) if script.refuses and handler.can_refuse]
        if handler.entry["once"].value is True and handler.level == "skill":
            continue
        if handler.fails_closed and not any(map(_knows_when_to_end, handler.command_line.inline)):
            yield Violation(handler.entry["command"].span, "The command refuses to stop whenever its program fails.")
        elif refusing and not any(map(_knows_when_to_end, handler.scripts)):
            if any(map(_keeps_state, [*handler.programs, *refusing])):
                continue
            script = handler.programs[-1]
            is_endless = len(handler.scripts) <= 2 and any(always_runs(script, at) for at in script.refusals)
            what = "The hook refuses to stop, and never tests `stop_hook_active`."
            is_certain = is_endless and not script.outline.why_unparsed and not script.outline.calls[3:]
            # The model can satisfy a hook that judges its last answer by giving another.
            level: Severity = "note" if handler.has("last_assistant_message") else "warning"
            yield Violation(handler.entry["command"].span, what, severity="error" if is_certain else level)


def _knows_when_to_end(script: ScriptCode) -> bool:
    """A flag that is only copied to a variable which nothing reads does not count."""
    for found in script.matches("stop_hook_active"):
        copy = re.match(r"\s*(?:const |let )?(\w+) ?=[^=;]*$", script.before(found.start(), 0))
        if not copy or script.has(rf"(?<![\w.\"']){copy[1]}\b(?! ?=[^=])|\b(?:if|exit)\b.{{0,200}}stop_hook_active"):
            return True
    return script.has(_COUNTS_ROUNDS)


def _keeps_state(script: ScriptCode) -> bool:
    """Whether it makes or removes a file, by which a later run may know that it has refused before."""
    if not (shell := script.shell):
        return script.has(_KEEPS_STATE)
    written = {path for path, writes, _ in shell.file_uses if writes}
    reads_back = any(path in written for path, writes, _ in shell.file_uses if not writes)
    takes_a_lock = any(each.context.is_tested and not each.has_flag("p") for each in shell.commands_named("mkdir"))
    redirects = (each for command in shell.commands for each in command.node.redirects if each.target)
    overwrites = any(each.operator == ">" and not each.target[0].text.startswith("/dev/") for each in redirects)
    return overwrites or reads_back or takes_a_lock or bool(shell.commands_named("touch", "rm", "mv"))
