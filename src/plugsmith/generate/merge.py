"""Bring our own entries in a shared JSON file up to date, and touch nothing else."""

import json
import re
from collections.abc import Sequence
from typing import Any

from plugsmith import jsontext
from plugsmith.generate.files import Entry, digest
from plugsmith.generate.lock import Written
from plugsmith.jsontext import Place

_OUR_COMMAND = re.compile(r"hooks[/\\]plugsmith\b")


class Misshapen(ValueError):
    """The file has something else where our entries need an object."""

    def __init__(self, place: Place, line: int) -> None:
        self.place, self.line = place, line


def record(entry: Entry) -> Written:
    return Written(place=tuple(map(str, entry.place)), digest=_digest(entry.value), listed=entry.listed)


def merge(text: str, wanted: Sequence[Entry], written: Sequence[Written]) -> tuple[str, bool]:
    """The new text, and whether it drops something that the user changed in one of our entries."""
    edited = False
    both: list[Entry | Written] = [*wanted, *written]
    for place, listed in dict.fromkeys((entry.place, entry.listed) for entry in both):
        values = [entry.value for entry in wanted if entry.place == place]
        known = {entry.digest for entry in written if entry.place == place}
        _check_shape(text, place)
        text, dropped = (_merge_list if listed else _merge_value)(text, place, values, known)
        edited = edited or any(_digest(value) not in known for value in dropped)
    return text, edited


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
    for end in range(len(place)):
        if (node := root.find(place[:end])) and not isinstance(node.value, dict):
            raise Misshapen(place[:end], jsontext.line_of(text, node.start))


def _merge_value(text: str, place: Place, values: list[Any], _known: set[str]) -> tuple[str, list[Any]]:
    node = jsontext.parse(text).find(place)
    found = [node.value] if node else []
    if _digest(found) == _digest(values[:1]):
        return text, []
    return (jsontext.put(text, place, values[0]) if values else jsontext.remove(text, place)), found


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
