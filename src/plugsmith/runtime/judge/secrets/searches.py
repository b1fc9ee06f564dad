"""Finds the secret files in which a search of a folder, such as `grep -r KEY .`, has a match."""

from __future__ import annotations

from ...disk.paths import absolute, is_folder
from .in_git import list_files, matches_ignore_rule
from .printed_files import SecretFile
from .survey import secret_files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.search import Search
    from ..event import Event


def matching_files(search: Search, cwd: str, event: Event) -> Iterator[SecretFile]:
    if search.program == "git":
        yield from _matching_files_in_git(search, cwd, event)
        return
    for operand in search.operands or ["."]:
        for folder in folders_named_by(operand, cwd, event):
            for path in secret_files_below(folder, event):
                below = path.removeprefix(folder).lstrip("/")
                file = SecretFile(path, f"{operand.rstrip('/')}/{below}")
                if not search.looks_at(below) or not _has_match(search, file):
                    continue
                obeys_ignore_rules = search.skips_ignored and not search.picks_by_glob(below)
                if not (obeys_ignore_rules and matches_ignore_rule(path, event)):
                    yield file


def folders_named_by(operand: str, cwd: str, event: Event) -> list[str]:
    path = absolute(cwd, event.places.expand_home(operand))
    paths = [path]
    if "*" in operand:
        paths, _ = event.wildcards.expand(path)
    return list(filter(is_folder, paths))


def _matching_files_in_git(search: Search, cwd: str, event: Event) -> list[SecretFile]:
    paths = secret_files_below(cwd, event)
    files = [SecretFile(path, path.removeprefix(f"{cwd}/")) for path in paths]
    matching = [file for file in files if _has_match(search, file)]
    if not matching:
        return []
    options = ["--cached"]
    if not search.only_tracked:
        options.append("--others")
        if search.skips_ignored:
            options.append("--exclude-standard")
    searched = set(list_files(cwd, [*options, "--", *search.operands], event))
    return [file for file in matching if file.printed_name in searched]


def _has_match(search: Search, file: SecretFile) -> bool:
    return search.arguments.has("--files") or bool(search.selected(file.lines))
