"""The guards that a spec describes in its own words: `command`, `paths`, `content`, `tool` and `skill`."""

from __future__ import annotations

from .verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .event import Event


def hits(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    for subject, check in _CHECKS:
        if subject in guard:
            return check(event, guard)
    if "python" not in guard:
        raise ValueError(f"the guard {guard['name']} has no subject")
    return iter(())


def _command(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    written = guard["command"].lower()
    for program, commands in event.programs.items():
        if program and (program in written or "⟦" in program):  # most guards end here, unread
            from .shell.match import CommandPattern

            pattern = CommandPattern(guard["command"], guard.get("flags", []))
            exceptions = [pattern.exception(entry) for entry in guard.get("except", ())]
            for command in commands:
                sure = pattern.fit(command)
                if sure is not None and not any(exception.fit(command) for exception in exceptions):
                    yield Hit(guard["name"], f"`{pattern}`", sure)


def _paths(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    for access in event.accesses:
        reads = access.mode == "read"
        if reads and guard.get("access") != "any":
            continue
        from .globs import covers

        places, patterns = event.places, guard["paths"]
        for path in event.spellings(access):
            sure = access.rooted
            if not sure:  # `$DIR/migrations/1.sql` may well be in the project
                path = places.project + path.partition("⟧")[2]
                if path == places.project:
                    continue
            if not covers(patterns, path, places):
                # A search of the whole project is everyday work, and a narrower one is aimed at the files.
                if not access.tree or (reads and not places.in_project(path)):
                    continue
                if not covers(patterns, path, places, or_below=True):
                    continue
                sure = sure and not reads
            if not covers(guard.get("except", []), path, places):
                yield Hit(guard["name"], f"{'Reading' if reads else 'Changing'} {places.shown(path)}", sure)


def _content(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    if not event.content:
        return
    from .patterns import search

    if not search(guard["content"], event.content):
        return
    if exceptions := guard.get("except"):
        from .globs import covers

        written = [path for access in event.accesses if access.mode == "write" for path in event.spellings(access)]
        if written and all(covers(exceptions, path, event.places) for path in written):
            return
    # Neither the match nor the pattern is quoted: either may be a secret.
    yield Hit(guard["name"], "Some of the text to be written")


def _tool(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    from .patterns import fullmatch

    if event.tool and fullmatch(guard["tool"], event.tool):
        if not any(fullmatch(entry, event.tool) for entry in guard.get("except", ())):
            yield Hit(guard["name"], f"The tool {event.tool}")


def _skill(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    if not event.skill or any(map(event.is_skill, guard.get("except", ()))):
        return
    if event.is_skill(guard["skill"]):
        yield Hit(guard["name"], f"The skill {event.skill}")
    elif event.tool and event.skills.may_be_foreign(event.skill, guard["skill"]):
        yield Hit(guard["name"], f"The skill {event.skill}", sure="*" not in guard["skill"].partition(":")[2])


_CHECKS = (("command", _command), ("paths", _paths), ("content", _content), ("tool", _tool), ("skill", _skill))
