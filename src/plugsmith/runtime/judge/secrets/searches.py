"""Calls that would print a line of a secret file without naming it: searches of folders, and loops over listings."""

from __future__ import annotations

from ...disk.globs import matches
from ...disk.paths import absolute, exists, is_folder, name_of, parent_of
from ...shell.access import READ
from ...shell.flags import Arguments
from ...shell.search import Search, search_of
from ...shell.values import is_known
from ..verdict import Hit
from .known import guarded_kind
from .names import text_of
from .pipes import filtered, output_of, shown_lines
from .survey import secret_files_below, secret_files_in
from .values import secrets_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event
    from ..presets import PresetGuardRule

_MAX_SEARCHES = 20
_FINDERS = ("fd", "fdfind")
_GREP_TOOL = "the Grep tool"
_LISTING = "a listing"


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    if event.call.search:
        search = Search("rg", event.call.search)
        files = _searched_files(search, absolute("/", event.cwd), event)
        printed = [path for path, shown in files if prints_from(search, None, path, shown, event)]
        yield from _hits(printed, event, guard, _GREP_TOOL)
    local = [command for command in event.commands if not command.remote and is_known(command.cwd)]
    searches = [(command, each) for command in local if (each := search_of(command)) and each.is_recursive]
    for command, search in searches[:_MAX_SEARCHES]:
        if search.prints_lines and (search.operands or command.stdin is None or not search.is_ripgrep):
            files = _searched_files(search, command.cwd, event)
            printed = [path for path, shown in files if prints_from(search, command, path, shown, event)]
            yield from _hits(printed, event, guard, search.program)
    for command in local:
        if _compares_folders(command):
            yield from _hits(list(_printed_by_diff(command, event)), event, guard, "diff")
    listers = [command for command in local if _is_lister(command)]
    for lister in listers[:_MAX_SEARCHES]:
        way = "find" if lister.program == "find" else _LISTING
        yield from _hits(list(_printed_from_listing(lister, event)), event, guard, way)


def prints_from(search: Search | None, command: Command | None, path: str, shown: str, event: Event) -> bool:
    """Whether a search, or else a command that prints files whole, would show some of this file."""
    lines = [line for line in text_of(path).splitlines() if line.strip()]
    if search:
        lines = search.printed(lines) or []  # for a pattern that is not known, masking is left
        if search.only_matching:
            lines = [part for part in lines if not is_only_a_name(part)]
        lines = [f"{shown}:{line}" for line in lines]
    return bool(shown_lines(command, lines, event) if command and lines else lines)


def is_published(path: str, kind: str, event: Event) -> bool:
    """Whether it is a dotenv file of plain settings that git tracks, as Next.js projects have."""
    text = text_of(path) if kind == "dotenv" else ""
    if not text or any(secrets_in_settings(text, is_dotenv=True)):
        return False
    return bool(_ask_git(parent_of(path), event, "ls-files", "-z", "--", name_of(path)))


def is_only_a_name(text: str) -> bool:
    name = text.removeprefix("export ").removesuffix("=")
    return name.isupper() and name.isidentifier()


def _hits(paths: list[str], event: Event, guard: PresetGuardRule, way: str) -> Iterator[Hit]:
    kinds = {
        path: kind
        for path in paths
        if (kind := guarded_kind(path, event, guard)) and not is_published(path, kind, event)
    }
    names = list(dict.fromkeys(map(name_of, kinds)))
    for path, kind in kinds.items():
        yield Hit(kind, event.places.shown(path), instead=f"This call would print from it. {_advice(way, names)}")


def _advice(way: str, names: list[str]) -> str:
    """The spelling that leaves these files out. `way` is a program, `_GREP_TOOL` or `_LISTING`."""
    from shlex import quote

    def each(option: str, prefix: str = "") -> str:
        return " ".join(option + quote(prefix + name) for name in names)

    if way == _GREP_TOOL:
        globs = " ".join(f"!{name}" for name in names)
        return f"Add `{globs}` to the end of its glob."
    if way == _LISTING:
        return f"Pipe the listing through `grep -vF {each('-e ')}`."
    if way == "diff":
        return f"Use `diff -r {each('-x ')}`."
    if way == "find":
        return f"Add `{each('! -name ')}` after find's folders."
    if way == "git":
        return f"Add `{each('', ':!*')}` after `--`."
    options = {"rg": each("-g ", "!"), "ag": each("--ignore ")}.get(way, each("--exclude="))
    return f"Add `{options}` after its other options."


def _searched_files(search: Search, cwd: str, event: Event) -> Iterator[tuple[str, str]]:
    """Each secret file in which it would find something, with the name under which it would print it."""
    if search.program == "git":
        yield from _searched_by_git(search, cwd, event)
        return
    for operand in search.operands or ["."]:
        for folder in _folders(operand, cwd, event):
            for path in secret_files_below(folder, event):
                below = path.removeprefix(folder).lstrip("/")
                if not search.looks_at(below) or not _has_match(search, path):
                    continue
                if not search.skips_ignored or search.picks_by_glob(below) or not _is_ignored(path, event):
                    yield path, f"{operand.rstrip('/')}/{below}"


def _searched_by_git(search: Search, cwd: str, event: Event) -> Iterator[tuple[str, str]]:
    matching = [path for path in secret_files_below(cwd, event) if _has_match(search, path)]
    if matching:
        untracked = [] if search.only_tracked else ["--others"]
        if untracked and search.skips_ignored:
            untracked.append("--exclude-standard")
        listed = _ask_git(cwd, event, "ls-files", "-z", "--cached", *untracked, "--", *search.operands)
        yield from ((f"{cwd}/{name}", name) for name in listed if f"{cwd}/{name}" in matching)


def _has_match(search: Search, path: str) -> bool:
    lines = text_of(path).splitlines()
    return search.arguments.has("--files") or bool(search.selected(lines))


def _folders(operand: str, cwd: str, event: Event) -> list[str]:
    path = absolute(cwd, event.places.expand_home(operand))
    paths = event.disk.expand(path)[0] if "*" in operand else [path]
    return list(filter(is_folder, paths))


def _is_ignored(path: str, event: Event) -> bool:
    """By the rules alone, as ripgrep reads them, even if the file is tracked."""
    return bool(_ask_git(parent_of(path), event, "check-ignore", "--no-index", "--", name_of(path)))


def _ask_git(folder: str, event: Event, *args: str) -> list[str]:
    from ...disk.git_process import Inspection, InspectionError

    try:
        return list(filter(None, Inspection(event.places, event.plugin.environ).git(folder, *args).split("\0")))
    except InspectionError:
        return []


def _compares_folders(command: Command) -> bool:
    return command.program == "diff" or (command.program == "git" and "--no-index" in command.args)


def _printed_by_diff(command: Command, event: Event) -> Iterator[str]:
    """The secret files that differ between two folders. Finding a difference makes the call fail."""
    arguments = Arguments(command.args, "-x -X -U -C -I --exclude")
    folders = [absolute(command.cwd, each) for each in arguments.operands[-2:]]
    if arguments.has("-q --brief --stat --name-only --name-status --quiet") or sum(map(is_folder, folders)) < 2:
        return
    takes_new_files = command.program == "git" or arguments.has("-N --new-file")
    goes_deep = command.program == "git" or arguments.has("-r --recursive")
    for folder, other in folders, folders[::-1]:
        for path in secret_files_below(folder, event) if goes_deep else secret_files_in(folder, event.places.home):
            names, twin = path.removeprefix(folder).split("/"), other + path.removeprefix(folder)
            is_left_out = any(matches(glob, name) for glob in arguments.values("-x --exclude") for name in names)
            differs = text_of(path) != text_of(twin) and (takes_new_files or exists(twin))
            if differs and not is_left_out and prints_from(None, command, path, path, event):
                yield path


def _is_lister(command: Command) -> bool:
    if search := search_of(command):
        return search.is_recursive and search.arguments.has("-l --files-with-matches --files")
    return command.program in ("find", "ls", *_FINDERS) or (command.program == "git" and "ls-files" in command.args)


def _printed_from_listing(lister: Command, event: Event) -> Iterator[str]:
    """The secret files that it lists, and that another command then prints from."""
    output = output_of(lister, event)
    marks = _marks(lister, output)
    readers = [
        access.command
        for access in event.local_accesses
        if access.mode == READ and access.command is not lister and any(mark in access.word for mark in marks)
    ]
    printers = [each for each in dict.fromkeys(readers) if each and _prints_files(each)]
    for path, shown in _listed_files(lister, event) if printers else ():
        is_passed_on = filtered([shown], output, event)
        if is_passed_on and any(prints_from(search_of(each), each, path, shown, event) for each in printers):
            yield path


def _prints_files(command: Command) -> bool:
    from ...shell.shown import FILTERS, prints_no_values

    return command.program in FILTERS and not prints_no_values(command) and command.output_shown


def _marks(lister: Command, output: str) -> list[str]:
    """The words that stand for its files in the arguments of later commands."""
    if lister.program in _FINDERS and lister.wraps:
        return ["/{}"]
    if lister.program != "find":
        return output.splitlines()
    from ...shell.find import Find

    found = Find(lister.args).found
    return found + [path.removesuffix("*") + "⟦" for path in found if path.endswith("/*")]  # after a filter


def _listed_files(lister: Command, event: Event) -> Iterator[tuple[str, str]]:
    cwd = lister.cwd
    if search := search_of(lister):
        yield from _searched_files(search, cwd, event)
    elif lister.program == "find":
        yield from _found_files(lister, event)
    elif lister.program == "git":
        listed = set(_ask_git(cwd, event, "ls-files", "-z", *_listing_options(lister.args)))
        below = {path: path.removeprefix(f"{cwd}/") for path in secret_files_below(cwd, event)}
        yield from ((path, name) for path, name in below.items() if name in listed)
    elif lister.program == "ls":
        takes_hidden = lister.has_flag("-a", "-A", "--all", "--almost-all")
        for operand in [arg for arg in lister.args if not arg.startswith("-")] or ["."]:
            files = secret_files_in(absolute(cwd, operand), event.places.home)
            yield from ((path, name_of(path)) for path in files if takes_hidden or "/." not in f"/{name_of(path)}")
    elif _fd_takes_every_file(lister):
        yield from ((path, name_of(path)) for path in secret_files_below(cwd, event))


def _fd_takes_every_file(command: Command) -> bool:
    is_unrestricted = command.has_flag("-u", "--unrestricted", "-HI")
    return is_unrestricted and not command.has_flag("-e", "--extension")


def _listing_options(args: list[str]) -> list[str]:
    """Those of `git ls-files` that choose files. No other word of the call may reach a program that we start."""
    arguments = Arguments(args[args.index("ls-files") + 1 :])
    choosers = "-o --others -i --ignored -c --cached -m --modified --exclude-standard".split()  # noqa: SIM905
    return [*filter(arguments.has, choosers), "--", *arguments.operands]


def _found_files(command: Command, event: Event) -> Iterator[tuple[str, str]]:
    from ...shell.find import Find
    from ...shell.find_filter import finds

    find = Find(command.args)
    for root in find.roots:
        for folder in _folders(root, command.cwd, event):
            for path in secret_files_below(folder, event):
                if finds(find.expression, root, folder, path, with_folders=False):
                    yield path, root.rstrip("/") + path.removeprefix(folder)
