"""Finds the secret files that one command lists and another prints, as in `ls -A | xargs cat`."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.paths import absolute, name_of
from ...shell.access import READ
from ...shell.find import Find
from ...shell.flags import Arguments
from ...shell.search import search_of
from .in_git import list_files
from .pipes import lines_after_filters, output_of
from .printed_files import SecretFile, is_printed
from .programs import FD_NAMES
from .searches import folders_named_by, matching_files
from .survey import secret_files_below, secret_files_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event

# The options of `git ls-files` that choose files. No other option may reach the git that we start.
_GIT_CHOICES = "-o --others -i --ignored -c --cached -m --modified --exclude-standard".split()


def printed_from_listing(lister: Command, event: Event) -> Iterator[SecretFile]:
    printers = _printers_of(lister, event)
    if not printers:
        return
    for file in _listed_files(lister, event):
        if not lines_after_filters(lister, [file.printed_name], event):
            continue
        if any(is_printed(file, search_of(printer), printer, event) for printer in printers):
            yield file


def _printers_of(lister: Command, event: Event) -> list[Command]:
    """Return the commands that are given the listed files, and that show what they read."""
    placeholders = _placeholders(lister, event)
    readers = []
    for access in event.local_accesses:
        if access.mode != READ or access.command is None or access.command is lister:
            continue
        if any(placeholder in access.word for placeholder in placeholders):
            readers.append(access.command)
    return list(filter(_prints_its_files, dict.fromkeys(readers)))


def _prints_its_files(command: Command) -> bool:
    from ...shell.shown import FILTERS, prints_no_values

    return command.program in FILTERS and not prints_no_values(command) and command.output_shown


def _placeholders(lister: Command, event: Event) -> list[str]:
    """Return the texts that stand for the listed files in the arguments of later commands."""
    if lister.program in FD_NAMES and lister.wraps:
        return ["/{}"]
    if lister.program != "find":
        return output_of(lister, event).splitlines()
    found = Find(lister.args).found
    # Once the listing has gone through a filter, `src/*` reads `src/⟦grep…⟧`.
    return found + [path.removesuffix("*") + "⟦" for path in found if path.endswith("/*")]


def _listed_files(lister: Command, event: Event) -> Iterator[SecretFile]:
    search = search_of(lister)
    if search:
        return matching_files(search, lister.cwd, event)
    if lister.program == "find":
        return _listed_by_find(lister, event)
    if lister.program == "git":
        return _listed_by_git(lister, event)
    if lister.program == "ls":
        return _listed_by_ls(lister, event)
    return _listed_by_fd(lister, event)


def _listed_by_find(command: Command, event: Event) -> Iterator[SecretFile]:
    from ...shell.find_filter import find_acts_on

    find = Find(command.args)
    for root in find.roots:
        for folder in folders_named_by(root, command.cwd, event):
            for path in secret_files_below(folder, event):
                if find_acts_on(find.expression, root, folder, path, with_folders=False):
                    yield SecretFile(path, root.rstrip("/") + path.removeprefix(folder))


def _listed_by_git(command: Command, event: Event) -> Iterator[SecretFile]:
    arguments = Arguments(command.args[command.args.index("ls-files") + 1 :])
    choices = filter(arguments.has, _GIT_CHOICES)
    listed = set(list_files(command.cwd, [*choices, "--", *arguments.operands], event))
    for path in secret_files_below(command.cwd, event):
        name = path.removeprefix(f"{command.cwd}/")
        if name in listed:
            yield SecretFile(path, name)


def _listed_by_ls(command: Command, event: Event) -> Iterator[SecretFile]:
    lists_hidden = command.has_flag("-a", "-A", "--all", "--almost-all")
    operands = [arg for arg in command.args if not arg.startswith("-")]
    for operand in operands or ["."]:
        for path in secret_files_in(absolute(command.cwd, operand), event.places.home):
            name = name_of(path)
            if lists_hidden or not name.startswith("."):
                yield SecretFile(path, name)


def _listed_by_fd(command: Command, event: Event) -> Iterator[SecretFile]:
    """Unless it is told otherwise, fd leaves out hidden and ignored files."""
    is_unrestricted = command.has_flag("-u", "--unrestricted", "-HI")
    if is_unrestricted and not command.has_flag("-e", "--extension"):
        for path in secret_files_below(command.cwd, event):
            yield SecretFile(path, name_of(path))
