"""Updates our entries in a shared JSON file, and leaves the user's entries and layout alone.

An entry is either a key of an object, such as a server, or an item of a list, such as a hook's
matcher group. The lock's digests say which of those in the file we wrote.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from plugsmith import jsontext
from plugsmith.jsontext import Place
from plugsmith.sync.files import Entry, value_digest
from plugsmith.sync.lock import RecordedEntry

_OUR_COMMAND = re.compile(r"hooks[/\\]plugsmith[/\\]launch")


class NotAnObjectError(ValueError):
    """The file has something else where our entries need an object."""

    def __init__(self, place: Place, line: int) -> None:
        self.place = place
        self.line = line


@dataclass(frozen=True)
class MergeResult:
    text: str
    drops_edit: bool  # The user had changed one of our entries, and the new text lacks that change.


def record(entry: Entry) -> RecordedEntry:
    """Return what the lock keeps of an entry."""
    place = tuple(map(str, entry.place))
    return RecordedEntry(place=place, digest=value_digest(entry.value), listed=entry.listed)


def merge(text: str, wanted: Sequence[Entry], recorded: Sequence[RecordedEntry]) -> MergeResult:
    """Put the `wanted` entries into the text, in place of those that the lock has `recorded`."""
    merger = _Merger(text, recorded)
    for place, values in _object_updates(wanted, recorded).items():
        merger.update_object(place, values)
    for place in dict.fromkeys(_list_places(merger.text, [*wanted, *recorded])):
        merger.update_list(place, [entry.value for entry in wanted if entry.place == place])
    derived = {entry.place for entry in wanted if entry.is_derived}
    return MergeResult(merger.text, drops_edit=bool(merger.edited_places - derived))


def add_item(text: str, place: Place, value: Any) -> str:
    """Append to the list at `place`.

    Claude Code accepts a lone value in place of a list. Such a value becomes the first item.
    """
    node = jsontext.parse(text).find(place)
    if node is None:
        return jsontext.put(text, (*place, 0), value)
    if isinstance(node.value, list):
        return jsontext.put(text, (*place, len(node.value)), value)
    as_list = f"{text[: node.start]}[{text[node.start : node.end]}]{text[node.end :]}"
    return jsontext.put(as_list, (*place, 1), value)


class _Merger:
    """The text of a file while it is being edited."""

    def __init__(self, text: str, recorded: Sequence[RecordedEntry]) -> None:
        self.text = text
        self.edited_places: set[Place] = set()  # where we dropped a value that we had not written
        self._recorded: dict[Place, set[str]] = defaultdict(set)
        for entry in recorded:
            self._recorded[entry.place].add(entry.digest)

    def update_object(self, place: Place, values: dict[Any, Any]) -> None:
        """Set these keys of the object at `place`. The value None removes a key."""
        self._require_object(place)
        found = self._value_at(place, default={})
        changes = {}
        for key, value in values.items():
            if value_digest(found.get(key)) == value_digest(value):
                continue
            changes[key] = value
            if key in found:
                self._note_dropped((*place, key), found[key])
        self.text = jsontext.update(self.text, place, changes)

    def update_list(self, place: Place, values: list[Any]) -> None:
        """Make `values` our items of the list at `place`."""
        self._require_object(place[:-1])
        missing = {value_digest(value): value for value in values}
        stale = []
        for item_place, item in self._items_at(place):
            ours = _our_part(item, self._recorded[place] | missing.keys())
            if ours is None:
                continue
            if value_digest(ours) in missing:
                del missing[value_digest(ours)]
            else:
                stale.append((item_place, item, ours))
        # Going backwards keeps the indexes of the remaining items valid.
        for item_place, item, ours in reversed(stale):
            self._note_dropped(place, ours)
            if ours != item:
                self._remove_our_handlers(item_place, item)
            elif missing and item_place != place:
                _, replacement = missing.popitem()
                self.text = jsontext.put(self.text, item_place, replacement)
            else:
                self.text = jsontext.remove(self.text, item_place)
        for value in missing.values():
            self.text = add_item(self.text, place, value)
        if stale and self._value_at(place, default=None) == []:
            self.text = jsontext.remove(self.text, place)

    def _items_at(self, place: Place) -> list[tuple[Place, Any]]:
        value = self._value_at(place, default=[])
        if not isinstance(value, list):  # a lone value in place of a list
            return [(place, value)]
        return [((*place, index), item) for index, item in enumerate(value)]

    def _value_at(self, place: Place, default: Any) -> Any:
        node = jsontext.parse(self.text).find(place)
        return default if node is None else node.value

    def _remove_our_handlers(self, place: Place, group: dict[str, Any]) -> None:
        for index, handler in reversed(list(enumerate(group["hooks"]))):
            if _starts_our_runtime(handler):
                self.text = jsontext.remove(self.text, (*place, "hooks", index))

    def _note_dropped(self, place: Place, value: Any) -> None:
        if value_digest(value) not in self._recorded[place]:
            self.edited_places.add(place)

    def _require_object(self, place: Place) -> None:
        root = jsontext.parse(self.text)
        for end in range(len(place) + 1):
            node = root.find(place[:end])
            if node and not isinstance(node.value, dict):
                raise NotAnObjectError(place[:end], jsontext.line_of(self.text, node.start))


def _object_updates(wanted: Sequence[Entry], recorded: Sequence[RecordedEntry]) -> dict[Place, dict[Any, Any]]:
    """Map each object's place to its new values. A key that is no longer wanted gets None."""
    keys = [entry for entry in wanted if not entry.listed]
    updates: dict[Place, dict[Any, Any]] = {entry.place[:-1]: {} for entry in keys}
    for old in recorded:
        if not old.listed:
            updates.setdefault(old.place[:-1], {})[old.place[-1]] = None
    for entry in keys:
        updates[entry.place[:-1]][entry.place[-1]] = entry.value
    return updates


def _list_places(text: str, entries: Sequence[Entry | RecordedEntry]) -> Iterator[Place]:
    """Yield the place of each list that holds items of ours, or is to hold some."""
    for entry in entries:
        if entry.listed:
            yield entry.place
    # After a git merge, the file may have hooks of ours that the lock does not know.
    events = jsontext.parse(text).value.get("hooks")
    if isinstance(events, dict):
        for event, groups in events.items():
            if _OUR_COMMAND.search(json.dumps(groups)):
                yield ("hooks", event)


def _our_part(item: Any, our_digests: set[str]) -> Any:
    """Return the item if it is ours, and None if it is the user's.

    A matcher group can hold handlers of both. Then it is returned with only ours.
    """
    if value_digest(item) in our_digests:
        return item
    if not isinstance(item, dict) or not isinstance(item.get("hooks"), list):
        return None
    handlers = list(filter(_starts_our_runtime, item["hooks"]))
    if not handlers:
        return None
    return {**item, "hooks": handlers}


def _starts_our_runtime(handler: object) -> bool:
    return isinstance(handler, dict) and bool(_OUR_COMMAND.search(str(handler.get("command"))))
