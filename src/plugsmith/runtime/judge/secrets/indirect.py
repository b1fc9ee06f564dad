"""Stops the calls that would print a line of a secret file without naming it.

Those are searches of a folder, diffs of two folders, and listings whose files are then printed.
The model is told how to spell the same call so that it leaves the secret files out.
"""

from __future__ import annotations

from ...disk.paths import absolute, name_of
from ...shell.search import Search, search_of
from ...shell.values import is_known
from ..verdict import Hit
from .in_git import is_published
from .known import guarded_kind
from .printed_files import is_printed
from .programs import compares_files, lists_files
from .searches import matching_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ...shell.command import Command
    from ..event import Event
    from ..presets import PresetGuardRule
    from .printed_files import SecretFile

_MAX_COMMANDS = 20  # searches, and as many listings, since each walks through a tree


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    if event.call.search:
        files = _printed_by_search(Search("rg", event.call.search), None, event)
        yield from _hits(files, "Grep", event, guard)
    local = [command for command in event.commands if not command.remote and is_known(command.cwd)]
    for command, search in _searches_of_folders(local)[:_MAX_COMMANDS]:
        yield from _hits(_printed_by_search(search, command, event), search.program, event, guard)
    for command in filter(compares_files, local):
        from .diffs import printed_by_diff

        yield from _hits(printed_by_diff(command, event), "diff", event, guard)
    for lister in list(filter(_is_lister, local))[:_MAX_COMMANDS]:
        from .listings import printed_from_listing

        source = "find" if lister.program == "find" else "listing"
        yield from _hits(printed_from_listing(lister, event), source, event, guard)


def _searches_of_folders(commands: list[Command]) -> list[tuple[Command, Search]]:
    searches = []
    for command in commands:
        search = search_of(command)
        if search is None or not search.is_recursive or not search.prints_lines:
            continue
        reads_pipe = search.is_ripgrep and not search.operands and command.stdin is not None
        if not reads_pipe:
            searches.append((command, search))
    return searches


def _printed_by_search(search: Search, command: Command | None, event: Event) -> list[SecretFile]:
    cwd = command.cwd if command else absolute("/", event.cwd)
    files = matching_files(search, cwd, event)
    return [file for file in files if is_printed(file, search, command, event)]


def _is_lister(command: Command) -> bool:
    search = search_of(command)
    if search:
        return search.is_recursive and search.arguments.has("-l --files-with-matches --files")
    return lists_files(command)


def _hits(
    files: Iterable[SecretFile],
    source: str,
    event: Event,
    guard: PresetGuardRule,
) -> Iterator[Hit]:
    kinds = {}
    for file in files:
        kind = guarded_kind(file.path, event, guard)
        if kind and not is_published(file.path, kind, event):
            kinds[file.path] = kind
    names = list(dict.fromkeys(map(name_of, kinds)))
    for path, kind in kinds.items():
        advice = f"This call would print from it. {_advice(source, names)}"
        yield Hit(kind, event.places.shown(path), instead=advice)


def _advice(source: str, names: list[str]) -> str:
    """Say how to leave these files out. `source` is a program, the tool `Grep`, or `listing`."""
    from shlex import quote

    def for_each_name(option: str, prefix: str = "") -> str:
        return " ".join(option + quote(prefix + name) for name in names)

    if source == "Grep":
        globs = " ".join(f"!{name}" for name in names)
        return f"Add `{globs}` to the end of its glob."
    if source == "listing":
        return f"Pipe the listing through `grep -vF {for_each_name('-e ')}`."
    if source == "diff":
        return f"Use `diff -r {for_each_name('-x ')}`."
    if source == "find":
        return f"Add `{for_each_name('! -name ')}` after find's folders."
    if source == "git":
        return f"Add `{for_each_name('', ':!*')}` after `--`."
    if source == "rg":
        return f"Add `{for_each_name('-g ', '!')}` after its other options."
    if source == "ag":
        return f"Add `{for_each_name('--ignore ')}` after its other options."
    return f"Add `{for_each_name('--exclude=')}` after its other options."
