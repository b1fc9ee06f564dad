"""Lists the files that cp, mv, ln, install, rsync and scp read and write."""

from __future__ import annotations

from ..disk.paths import name_of, on_windows
from .access import READ, REMOVE, TOUCH, WRITE, Access
from .command import Command
from .flags import Arguments
from .scope import locate, names_folder
from .values import keep_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_OVER_NETWORK = ("rsync", "scp")


def copied_files(command: Command, arguments: Arguments) -> Iterator[Access]:
    program = command.program
    target_folders = _target_folders(program, arguments)
    sources, target = _sources_and_target(program, arguments.operands + target_folders[-1:])
    must_be_folder = bool(target_folders) or len(sources) > 1 or target.endswith("/")
    into_folder = must_be_folder or names_folder(command.cwd, target)
    is_remote = program in _OVER_NETWORK and _names_host(target)
    for source in sources:
        yield Access(source, READ, tree=True)
        if program == "mv":
            yield Access(source, WRITE, tree=True)
        if is_remote:
            continue
        if into_folder:
            name = name_of(locate(command.cwd, source))
            yield Access(keep_glob(source, f"{target}/{name}"), WRITE)
        else:
            yield Access(target, WRITE)
    if program == "install" and arguments.has("-d"):
        yield Access(target, TOUCH)
    if program == "rsync" and not is_remote:
        yield from _deleted_by_rsync(arguments, sources, target)


def _names_host(word: str) -> bool:
    """Whether the word has the form `host:path`, and is no Windows path such as `C:/x`."""
    has_drive = on_windows() and word[1:3] in (":/", ":\\")
    return ":" in word.partition("/")[0] and not has_drive


def _target_folders(program: str, arguments: Arguments) -> list[str]:
    if program in _OVER_NETWORK:
        return []
    return arguments.values("-t --target-directory")


def _sources_and_target(program: str, paths: list[str]) -> tuple[list[str], str]:
    *sources, target = paths or [""]
    if program == "ln" and not sources:
        return [target], "."
    return sources, target


def _deleted_by_rsync(arguments: Arguments, sources: list[str], target: str) -> Iterator[Access]:
    """Count `--delete` as removing some files below the target: those that the source lacks."""
    deletes = any(name.startswith("--del") for name, _ in arguments.options)
    if not deletes or arguments.has("-n --dry-run"):
        return
    for source in sources:
        copies_contents = source.endswith(("/", "."))
        folder = target if copies_contents else f"{target}/{name_of(source)}"
        yield Access(folder + "/{}", REMOVE, tree=True)  # `{}` stands for some file
