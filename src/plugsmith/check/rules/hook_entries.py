"""Rules on the shape of hook entries: their events, their keys and the values of those.

A table maps events to matcher groups, and a group lists hooks. A handler is one such hook.
"""

import re
from collections.abc import Iterator

from plugsmith.check.edits import rename_key
from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Violation, note_if, quote, rule
from plugsmith.check.rules.matchers import ONE_PERMISSION_RULE
from plugsmith.check.rules.scope import handlers_of_type
from plugsmith.check.subject import Subject
from plugsmith.host.events import EVENTS, GUARD_EVENTS, STRICT_EVENTS
from plugsmith.host.hooks import HookTable
from plugsmith.host.shapes import GROUP_KEYS, HOOK_KEYS, HOOK_TYPE, HOOKS_FILE_KEYS
from plugsmith.host.source import Source, Value
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE
from plugsmith.words import near_word, normalize_word, same_word

TOPIC = "Hook entries"

_USE_THE_SHAPE = 'An event holds a list of `{"matcher": ..., "hooks": [{"type": "command", "command": ...}]}`.'
_HANDLER_KEYS = [key for keys in HOOK_KEYS.values() for key in keys]
_COMMENT_KEYS = ("id", "name", "description", "comment", "note", "label", "title")
_ON_FAILURE_GUESSES = ("onfail", "onerror", "failclosed", "failmode", "failuremode", "blockonfailure")


@rule(
    "hook-invalid",
    "error",
    title="A PreToolUse, PermissionRequest or PreSkillShellCommand entry is malformed.",
    effect="One such entry turns off every hook of the plugin, or of the settings file.",
    fix=_USE_THE_SHAPE,
    unloads=True,
)
def hook_invalid(subject: Subject) -> Iterator[Violation]:
    for table in subject.tables:
        for event, groups in table.events.entries.items():
            if _is_strict(table, event):
                yield from _malformed_entries(event, groups)


@rule(
    "hook-skipped",
    "error",
    title="An entry under any other event, or in frontmatter, is malformed.",
    effect=f"Claude Code skips this entry. Version {OLDEST} also drops every hook beside it.",
    fix=_USE_THE_SHAPE,
)
def hook_skipped(subject: Subject) -> Iterator[Violation]:
    for table in subject.tables:
        events = table.events
        if table.level == "skill" and events.value and not events.entries:
            yield Violation(events.span, "`hooks` is not a mapping whose keys are events.")
        if table.level == "skill" and events["hooks"]:
            yield Violation(events["hooks"].span, "`hooks` is nested in `hooks`.")
        for event, groups in events.entries.items():
            if event in EVENTS and not _is_strict(table, event):
                yield from _malformed_entries(event, groups)


def _is_strict(table: HookTable, event: str) -> bool:
    """Whether one malformed entry here makes Claude Code drop all of the plugin's hooks."""
    return table.level == "plugin" and event in STRICT_EVENTS


def _malformed_entries(event: str, groups: Value) -> Iterator[Violation]:
    if groups.value is not None and not isinstance(groups.value, list):
        yield Violation(groups.span, f"`{event}` is not a list.")
    for group in groups.items:
        yield from find_shape_violations(group, GROUP_KEYS, "This matcher group")
        for entry in group["hooks"].items:
            shapes = HOOK_TYPE | HOOK_KEYS.get(entry["type"].text, {})
            yield from find_shape_violations(entry, shapes, "This hook")


def _unknown_events(subject: Subject) -> Iterator[tuple[str, Value]]:
    for table in subject.tables:
        for event, groups in table.events.entries.items():
            if event not in EVENTS and event != "hooks":  # hooks-wrapper reports a nested `hooks`
                yield event, groups


@rule(
    "event-misspelt",
    "error",
    title="An event's name has the wrong letter case or separators.",
    effect="Event names must match exactly, so these hooks never fire.",
    fix="Use the exact name, such as `PreToolUse`.",
    repairs=True,
)
def event_misspelt(subject: Subject) -> Iterator[Violation]:
    # A repair must not give a file the same key twice.
    taken = set()
    for table in subject.tables:
        taken |= {(table.events.source.path, event) for event in table.events.entries}
    for event, groups in _unknown_events(subject):
        proper = same_word(event, EVENTS)
        if not proper:
            continue
        renamed = (groups.source.path, proper)
        repair = None if renamed in taken else rename_key(groups, proper)
        taken.add(renamed)
        what = f"{quote(event)} is not `{proper}`."
        yield Violation(groups.span, what, f"Write {proper}.", repair)


@rule(
    "event-unknown",
    "warning",
    title="Hooks are registered for an event that does not exist.",
    effect=f"They never fire, and Claude Code {OLDEST} also drops every hook beside them.",
    fix="Use a real event, such as PostToolUse with a matcher.",
    unloads=True,
)
def event_unknown(subject: Subject) -> Iterator[Violation]:
    for event, groups in _unknown_events(subject):
        if not same_word(event, EVENTS):
            what = f"There is no event {quote(event)}."
            yield Violation(groups.span, what, did_you_mean(event, EVENTS))


@rule(
    "event-too-new",
    "warning",
    title="A recently added event shares a file with older events.",
    effect=f"Claude Code {OLDEST} does not know the event, and drops every hook in the file.",
    fix="Move the event to its own hooks file, and list that under `hooks` in plugin.json.",
    hosts=(OLDEST,),
    unloads=True,
)
def event_too_new(subject: Subject) -> Iterator[Violation]:
    for table in subject.tables:
        known = [event for event in table.events.entries if event in EVENTS]
        recent = [event for event in known if EVENTS[event] != OLDEST]
        if recent != known:
            for event in recent:
                what = f"`{event}` is newer than the events beside it."
                yield Violation(table.events[event].span, what)


def _means_on_failure(key: str) -> bool:
    return normalize_word(key) in _ON_FAILURE_GUESSES or near_word(key, ["onFailure"]) is not None


@rule(
    "on-failure-misspelt",
    "error",
    title="`onFailure` is misspelt, or is in the matcher group instead of the hook.",
    effect="Claude Code ignores it, so a broken hook lets the call through.",
    fix='Write `"onFailure": "block"` in the hook itself, next to `command`.',
    hosts=(MIDDLE, REFERENCE),
    repairs=True,
)
def on_failure_misspelt(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.entry["onFailure"]:
            continue
        misspelt = list(filter(_means_on_failure, handler.entry.entries))
        for key in misspelt:
            value = handler.entry[key]
            is_clear = len(misspelt) == 1 and normalize_word(key) == "onfailure" and value.text == "block"
            is_guard = handler.event in GUARD_EVENTS and handler.can_refuse
            repair = None
            # After the repair, a hook that warns with exit 1 would begin to block.
            if is_clear and is_guard and not handler.deliberate_failures:
                repair = rename_key(value, "onFailure")
            yield Violation(value.span, f"{quote(key)} is not `onFailure`.", repair=repair)
        for key in filter(_means_on_failure, handler.group.entries):
            yield Violation(handler.group[key].span, f"{quote(key)} stands in the matcher group.")


@rule(
    "key-misplaced",
    "warning",
    title="A valid key is at the wrong level of a hooks file.",
    effect="Claude Code ignores it there.",
    fix="Put events inside `hooks`, `matcher` in the group, and `if` or `timeout` in each hook.",
)
def key_misplaced(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        matcher = handler.entry["matcher"]
        if matcher:
            fix = 'Move it up, beside "hooks".'
            yield Violation(matcher.span, "`matcher` stands in a hook.", fix)
        yield from _hook_keys_in_group(handler.group)
    for file in subject.plugin.hook_files:
        # hooks-wrapper reports a file without `hooks`, and a strict event beside it.
        if not file.top["hooks"] and not subject.plugin.is_project:
            continue
        for key, value in file.top.entries.items():
            if key in EVENTS and key not in STRICT_EVENTS:
                what = f"`{key}` stands beside `hooks`."
                yield Violation(value.span, what, 'Move it into "hooks".')


def _hook_keys_in_group(group: Value) -> Iterator[Violation]:
    for key, value in group.entries.items():
        if key not in _HANDLER_KEYS or key == "onFailure":  # on-failure-misspelt reports that one
            continue
        fix = 'Move it into the hook, beside "type".'
        if key == "if" and not re.fullmatch(ONE_PERMISSION_RULE, value.text.strip()):
            fix = "Remove it, and make this test in the script. `if` takes only a permission rule."
        yield Violation(value.span, f"`{key}` stands in the matcher group.", fix)


@rule(
    "key-unknown",
    "warning",
    title="A hooks file, a matcher group or a hook has an unknown key.",
    effect=f"Claude Code ignores it, and {REFERENCE} logs an error when it loads the plugin.",
    fix="Remove the key. A comment can go in `description` at the top of the file.",
)
def key_unknown(subject: Subject) -> Iterator[Violation]:
    files_with_comments: set[Source] = set()
    for owner, noun, known in _objects_with_known_keys(subject):
        for key, value in owner.entries.items():
            if key in known or _means_on_failure(key):
                continue
            # Keys that serve as comments do no harm, so one warning in a file is enough.
            is_comment = key in _COMMENT_KEYS or not key[:1].isalpha()
            severity = note_if(is_comment and owner.source in files_with_comments)
            what = f"{noun} has no key {quote(key)}."
            yield Violation(value.span, what, did_you_mean(key, known), severity=severity)
            if is_comment:
                files_with_comments.add(owner.source)


def _objects_with_known_keys(subject: Subject) -> Iterator[tuple[Value, str, list[str]]]:
    """Each object, what to call it, and its keys. Those that key-misplaced reports count as known."""
    if not subject.plugin.is_project:  # settings have many other keys
        for file in subject.plugin.hook_files:
            yield file.top, "A hooks file", [*HOOKS_FILE_KEYS, *EVENTS]
    for group in dict.fromkeys(handler.group for handler in subject.handlers):
        yield group, "A matcher group", [*GROUP_KEYS, *_HANDLER_KEYS]
    for handler in handlers_of_type(subject, *HOOK_KEYS):
        yield handler.entry, f"A {handler.kind} hook", [*HOOK_KEYS[handler.kind], "matcher"]


@rule(
    "timeout-in-milliseconds",
    "warning",
    title="A timeout looks like milliseconds.",
    effect="Timeouts are in seconds, so a hook that hangs stalls the session that long.",
    fix="Write the timeout in seconds.",
)
def timeout_in_milliseconds(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        timeout = handler.entry["timeout"]
        seconds = timeout.value
        # This leaves out 1200, 1800 and 3600, which people write for whole minutes.
        if isinstance(seconds, int) and 1000 <= seconds < 10**12 and seconds % 500 == 0:
            what = f"A timeout of {seconds} is {seconds // 60} minutes."
            fix = f"Write {seconds / 1000:g} if that many seconds were meant."
            yield Violation(timeout.span, what, fix)
