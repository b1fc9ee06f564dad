"""The guards that a spec describes in its own words: `command`, `paths`, `content`, `tool` and `skill`."""

from __future__ import annotations

from ..disk.globs import covers, needed_text
from ..disk.paths import absolute, start_of
from ..patterns import fullmatch, search
from .verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..disk.places import Places
    from ..shell.access import Access
    from .event import Event


def hits(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    for subject, check in _CHECKS:
        if subject in guard:
            return check(event, guard)
    if "python" not in guard:
        raise ValueError(f"the guard {guard['name']} has no subject")
    return iter(())


def _command(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    # Most guards are ruled out by their program or their last word, before their pattern is built.
    written: str = guard["command"]
    last = written.rpartition(" ")[2] if " " in written else ""
    needed = last if last.replace("-", "").isalnum() and last[0] != "-" and "\\" not in written else ""
    candidates = [
        command
        for program, commands in event.programs.items()
        if program and (program.rstrip("0123456789.") in written.lower() or "⟦" in program)
        for command in commands
        if not needed or needed in command.args or not command.is_known
    ]
    if not candidates:
        return
    from ..shell.match import CommandPattern

    pattern = CommandPattern(written, guard.get("flags", []))
    exceptions = [pattern.exception(entry) for entry in guard.get("except", ())]
    for command in candidates:
        sure = pattern.fit(command)
        if sure is not None and not any(exception.fit(command) for exception in exceptions):
            yield Hit(guard["name"], f"`{pattern}`", sure)


def _paths(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    needed = list(map(needed_text, guard["paths"])) if event.accesses else []
    for access in event.accesses:
        if access.mode == "read" and guard.get("access") != "any":
            continue
        for path in event.spellings(access):
            if access.rooted and not access.tree and not any(map(path.lower().__contains__, needed)):
                continue
            if not access.rooted:  # `$DIR/migrations/1.sql` may well be in the project
                if not (below := path.partition("⟧/")[2]):
                    continue
                path = absolute(event.places.project, f"./{below}")
            sure = _reaches(access, path, guard["paths"], event.places)
            if sure is not None and not covers(guard.get("except", []), path, event.places):
                what = f"{'Reading' if access.mode == 'read' else 'Changing'} {event.places.shown(path)}"
                yield Hit(guard["name"], what, sure and access.rooted)


def _reaches(access: Access, path: str, patterns: list[str], places: Places) -> bool | None:
    """True if the access touches a guarded file, False if it may, and None if it does not."""
    if covers(patterns, path, places):
        # To `kubectl get secrets`, the word is no folder.
        is_word = (
            access.guessed and not access.tree and access.word.replace("-", "").isalnum() and not start_of(path, 1)
        )
        return None if is_word else True
    reads = access.mode == "read"
    # A search of the whole project is everyday work, and a narrower one is aimed at the files.
    if access.tree and (not reads or places.in_project(path)) and covers(patterns, path, places, or_below=True):
        return not reads
    return None


def _content(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    if not event.content or not search(guard["content"], event.content):
        return
    if exceptions := guard.get("except"):
        written = [path for access in event.accesses if access.mode == "write" for path in event.spellings(access)]
        if written and all(covers(exceptions, path, event.places) for path in written):
            return
    # Neither the match nor the pattern is quoted: either may be a secret.
    yield Hit(guard["name"], "Some of the text to be written")


def _tool(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    tool = "Skill" if event.skill else event.tool  # a typed skill is a use of that tool too
    guarded = tool and fullmatch(guard["tool"], tool)
    if guarded and not any(fullmatch(entry, tool) for entry in guard.get("except", ())):
        yield Hit(guard["name"], f"The tool {tool}")


def _skill(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    if not event.skill or any(map(event.is_skill, guard.get("except", ()))):
        return
    if event.is_skill(guard["skill"]):
        yield Hit(guard["name"], f"The skill {event.skill}")
    elif event.tool and event.skills.may_be_foreign(event.skill, guard["skill"]):
        yield Hit(guard["name"], f"The skill {event.skill}", sure="*" not in guard["skill"].partition(":")[2])


_CHECKS = (("command", _command), ("paths", _paths), ("content", _content), ("tool", _tool), ("skill", _skill))
