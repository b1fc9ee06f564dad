"""The rules of plugin-check on decisions that the host does not take."""

from collections.abc import Iterator

from plugsmith.check.flow import is_default
from plugsmith.check.handler import Handler
from plugsmith.check.output import ENVELOPE, Key
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import EVENTS

TOPIC = "Decisions that the host does not take"

_ENVELOPED = ("permissionDecision", "additionalContext", "updatedInput", "updatedToolOutput")
_WORDS = {"permissionDecision": ("allow", "deny", "ask", "defer"), "decision": ("approve", "block")}
_VERDICTS = ("allow", "approve", "ask", "block", "blocked", "denied", "deny", "reject", "refuse", "warn")
_APPROVALS = {"permissionDecision": "allow", "behavior": "allow", "decision": "approve"}


def _own_keys(subject: Subject) -> Iterator[tuple[Handler, ScriptCode, Key]]:
    for handler in subject.handlers:
        for script in subject.own_scripts(handler):
            yield from ((handler, script, key) for key in script.keys)


def _builds_envelope_elsewhere(handler: Handler) -> bool:
    """Whether `hookSpecificOutput` is given a value that was put together in another place."""
    mentions = sum(script.code.count(ENVELOPE) for script in handler.scripts)
    return mentions > sum(key.opens for _, key in handler.keys(ENVELOPE))


@rule(
    "decision-outside-envelope",
    "warning",
    title="A decision or context is printed at the wrong level of the JSON.",
    effect="The host ignores it without an error, so even with `onFailure` the call goes through.",
    fix='Print {"hookSpecificOutput": {"hookEventName": EVENT, ...}}, or refuse with exit 2.',
)
def decision_outside_envelope(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if not _builds_envelope_elsewhere(each)):
        for name in _ENVELOPED:
            keys = list(handler.keys(name))
            # A script that serves other agents too may print both forms.
            enveloped = {key.word for _, key in keys if key.within.name == ENVELOPE}
            for script, key in keys:
                if key.word not in enveloped and "" not in enveloped:
                    yield Violation(script.span(key.start, key.end), f"`{name}` is not inside `{ENVELOPE}`.")
        for script, key in handler.keys("decision"):
            if key.within.name == ENVELOPE and key.word:
                fix = 'Move it to the top level, or at PreToolUse write "permissionDecision": "deny".'
                yield Violation(script.span(key.start, key.end), f"`decision` is inside `{ENVELOPE}`.", fix)


@rule(
    "decision-without-event",
    "warning",
    title="`hookSpecificOutput` lacks `hookEventName`.",
    effect="The host takes the output for a hook error and drops it; with `onFailure` it blocks the call instead.",
    fix='Add "hookEventName" with the event\'s name inside "hookSpecificOutput".',
)
def decision_without_event(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        named = [key for _, key in handler.keys("hookEventName")]
        mentions = sum(script.code.count("hookEventName") for script in handler.scripts)
        if mentions > len(named) or not all(
            key.within.name == ENVELOPE or ENVELOPE in key.within.keys for key in named
        ):
            continue  # it may be added in another statement
        for name in _ENVELOPED:
            for script, key in handler.keys(name):
                if key.within.name == ENVELOPE and "hookEventName" not in key.within.keys:
                    yield Violation(script.span(key.start, key.end), f"`{name}` comes without `hookEventName`.")


@rule(
    "decision-wrong-event",
    "warning",
    title="A hook answers in the form of another event.",
    effect="The host does not act on it.",
    fix='Name the hook\'s own event. Outside PreToolUse, refuse with exit 2 or {"decision": "block"}.',
)
def decision_wrong_event(subject: Subject) -> Iterator[Violation]:
    for handler, script, key in _own_keys(subject):
        if key.name == "hookEventName" and key.word not in ("", handler.event):
            # A script that names several events chooses between them.
            if key.word not in EVENTS or not script.has(rf"\b{handler.event}\b"):
                yield Violation(
                    script.span(key.start, key.end), f"A {handler.event} hook answers as {quote(key.word)}."
                )
        elif key.name == "permissionDecision" and handler.event not in ("PreToolUse", "PreSkillShellCommand"):
            yield Violation(
                script.span(key.start, key.end), f"`permissionDecision` decides nothing at {handler.event}."
            )
    for guard in (each for each in subject.guards if each.event == "UserPromptExpansion"):
        by_status = any(each.status == 2 for script in guard.scripts for each in script.exits)
        for script, key in (
            guard.keys("permissionDecision") if not by_status and not any(guard.keys("decision")) else ()
        ):
            yield Violation(script.span(key.start, key.end), f"`permissionDecision` decides nothing at {guard.event}.")


@rule(
    "decision-unknown",
    "warning",
    title="A decision has a value that does not exist.",
    effect="The host takes the output for a hook error, and without `onFailure` the call goes through.",
    fix='"permissionDecision" is allow, deny or ask; the top-level "decision" is block.',
)
def decision_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for name, words in _WORDS.items():
            # Where the script prints an envelope too, `decision` may be a name of its own.
            if name == "decision" and any(handler.keys("permissionDecision")):
                continue
            for script, key in handler.keys(name):
                in_object = key.within.name in ("", ENVELOPE) and script.before(key.start, 3).count("{")
                if in_object and key.word.lower() in _VERDICTS and key.word not in words:
                    yield Violation(script.span(key.start, key.end), f"`{name}` cannot be {quote(key.word)}.")


@rule(
    "decision-key-misspelt",
    "warning",
    title="A key of the answer is written with underscores.",
    effect="The host ignores keys that it does not know, so the answer has no effect.",
    fix="The input's keys have underscores; those of the answer are in camel case.",
)
def decision_key_misspelt(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for proper in (ENVELOPE, "systemMessage", *_ENVELOPED):
            written = "".join(f"_{char.lower()}" if char.isupper() else char for char in proper)
            if (span := handler.find(rf"""{written}\\?["']? ?:""")) and not handler.has(proper + r"\b"):
                yield Violation(span, f"`{written}` is not `{proper}`.", f"Write {proper}.")


@rule(
    "blanket-allow",
    "warning",
    title="A hook answers `allow` for whatever it does not refuse.",
    effect="`allow` skips the user's permission check, so the guard approves all that it does not know.",
    fix="Print nothing where the guard has no objection.",
)
def blanket_allow(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("PreToolUse", "PermissionRequest")):
        for script, start, end in _approvals(handler):
            # A hook that never refuses may have let the calls that it does not approve go already.
            picks = not handler.can_refuse and (handler.entry["if"] or any(each.end < start for each in script.exits))
            if not picks and is_default(script, start):
                yield Violation(script.span(start, end), "The hook answers `allow` by default.")


def _approvals(handler: Handler) -> Iterator[tuple[ScriptCode, int, int]]:
    """Where the answer is written out, or the word for one that is put together."""
    for name, word in _APPROVALS.items():
        for script, key in handler.keys(name):
            if key.word == word and "updatedInput" not in key.within.keys:
                yield script, key.start, key.end
    for script in {script: None for script, key in handler.keys("permissionDecision") if not key.word}:
        for found in script.matches(r"""(?<![=!]= )["']allow["']|(?<=\w )allow$"""):
            yield script, *found.span()
