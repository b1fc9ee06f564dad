"""The rules of plugin-check on decisions that the host does not take."""

from collections.abc import Iterator

from plugsmith.check.flow import exit_status_after, is_default_path, is_printed_to_host, is_unconditional
from plugsmith.check.handler import Handler
from plugsmith.check.outline import ENVELOPE, Key
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.script import MAX_MATCHES, ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import EVENTS

TOPIC = "Decisions that the host does not take"

_ENVELOPED = ("permissionDecision", "additionalContext", "updatedInput", "updatedToolOutput")
_MESSAGES = ("message", "context", "text", "content", "output", "feedback", "systemMessage")  # as people guess the key
_BEHAVIOR = 'At PermissionRequest, write "decision": {"behavior": "deny"} inside "hookSpecificOutput".'
_WORDS = {"permissionDecision": ("allow", "deny", "ask", "defer"), "decision": ("approve", "block")}
_VERDICTS = ("allow", "approve", "ask", "block", "blocked", "denied", "deny", "reject", "refuse", "warn")
# Such a script may have answers that this hook never gives.
_HAS_MODES = r"""sys\.argv|argparse|process\.argv(?!\[1\])|^case "?\$\{?1\b"""
_APPROVALS = {"permissionDecision": "allow", "behavior": "allow", "decision": "approve"}


def _level(handler: Handler, script: ScriptCode, key: Key) -> Severity:
    """A wrong answer is a certain failure where the hook is seen to print it as it is written."""
    is_certain = script in handler.programs and is_printed_to_host(script, key) and not script.has(_HAS_MODES)
    return "error" if is_certain else "warning"


def _is_answer(script: ScriptCode, key: Key) -> bool:
    """Whether the key is one of a printed object's own, rather than of data that the script keeps for itself."""
    return not key.owner.parent and is_printed_to_host(script, key)


def _is_nested_too_deep(key: Key) -> bool:
    names = [each.name for each in key.owner.self_and_parents]
    # These keys hold objects with keys of their own.
    return ENVELOPE in names[1:] and not {"decision", "updatedInput", "updatedToolOutput"} & {*names}


@rule(
    "decision-outside-envelope",
    "error",
    title="A decision or context is printed at the wrong level of the JSON.",
    effect="The host ignores it without an error, so even with `onFailure` the call goes through.",
    fix='Print {"hookSpecificOutput": {"hookEventName": EVENT, ...}}, or refuse with exit 2.',
)
def decision_outside_envelope(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for name in _ENVELOPED:
            keys = [each for each in handler.keys(name) if not handler.is_for_another_event(*each)]
            # A script that serves other agents too may print both forms.
            enveloped = {key.word for _, key in keys if key.owner.name == ENVELOPE}
            for script, key in (each for each in keys if not enveloped & {"", each[1].word}):
                level = _level(handler, script, key)
                if _is_nested_too_deep(key):
                    yield Violation(script.span_of(key), f"`{name}` lies too deep in `{ENVELOPE}`.", severity=level)
                elif _is_misplaced(handler, script, key):
                    yield Violation(script.span_of(key), f"`{name}` is not inside `{ENVELOPE}`.", severity=level)
        for script, key in handler.keys(ENVELOPE):
            if key.owner.parent and key.has_object_value and is_printed_to_host(script, key):
                what = f"`{ENVELOPE}` is not at the top of the answer."
                yield Violation(script.span_of(key), what, severity=_level(handler, script, key))
        for script, key in handler.keys("behavior"):
            if key.owner.name == ENVELOPE:
                yield Violation(
                    script.span_of(key), "`behavior` is not inside `decision`.", _BEHAVIOR, severity="warning"
                )
        for script, key in handler.keys("decision"):
            if key.owner.name == ENVELOPE and key.word and "permissionDecision" not in key.owner.keys:
                fix = 'Move it to the top level, or at PreToolUse write "permissionDecision": "deny".'
                fix = _BEHAVIOR if handler.event == "PermissionRequest" else fix
                what = f"`decision` is inside `{ENVELOPE}`."
                level = "warning" if script.exits_with(2) else _level(handler, script, key)
                yield Violation(script.span_of(key), what, fix, severity=level)


def _is_misplaced(handler: Handler, script: ScriptCode, key: Key) -> bool:
    if handler.has(ENVELOPE):
        may_be_wrapped = not key.owner.printed_by and script.has(rf"{ENVELOPE}\W+[a-z]+\W*[}};]")
        return _is_answer(script, key) and not may_be_wrapped
    is_decision = key.name == "permissionDecision" and not key.owner.is_partial
    return is_decision or is_printed_to_host(script, key)


@rule(
    "decision-without-event",
    "error",
    title="`hookSpecificOutput` lacks `hookEventName`.",
    effect="The host takes the output for a hook error and drops it; with `onFailure` it blocks the call instead.",
    fix='Add "hookEventName" with the event\'s name inside "hookSpecificOutput".',
)
def decision_without_event(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        named = [key for _, key in handler.keys("hookEventName") if not key.owner.is_partial]
        mentions = sum(script.code.count("hookEventName") for script in handler.scripts if not script.embedded_in)
        for script, key in (each for name in _ENVELOPED for each in handler.keys(name)):
            envelope = key.owner
            if envelope.name != ENVELOPE or envelope.is_partial or "hookEventName" in envelope.keys:
                continue
            printer = envelope.self_and_parents[-1].printed_by
            is_written_out = printer and "hookEventName" not in script.code[printer.start : printer.end]
            may_be_added = mentions > len(named) and not is_written_out
            if not may_be_added:
                what = f"`{key.name}` comes without `hookEventName`."
                yield Violation(script.span_of(key), what, severity=_level(handler, script, key))


@rule(
    "decision-wrong-event",
    "error",
    title="A hook answers in the form of another event.",
    effect="The host does not act on it.",
    fix='Name the hook\'s own event. Outside PreToolUse, refuse with exit 2 or {"decision": "block"}.',
)
def decision_wrong_event(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in (each for each in subject.own_scripts(handler) if each in handler.programs):
            # A script that names several events chooses between them.
            chooses = script.has(rf"\b{handler.event}\b")
            for key in (each for each in script.keys if not each.owner.is_partial):
                is_other = key.name == "hookEventName" and key.word not in ("", handler.event)
                if is_other and (key.word not in EVENTS or not chooses):
                    what = f"A {handler.event} hook answers as {quote(key.word)}."
                    yield Violation(script.span_of(key), what, severity=_level(handler, script, key))
            yield from _not_taken(handler, script)
    for guard in (each for each in subject.guards if each.event == "UserPromptExpansion"):
        if any(script.exits_with(2) for script in guard.scripts) or any(guard.keys("decision")):
            continue
        for script, key in guard.keys("permissionDecision"):
            what = f"{guard.event} does not take `permissionDecision`."
            yield Violation(script.span_of(key), what, severity=_level(guard, script, key))


def _not_taken(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    """The keys that the hook's event does not take, in answers that hold nothing else for it."""
    event, protocol = handler.event, PROTOCOLS[handler.event]
    for key in script.outline.keys[:MAX_MATCHES] if event != "PreSkillShellCommand" else ():
        beside = key.owner.keys
        if key.name == "decision" and key.word == "block" and not protocol.blocks and _is_answer(script, key):
            yield Violation(script.span_of(key), f"{event} cannot be blocked this way.", severity="warning")
        if key.owner.name != ENVELOPE or key.name not in (*_ENVELOPED, *_MESSAGES) or "decision" in beside:
            continue
        named = beside["hookEventName"].word if "hookEventName" in beside else ""
        added_later = {each.name for each in script.keys if each.owner.is_partial}
        if named not in ("", event) or {*beside, *added_later} & {*protocol.fields} or key.owner.is_partial:
            continue
        if key.has_object_value and key.name in _MESSAGES:
            continue  # deep nesting has its own rule
        has_another_way = script.exits_with(2) or any(each.word == "block" for each in script.keys)
        level = "warning" if has_another_way or not named else _level(handler, script, key)
        takes = ", ".join(f"`{name}`" for name in protocol.fields) or "nothing"
        fix = f"At {event}, `{ENVELOPE}` takes {takes}."
        yield Violation(script.span_of(key), f"{event} does not take {quote(key.name)}.", fix, severity=level)


@rule(
    "decision-unknown",
    "error",
    title="A decision has a value that does not exist.",
    effect="The host takes the output for a hook error, and without `onFailure` the call goes through.",
    fix='"permissionDecision" is allow, deny or ask; the top-level "decision" is block.',
)
def decision_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script, key in handler.keys("additionalContext"):
            if key.has_object_value and key.owner.name == ENVELOPE:
                what, level = "`additionalContext` cannot be an object.", _level(handler, script, key)
                yield Violation(script.span_of(key), what, "Give it a string.", severity=level)
        for name, words in _WORDS.items():
            for script, key in handler.keys(name):
                is_read = key.owner.name == ENVELOPE if name == "permissionDecision" else _is_answer(script, key)
                if is_read and key.word.lower() in _VERDICTS and key.word not in words:
                    # Where the hook means to pass, or exits 2 as well, the call ends as its author meant.
                    is_harmless = (
                        key.word.lower() in ("allow", "approve")
                        or exit_status_after(script, key.owner.statement_start) == 2
                    )
                    level = "warning" if is_harmless else _level(handler, script, key)
                    yield Violation(script.span_of(key), f"`{name}` cannot be {quote(key.word)}.", severity=level)


@rule(
    "decision-key-misspelt",
    "error",
    title="A key of the answer is written with underscores.",
    effect="The host ignores keys that it does not know, so the answer has no effect.",
    fix="The input's keys have underscores; those of the answer are in camel case.",
)
def decision_key_misspelt(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for proper in (ENVELOPE, "systemMessage", *_ENVELOPED):
            written = "".join(f"_{char.lower()}" if char.isupper() else char for char in proper)
            if not handler.has(written) or handler.has(proper + r"\b"):
                continue
            for script in handler.scripts:
                for key in script.outline.keys:
                    if key.name == written and is_printed_to_host(script, key):
                        what, level = f"`{written}` is not `{proper}`.", _level(handler, script, key)
                        yield Violation(script.span_of(key), what, f"Write {proper}.", severity=level)


@rule(
    "blanket-allow",
    "warning",
    title="A hook answers `allow` for whatever it does not refuse.",
    effect="`allow` skips the user's permission check, so the guard approves all that it does not know.",
    fix="Print nothing where the guard has no objection.",
)
def blanket_allow(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("PreToolUse", "PermissionRequest")):
        if handler.entry["if"] and not handler.can_refuse:
            continue  # the entry itself picks the calls to approve
        for script, at, start, end in _approvals(handler):
            if not script.outline.why_unparsed and _is_given_by_default(handler, script, at):
                yield Violation(script.span(start, end), "The hook answers `allow` by default.")


def _is_given_by_default(handler: Handler, script: ScriptCode, offset: int) -> bool:
    if script in handler.programs:
        return is_default_path(script, offset)
    function = script.outline.function_at(offset)  # of a library
    calls = ((each, call) for each in handler.programs for call in each.outline.calls_of(function))
    return is_unconditional(script, offset) and any(is_default_path(each, call.start) for each, call in calls)


def _approvals(handler: Handler) -> Iterator[tuple[ScriptCode, int, int, int]]:
    """The statement and the text of each answer that is written out, or of the word for one that is put together."""
    for name, word in _APPROVALS.items():
        for script, key in handler.keys(name):
            if key.word == word and "updatedInput" not in key.owner.keys:
                yield script, key.owner.statement_start, key.start, key.end
    for script in {script: None for script, key in handler.keys("permissionDecision") if not key.word}:
        for found in script.matches(r"""(?:\w\(|: |else )["']allow["']|^[ \t]{0,40}\w{1,40} "?allow"?$"""):
            yield script, found.end() - 1, *found.span()
