"""Finds the secret files that a `diff` of two folders would print.

Masking may not hide them afterwards: a diff that finds a difference counts as failed, and only the
plugin's mod can mask a failed call.
"""

from __future__ import annotations

from ...disk.globs import matches
from ...disk.paths import absolute, exists, is_folder
from ...shell.flags import Arguments
from .names import text_of
from .printed_files import SecretFile, is_printed
from .survey import secret_files_below, secret_files_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event

_PRINT_NO_LINES = "-q --brief --stat --name-only --name-status --quiet"


def printed_by_diff(command: Command, event: Event) -> Iterator[SecretFile]:
    arguments = Arguments(command.args, "-x -X -U -C -I --exclude")
    paths = [absolute(command.cwd, operand) for operand in arguments.operands[-2:]]
    folders = list(filter(is_folder, paths))
    if len(folders) < 2 or arguments.has(_PRINT_NO_LINES):
        return
    is_git = command.program == "git"
    shows_new_files = is_git or arguments.has("-N --new-file")
    is_recursive = is_git or arguments.has("-r --recursive")
    for folder, other_folder in folders, folders[::-1]:
        for path in _secret_files(folder, is_recursive, event):
            below = path.removeprefix(folder)
            twin = other_folder + below
            if _is_excluded(below, arguments) or not (shows_new_files or exists(twin)):
                continue
            file = SecretFile(path, path)
            if file.text != text_of(twin) and is_printed(file, None, command, event):
                yield file


def _secret_files(folder: str, is_recursive: bool, event: Event) -> list[str]:
    if is_recursive:
        return secret_files_below(folder, event)
    return secret_files_in(folder, event.places.home)


def _is_excluded(path: str, arguments: Arguments) -> bool:
    globs = arguments.values("-x --exclude")
    return any(matches(glob, name) for glob in globs for name in path.split("/"))
