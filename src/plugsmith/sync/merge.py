"""Bring our own entries in a shared JSON file up to date, and touch nothing else."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from plugsmith import jsontext
from plugsmith.jsontext import Place
from plugsmith.sync.files import Entry, digest
from plugsmith.sync.lock import Written

_OUR_COMMAND = re.compile(r"hooks[/\\]plugsmith[/\\]launch")


class Misshapen(ValueError):
    """The file has something else where our entries need an object."""

    def __init__(self, place: Place, line: int) -> None:
        self.place, self.line = place, line


def record(entry: Entry) -> Written:
    return Written(place=tuple(map(str, entry.place)), digest=_digest(entry.value), listed=entry.listed)


def merge(text: str, wanted: Sequence[Entry], written: Sequence[Written]) -> tuple[str, bool]:
    """The new text, and whether it drops something that the user changed in one of our entries."""
    known: dict[Place, set[str]] = defaultdict(set)
    for each in written:
        known[each.place].add(each.digest)
    both: list[Entry | Written] = [*wanted, *written]
    dropped: list[tuple[Place, Any]] = []
    for parent in dict.fromkeys(entry.place[:-1] for entry in both if not entry.listed):
        values: dict[str | int, Any]
        values = {each.place[-1]: None for each in written if not each.listed and each.place[:-1] == parent}
        values |= {each.place[-1]: each.value for each in wanted if not each.listed and each.place[:-1] == parent}
        _check_shape(text, parent)
        text, old = _merge_object(text, parent, values)
        dropped += [((*parent, key), value) for key, value in old.items()]
    for place in dict.fromkeys([*(entry.place for entry in both if entry.listed), *_events_we_serve(text)]):
        _check_shape(text, place[:-1])
        text, stale = _merge_list(text, place, [each.value for each in wanted if each.place == place], known[place])
        dropped += [(place, value) for value in stale]
    derived = {entry.place for entry in wanted if entry.is_derived}
    return text, any(_digest(value) not in known[place] for place, value in dropped if place not in derived)


def _events_we_serve(text: str) -> list[Place]:
    """Where the file has hooks that start our runtime. After a merge, the lock may not know of them all."""
    events = jsontext.parse(text).value.get("hooks")
    if not isinstance(events, dict):
        return []
    return [("hooks", event) for event, groups in events.items() if _OUR_COMMAND.search(json.dumps(groups))]


def add_item(text: str, place: Place, value: Any) -> str:
    """Append to the list at `place`. The host takes one value where it takes a list; that becomes the first item."""
    node = jsontext.parse(text).find(place)
    if node is not None and not isinstance(node.value, list):
        text = f"{text[: node.start]}[{text[node.start : node.end]}]{text[node.end :]}"
        node = jsontext.parse(text).find(place)
    return jsontext.put(text, (*place, len(node.children) if node else 0), value)


def _digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())


def _check_shape(text: str, place: Place) -> None:
    root = jsontext.parse(text)
    for end in range(len(place) + 1):
        if (node := root.find(place[:end])) and not isinstance(node.value, dict):
            raise Misshapen(place[:end], jsontext.line_of(text, node.start))


def _merge_object(text: str, place: Place, values: Mapping[Any, Any]) -> tuple[str, dict[Any, Any]]:
    """`values` has None for a key that is to go. Returns the new text, and the values that it no longer has."""
    node = jsontext.parse(text).find(place)
    found = node.value if node else {}
    changes = {key: value for key, value in values.items() if _digest(found.get(key)) != _digest(value)}
    return jsontext.update(text, place, changes), {key: found[key] for key in changes if key in found}


def _merge_list(text: str, place: Place, values: list[Any], known: set[str]) -> tuple[str, list[Any]]:
    node = jsontext.parse(text).find(place)
    items = [] if node is None else node.value if isinstance(node.value, list) else [node.value]
    missing = {_digest(value): value for value in values}
    stale: list[tuple[int, Any]] = []
    for index, item in enumerate(items):
        ours = _our_share(item, known | missing.keys())
        if ours is not None and missing.pop(_digest(ours), None) is None:
            stale.append((index, ours))
    for index, ours in reversed(stale):
        at = (*place, index) if node and isinstance(node.value, list) else place
        if ours != items[index]:  # the user's handlers stay in the group
            for number, handler in reversed(list(enumerate(items[index]["hooks"]))):
                text = jsontext.remove(text, (*at, "hooks", number)) if handler in ours["hooks"] else text
        elif missing and at != place:
            text = jsontext.put(text, at, missing.popitem()[1])
        else:
            text = jsontext.remove(text, at)
    for value in missing.values():
        text = add_item(text, place, value)
    if stale and (left := jsontext.parse(text).find(place)) and left.value == []:
        text = jsontext.remove(text, place)
    return text, [ours for _, ours in stale]


def _our_share(item: Any, known: set[str]) -> Any:
    """The item if we wrote it; of a matcher group, the group with only the handlers that start our runtime."""
    if _digest(item) in known:
        return item
    handlers = item.get("hooks") if isinstance(item, dict) else None
    if not isinstance(handlers, list):
        return None
    ours = [each for each in handlers if isinstance(each, dict) and _OUR_COMMAND.search(str(each.get("command")))]
    return {**item, "hooks": ours} if ours else None
