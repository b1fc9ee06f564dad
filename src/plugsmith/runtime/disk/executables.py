"""Finds a program by its name.

It never looks in the working folder, where anyone may have put a file of that name.
"""

from __future__ import annotations

import os

from .paths import on_windows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

# Windows starts these without a file association.
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_GIT_SHELLS = ("sh", "bash")


def search_folders(environ: Mapping[str, str]) -> list[str]:
    """Return the absolute folders on PATH. A relative one would lead into the project."""
    entries = environ.get("PATH", os.defpath).split(os.pathsep)
    if on_windows():
        entries = [entry.strip('"') for entry in entries]
    return list(filter(os.path.isabs, entries))


def programs_named(name: str, environ: Mapping[str, str]) -> Iterator[str]:
    """Yield each program of this name, in the order of PATH."""
    folders = search_folders(environ)
    if on_windows() and name.lower().removesuffix(".exe") in _GIT_SHELLS:
        folders = [*_git_bash_folders(environ), *folders]
    for folder in folders:
        program = program_at(os.path.join(folder, name))
        if program:
            yield program


def program_at(path: str) -> str | None:
    """Return the file that the system would start for this path. On Windows, `npx` is `npx.cmd`."""
    if not on_windows():
        is_executable = os.path.isfile(path) and os.access(path, os.X_OK)
        return path if is_executable else None
    candidates = [path]
    if not path.lower().endswith(_WINDOWS_SUFFIXES):
        candidates = [path + suffix for suffix in _WINDOWS_SUFFIXES]
    return next(filter(os.path.isfile, candidates), None)


def system_program(name: str, environ: Mapping[str, str]) -> str:
    """Return the path of one of Windows' own programs."""
    return os.path.join(environ.get("SYSTEMROOT") or "C:\\Windows", "System32", name)


def _git_bash_folders(environ: Mapping[str, str]) -> Iterator[str]:
    """Yield the folders of Git for Windows' shells.

    The `bash` on PATH is WSL's, which cannot open our scripts.
    """
    chosen = environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")
    if os.path.isabs(chosen):
        yield os.path.dirname(chosen)
    for git in programs_named("git.exe", environ):
        yield os.path.join(os.path.dirname(os.path.dirname(git)), "bin")
