"""The rules of plugin-check on hook entries."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import rename_key
from plugsmith.check.keys import did_you_mean, find_shape_violations, near_word, normalize_word, same_word
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.rules.matchers import CONDITION
from plugsmith.check.subject import Subject
from plugsmith.host.events import EVENTS, GUARD_EVENTS, STRICT_EVENTS
from plugsmith.host.shapes import GROUP_KEYS, HOOK_KEYS, HOOK_TYPE, HOOKS_FILE_KEYS
from plugsmith.host.source import Source, Value
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOPIC = "Hook entries"

_SHAPE = 'An event holds a list of {"matcher": ..., "hooks": [{"type": "command", "command": ...}]}.'
_HANDLER_KEYS = [key for keys in HOOK_KEYS.values() for key in keys]
_COMMENT_KEYS = ("id", "name", "description", "comment", "note", "label", "title")
_OTHER_WORDS_FOR_ON_FAILURE = ("onfail", "onerror", "failclosed", "failmode", "failuremode", "blockonfailure")


def _invalid(subject: Subject, *, fatal: bool) -> Iterator[Violation]:
    for table in subject.tables:
        if table.level == "skill" and not fatal and table.events.value and not table.events.entries:
            yield Violation(table.events.span, "`hooks` is not a mapping whose keys are events.")
        if table.level == "skill" and not fatal and table.events["hooks"]:
            yield Violation(table.events["hooks"].span, "`hooks` is nested in `hooks`.")
        for event, groups in table.events.entries.items():
            if event not in EVENTS or fatal != (event in STRICT_EVENTS and table.level == "plugin"):
                continue
            if groups.value is not None and not isinstance(groups.value, list):
                yield Violation(groups.span, f"`{event}` is not a list.")
            for group in groups.items:
                yield from find_shape_violations(group, GROUP_KEYS, "This matcher group")
                for entry in group["hooks"].items:
                    yield from find_shape_violations(
                        entry, HOOK_TYPE | HOOK_KEYS.get(entry["type"].text, {}), "This hook"
                    )


@rule(
    "hook-invalid",
    "error",
    title="A PreToolUse, PermissionRequest or PreSkillShellCommand entry is malformed.",
    effect="One invalid entry at such an event turns off all hooks of the plugin, or of the settings file.",
    fix=_SHAPE,
    unloads=True,
)
def hook_invalid(subject: Subject) -> Iterator[Violation]:
    return _invalid(subject, fatal=True)


@rule(
    "hook-skipped",
    "error",
    title="An entry under another event, or in frontmatter, is malformed.",
    effect=f"The host skips this entry, and {OLDEST} drops every hook beside it too.",
    fix=_SHAPE,
)
def hook_skipped(subject: Subject) -> Iterator[Violation]:
    return _invalid(subject, fatal=False)


def _unknown_events(subject: Subject) -> Iterator[tuple[str, Value]]:
    events = (entry for table in subject.tables for entry in table.events.entries.items())
    return ((event, part) for event, part in events if event not in EVENTS and event != "hooks")


@rule(
    "event-misspelt",
    "error",
    title="An event's name has the wrong letter case or separators.",
    effect="Event names are compared exactly, so these hooks never fire.",
    fix="Spell the event as the host does.",
    repairs=True,
)
def event_misspelt(subject: Subject) -> Iterator[Violation]:
    taken = {(table.events.source.path, event) for table in subject.tables for event in table.events.entries}
    for event, part in _unknown_events(subject):
        if proper := same_word(event, EVENTS):
            repair = None if (part.source.path, proper) in taken else rename_key(part, proper)
            taken.add((part.source.path, proper))
            yield Violation(part.span, f"{quote(event)} is not `{proper}`.", f"Write {proper}.", repair)


@rule(
    "event-unknown",
    "warning",
    title="Hooks are registered for an event that does not exist.",
    effect=f"These hooks never fire, and {OLDEST} drops every hook beside them.",
    fix="Use a real event, such as PostToolUse with a matcher.",
    unloads=True,
)
def event_unknown(subject: Subject) -> Iterator[Violation]:
    for event, part in _unknown_events(subject):
        if not same_word(event, EVENTS):
            yield Violation(part.span, f"There is no event {quote(event)}.", did_you_mean(event, EVENTS))


@rule(
    "event-too-new",
    "warning",
    title="A recent event shares a file with older ones.",
    effect=f"{OLDEST} drops every hook in a file that has an event unknown to it.",
    fix='Move the event to a hooks file of its own, and name that under "hooks" in the manifest.',
    hosts=(OLDEST,),
    unloads=True,
)
def event_too_new(subject: Subject) -> Iterator[Violation]:
    for table in subject.tables:
        known = {event: part for event, part in table.events.entries.items() if event in EVENTS}
        for event, part in known.items() if OLDEST in map(EVENTS.get, known) else ():
            if EVENTS[event] != OLDEST:
                yield Violation(part.span, f"`{event}` is newer than the events beside it.")


def _means_on_failure(key: str) -> bool:
    return normalize_word(key) in _OTHER_WORDS_FOR_ON_FAILURE or near_word(key, ["onFailure"]) is not None


@rule(
    "on-failure-misspelt",
    "error",
    title="`onFailure` is misspelt, or stands in the matcher group.",
    effect="The host ignores it, so a hook that breaks lets the call through.",
    fix='Write "onFailure": "block" in the hook itself, beside "command".',
    hosts=(MIDDLE, REFERENCE),
    repairs=True,
)
def on_failure_misspelt(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if not each.entry["onFailure"]):
        near = [(key, part) for key, part in handler.entry.entries.items() if _means_on_failure(key)]
        # A hook that warns with exit 1 would begin to block.
        safe = handler.event in GUARD_EVENTS and handler.can_refuse and not handler.deliberate_failures
        for key, part in near:
            certain = safe and len(near) == 1 and normalize_word(key) == "onfailure" and part.text == "block"
            repair = rename_key(part, "onFailure") if certain else None
            yield Violation(part.span, f"{quote(key)} is not `onFailure`.", repair=repair)
        for key, part in handler.group.entries.items():
            if _means_on_failure(key):
                yield Violation(part.span, f"{quote(key)} stands in the matcher group.")


@rule(
    "key-misplaced",
    "warning",
    title="A known key stands at the wrong level.",
    effect="The host ignores it there.",
    fix='"matcher" belongs to the group; "if", "timeout" and the like to each hook in it; events go inside "hooks".',
)
def key_misplaced(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if matcher := handler.entry["matcher"]:
            yield Violation(matcher.span, "`matcher` stands in a hook.", 'Move it up, beside "hooks".')
        for key, part in handler.group.entries.items():
            if key in _HANDLER_KEYS and key != "onFailure":
                fix = 'Move it into the hook, beside "type".'
                if key == "if" and not re.fullmatch(CONDITION, part.text.strip()):
                    fix = "Remove it, and make this test in the script. In a hook, only a permission rule can be true."
                yield Violation(part.span, f"`{key}` stands in the matcher group.", fix)
    for top in (file.top for file in subject.plugin.hook_files if file.top["hooks"] or subject.plugin.is_project):
        for key, part in top.entries.items():
            if key in EVENTS and key not in STRICT_EVENTS:
                yield Violation(part.span, f"`{key}` stands beside `hooks`.", 'Move it into "hooks".')


@rule(
    "key-unknown",
    "warning",
    title="A hooks file, a matcher group or a hook has an unknown key.",
    effect=f"The host ignores it, and {REFERENCE} logs an error about it when it loads a plugin.",
    fix='Write only the keys that the host knows. A note can go in "description" at the top of the file.',
)
def key_unknown(subject: Subject) -> Iterator[Violation]:
    files = [] if subject.plugin.is_project else subject.plugin.hook_files  # settings have many other keys
    known = [(file.top, "A hooks file", [*HOOKS_FILE_KEYS, *EVENTS]) for file in files]
    groups = dict.fromkeys(handler.group for handler in subject.handlers)
    known += [(group, "A matcher group", [*GROUP_KEYS, *_HANDLER_KEYS]) for group in groups]
    for handler in (each for each in subject.handlers if each.kind in HOOK_KEYS):
        known.append((handler.entry, f"A {handler.kind} hook", [*HOOK_KEYS[handler.kind], "matcher"]))
    commented: set[Source] = set()
    for part, noun, keys in known:
        for key in (key for key in part.entries if key not in keys and not _means_on_failure(key)):
            # Comments do no harm, so one warning in a file is enough.
            is_comment = key in _COMMENT_KEYS or not key[:1].isalpha()
            severity: Severity = "note" if is_comment and part.source in commented else "warning"
            yield Violation(part[key].span, f"{noun} has no key {quote(key)}.", did_you_mean(key, keys), None, severity)
            if is_comment:
                commented.add(part.source)


@rule(
    "timeout-in-milliseconds",
    "warning",
    title="A timeout looks like milliseconds.",
    effect="The host counts seconds, so a hook that hangs holds the session that long.",
    fix="Write the timeout in seconds.",
)
def timeout_in_milliseconds(subject: Subject) -> Iterator[Violation]:
    for timeout in (handler.entry["timeout"] for handler in subject.handlers):
        # 1200, 1800 and 3600 are what people write for whole minutes.
        if isinstance(seconds := timeout.value, int) and 1000 <= seconds < 10**12 and seconds % 500 == 0:
            what = f"A timeout of {seconds} is {seconds // 60} minutes."
            yield Violation(timeout.span, what, f"Write {seconds / 1000:g} if that many seconds were meant.")
