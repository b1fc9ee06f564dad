"""Rules on the JSON that a hook prints, which is called its answer here.

`ENVELOPE` is the key `hookSpecificOutput`. The rules see each key that a script writes into an
object, and the outline tells whether that object is printed.
"""

import re
from collections.abc import Iterator

from plugsmith.check.flow import exit_status_after, is_default_path, is_printed_to_host, is_unconditional
from plugsmith.check.handler import Handler
from plugsmith.check.outline import ENVELOPE, Key
from plugsmith.check.rule import Violation, error_if, quote, rule
from plugsmith.check.rules.scope import guards_at, handlers_at, own_programs
from plugsmith.check.script import MAX_MATCHES, ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import EVENTS

TOPIC = "JSON output that is ignored"

_ENVELOPE_KEYS = ("permissionDecision", "additionalContext", "updatedInput", "updatedToolOutput")
_KEYS_WITH_OBJECTS = {"decision", "updatedInput", "updatedToolOutput"}
# What people write when they guess the name of `additionalContext`.
_GUESSED_KEYS = ("message", "context", "text", "content", "output", "feedback", "systemMessage")
_VALID_VALUES = {
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "decision": ("approve", "block"),
}
_APPROVING_WORDS = ("allow", "approve")
_OBJECTING_WORDS = ("ask", "block", "blocked", "denied", "deny", "reject", "refuse", "warn")
_APPROVING_VALUES = {"permissionDecision": "allow", "behavior": "allow", "decision": "approve"}

_READS_ARGUMENTS = r"""sys\.argv|argparse|process\.argv(?!\[1\])|^case "?\$\{?1\b"""
_WRAPS_A_VARIABLE = rf"{ENVELOPE}\W+[a-z]+\W*[}};]"  # {"hookSpecificOutput": result}
_PASSES_ALLOW = (
    r"""(?:\w\(|: |else )["']allow["']"""  # respond("allow")
    r"""|^[ \t]{0,40}\w{1,40} "?allow"?$"""  # respond allow
)
_USE_BEHAVIOR = 'At PermissionRequest, write "decision": {"behavior": "deny"} inside "hookSpecificOutput".'
_MOVE_DECISION = 'Move it to the top level, or at PreToolUse write "permissionDecision": "deny".'


def _wrong_key(
    handler: Handler,
    script: ScriptCode,
    key: Key,
    what: str,
    fix: str = "",
    *,
    may_be_harmless: bool = False,
) -> Violation:
    """A finding at a key. It is an error only if the hook is sure to print the key as written."""
    is_printed = script in handler.programs and is_printed_to_host(script, key)
    # A script that takes arguments may have modes, and answers that this hook never gives.
    is_certain = is_printed and not script.has(_READS_ARGUMENTS) and not may_be_harmless
    return Violation(script.span_of(key), what, fix, severity=error_if(is_certain))


def _is_top_level_answer(script: ScriptCode, key: Key) -> bool:
    return not key.owner.parent and is_printed_to_host(script, key)


@rule(
    "decision-outside-envelope",
    "error",
    title="A decision or `additionalContext` is at the wrong level of the JSON.",
    effect="Claude Code ignores it without an error, so the call goes through even with `onFailure`.",
    fix='Print `{"hookSpecificOutput": {"hookEventName": EVENT, ...}}`, or block with exit 2.',
)
def decision_outside_envelope(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for name in _ENVELOPE_KEYS:
            yield from _keys_outside_envelope(handler, name)
        for script, key in handler.keys(ENVELOPE):
            if key.owner.parent and key.has_object_value and is_printed_to_host(script, key):
                what = f"`{ENVELOPE}` is not at the top level of the JSON."
                yield _wrong_key(handler, script, key, what)
        yield from _keys_wrongly_in_envelope(handler)


def _keys_outside_envelope(handler: Handler, name: str) -> Iterator[Violation]:
    uses = [use for use in handler.keys(name) if not handler.is_for_another_event(*use)]
    # A script that also serves other agents may print both forms. An empty value is a computed one.
    values_in_envelope = {key.word for _, key in uses if key.owner.name == ENVELOPE}
    for script, key in uses:
        if key.word in values_in_envelope or "" in values_in_envelope:
            continue
        if _is_nested_too_deep(key):
            yield _wrong_key(handler, script, key, f"`{name}` lies too deep in `{ENVELOPE}`.")
        elif _lacks_envelope(handler, script, key):
            yield _wrong_key(handler, script, key, f"`{name}` is not inside `{ENVELOPE}`.")


def _is_nested_too_deep(key: Key) -> bool:
    names = [parent.name for parent in key.owner.self_and_parents]
    return ENVELOPE in names[1:] and _KEYS_WITH_OBJECTS.isdisjoint(names)


def _lacks_envelope(handler: Handler, script: ScriptCode, key: Key) -> bool:
    if handler.has(ENVELOPE):
        may_be_wrapped_later = not key.owner.printed_by and script.has(_WRAPS_A_VARIABLE)
        return _is_top_level_answer(script, key) and not may_be_wrapped_later
    is_decision = key.name == "permissionDecision" and not key.owner.is_partial
    return is_decision or is_printed_to_host(script, key)


def _keys_wrongly_in_envelope(handler: Handler) -> Iterator[Violation]:
    for script, key in handler.keys("behavior"):
        if key.owner.name == ENVELOPE:
            what = "`behavior` is not inside `decision`."
            yield Violation(script.span_of(key), what, _USE_BEHAVIOR, severity="warning")
    fix = _USE_BEHAVIOR if handler.event == "PermissionRequest" else _MOVE_DECISION
    for script, key in handler.keys("decision"):
        if key.owner.name == ENVELOPE and key.word and "permissionDecision" not in key.owner.keys:
            what = f"`decision` is inside `{ENVELOPE}`."
            exits_2 = bool(script.exits_with(2))
            yield _wrong_key(handler, script, key, what, fix, may_be_harmless=exits_2)


@rule(
    "decision-without-event",
    "error",
    title="`hookSpecificOutput` has no `hookEventName`.",
    effect="Claude Code drops the output as a hook error. With `onFailure`, that blocks the call.",
    fix='Add `"hookEventName": EVENT` inside `hookSpecificOutput`.',
)
def decision_without_event(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for name in _ENVELOPE_KEYS:
            for script, key in handler.keys(name):
                if _lacks_event_name(handler, script, key):
                    what = f"`{name}` comes without `hookEventName`."
                    yield _wrong_key(handler, script, key, what)


def _lacks_event_name(handler: Handler, script: ScriptCode, key: Key) -> bool:
    envelope = key.owner
    if envelope.name != ENVELOPE or envelope.is_partial or "hookEventName" in envelope.keys:
        return False
    printer = envelope.self_and_parents[-1].printed_by
    if printer and "hookEventName" not in script.code[printer.start : printer.end]:
        return True  # it is printed where it is built
    return not _may_add_event_name_later(handler)


def _may_add_event_name_later(handler: Handler) -> bool:
    """Whether the code has `hookEventName` anywhere but as a key of a complete object."""
    as_keys = [key for _, key in handler.keys("hookEventName") if not key.owner.is_partial]
    files = [script for script in handler.scripts if not script.embedded_in]
    return sum(script.code.count("hookEventName") for script in files) > len(as_keys)


@rule(
    "decision-wrong-event",
    "error",
    title="A hook prints JSON that is meant for another event.",
    effect="Claude Code does not act on it.",
    fix='Name the hook\'s own event. Outside PreToolUse, block with exit 2 or `{"decision": "block"}`.',
)
def decision_wrong_event(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in own_programs(subject, handler):
            yield from _wrong_event_names(handler, script)
            yield from _unsupported_keys(handler, script)
    for guard in guards_at(subject, "UserPromptExpansion"):
        exits_2 = any(script.exits_with(2) for script in guard.scripts)
        if exits_2 or any(guard.keys("decision")):
            continue
        for script, key in guard.keys("permissionDecision"):
            what = f"{guard.event} does not take `permissionDecision`."
            yield _wrong_key(guard, script, key, what)


def _wrong_event_names(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    for key in script.keys:
        if key.name != "hookEventName" or key.owner.is_partial or key.word in ("", handler.event):
            continue
        # A script that also names the right event chooses between them.
        if key.word not in EVENTS or not script.has(rf"\b{handler.event}\b"):
            what = f"A {handler.event} hook answers as {quote(key.word)}."
            yield _wrong_key(handler, script, key, what)


def _unsupported_keys(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    event = handler.event
    if event == "PreSkillShellCommand":
        return
    protocol = PROTOCOLS[event]
    for key in script.outline.keys[:MAX_MATCHES]:
        if key.name == "decision" and key.word == "block":
            if not protocol.blocks and _is_top_level_answer(script, key):
                what = f"{event} cannot be blocked this way."
                yield Violation(script.span_of(key), what, severity="warning")
        elif _is_message_or_decision(key) and _envelope_is_useless(script, key, event):
            yield _unsupported_key(handler, script, key)


def _is_message_or_decision(key: Key) -> bool:
    if key.owner.name != ENVELOPE:
        return False
    # A guessed key that holds an object is reported by decision-outside-envelope.
    return key.name in _ENVELOPE_KEYS or (key.name in _GUESSED_KEYS and not key.has_object_value)


def _envelope_is_useless(script: ScriptCode, key: Key, event: str) -> bool:
    """Whether the envelope around the key is meant for this event, and has nothing that it reads."""
    envelope = key.owner
    if envelope.is_partial or "decision" in envelope.keys or _event_beside(key) not in ("", event):
        return False
    added_later = [other.name for other in script.keys if other.owner.is_partial]
    return {*envelope.keys, *added_later}.isdisjoint(PROTOCOLS[event].fields)


def _event_beside(key: Key) -> str:
    """The `hookEventName` in the same object. It is empty if that is missing or computed."""
    event_name = key.owner.keys.get("hookEventName")
    return event_name.word if event_name else ""


def _unsupported_key(handler: Handler, script: ScriptCode, key: Key) -> Violation:
    event = handler.event
    supported = ", ".join(f"`{name}`" for name in PROTOCOLS[event].fields)
    what = f"{event} does not take {quote(key.name)}."
    fix = f"At {event}, `{ENVELOPE}` takes {supported or 'nothing'}."
    blocks_too = bool(script.exits_with(2)) or any(other.word == "block" for other in script.keys)
    may_be_harmless = blocks_too or not _event_beside(key)
    return _wrong_key(handler, script, key, what, fix, may_be_harmless=may_be_harmless)


@rule(
    "decision-unknown",
    "error",
    title="A decision has a value that does not exist.",
    effect="Claude Code treats that as a hook error, so without `onFailure` the call goes through.",
    fix="`permissionDecision` is `allow`, `deny` or `ask`. A top-level `decision` is `block`.",
)
def decision_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script, key in handler.keys("additionalContext"):
            if key.has_object_value and key.owner.name == ENVELOPE:
                what = "`additionalContext` cannot be an object."
                yield _wrong_key(handler, script, key, what, "Give it a string.")
        for script, key in handler.keys("permissionDecision"):
            if key.owner.name == ENVELOPE:
                yield from _invalid_value(handler, script, key)
        for script, key in handler.keys("decision"):
            if _is_top_level_answer(script, key):
                yield from _invalid_value(handler, script, key)


def _invalid_value(handler: Handler, script: ScriptCode, key: Key) -> Iterator[Violation]:
    word = key.word.lower()
    if key.word in _VALID_VALUES[key.name] or word not in (*_APPROVING_WORDS, *_OBJECTING_WORDS):
        return
    # If the hook means to pass, or also exits 2, the call still ends as its author meant.
    ends_as_meant = word in _APPROVING_WORDS or exit_status_after(script, key.owner.statement_start) == 2
    what = f"`{key.name}` cannot be {quote(key.word)}."
    yield _wrong_key(handler, script, key, what, may_be_harmless=ends_as_meant)


@rule(
    "decision-key-misspelt",
    "error",
    title="A key in a hook's output is written with underscores.",
    effect="Claude Code ignores keys that it does not know, so the output has no effect.",
    fix="Write output keys in camel case, such as `hookSpecificOutput`. Only input keys have underscores.",
)
def decision_key_misspelt(subject: Subject) -> Iterator[Violation]:
    for proper in (ENVELOPE, "systemMessage", *_ENVELOPE_KEYS):
        snake_case = re.sub("([A-Z])", r"_\1", proper).lower()
        for handler in subject.handlers:
            if handler.has(snake_case) and not handler.has(rf"{proper}\b"):
                yield from _misspelt_keys(handler, snake_case, proper)


def _misspelt_keys(handler: Handler, misspelt: str, proper: str) -> Iterator[Violation]:
    for script in handler.scripts:
        for key in script.outline.keys:
            if key.name == misspelt and is_printed_to_host(script, key):
                what = f"`{misspelt}` is not `{proper}`."
                yield _wrong_key(handler, script, key, what, f"Write {proper}.")


@rule(
    "blanket-allow",
    "warning",
    title="A hook answers `allow` to every call that it does not block.",
    effect="`allow` skips the permission prompt, so the hook approves whatever it does not recognise.",
    fix="Print nothing when the hook has no objection.",
)
def blanket_allow(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, "PreToolUse", "PermissionRequest"):
        if handler.entry["if"] and not handler.can_refuse:
            continue  # the `if` picks the calls to approve
        yield from _literal_allows(handler)
        yield from _computed_allows(handler)


def _literal_allows(handler: Handler) -> Iterator[Violation]:
    for name, approval in _APPROVING_VALUES.items():
        for script, key in handler.keys(name):
            approves = key.word == approval and "updatedInput" not in key.owner.keys
            if approves and _is_reached_by_default(handler, script, key.owner.statement_start):
                yield Violation(script.span_of(key), "The hook answers `allow` by default.")


def _computed_allows(handler: Handler) -> Iterator[Violation]:
    """Where the decision is a variable, the places that pass the word `allow` to it."""
    scripts = [script for script, key in handler.keys("permissionDecision") if not key.word]
    for script in dict.fromkeys(scripts):
        for found in script.matches(_PASSES_ALLOW):
            if _is_reached_by_default(handler, script, found.end() - 1):
                yield Violation(script.span(*found.span()), "The hook answers `allow` by default.")


def _is_reached_by_default(handler: Handler, script: ScriptCode, offset: int) -> bool:
    """Whether every call that the hook does not block ends up at this place."""
    if script.outline.why_unparsed:
        return False
    if script in handler.programs:
        return is_default_path(script, offset)
    # The place is in a library, so it depends on where the programs call its function.
    if not is_unconditional(script, offset):
        return False
    function = script.outline.function_at(offset)
    for program in handler.programs:
        if any(is_default_path(program, call.start) for call in program.outline.calls_of(function)):
            return True
    return False
