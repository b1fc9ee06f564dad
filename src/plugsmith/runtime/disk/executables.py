"""Finding a program by its name, and never in the working folder: that is the project's, and anyone may add to it."""

from __future__ import annotations

import os

from .paths import on_windows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")  # what can be started without a file association
_GIT_SHELLS = ("sh", "bash")


def search_folders(environ: Mapping[str, str]) -> list[str]:
    """The folders on PATH. An empty or a relative entry would lead into the project."""
    entries = environ.get("PATH", os.defpath).split(os.pathsep)
    if on_windows():
        entries = [entry.strip('"') for entry in entries]
    return list(filter(os.path.isabs, entries))


def programs_named(name: str, environ: Mapping[str, str]) -> Iterator[str]:
    """Each program of this name, the first on PATH first."""
    folders = search_folders(environ)
    if on_windows() and name.lower().removesuffix(".exe") in _GIT_SHELLS:
        folders = [*_git_bash_folders(environ), *folders]
    return filter(None, (program_at(os.path.join(folder, name)) for folder in folders))


def program_at(path: str) -> str | None:
    """The file that the system would start for this path. On Windows, `npx` is `npx.cmd`."""
    if not on_windows():
        return path if os.path.isfile(path) and os.access(path, os.X_OK) else None
    suffixes = ("",) if path.lower().endswith(_WINDOWS_SUFFIXES) else _WINDOWS_SUFFIXES
    return next((path + suffix for suffix in suffixes if os.path.isfile(path + suffix)), None)


def system_program(name: str, environ: Mapping[str, str]) -> str:
    """One of Windows' own programs."""
    return os.path.join(environ.get("SYSTEMROOT") or "C:\\Windows", "System32", name)


def _git_bash_folders(environ: Mapping[str, str]) -> Iterator[str]:
    """Git for Windows keeps its shells off PATH, where `bash` is WSL's, which cannot open a script's path."""
    chosen = environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")
    if os.path.isabs(chosen):
        yield os.path.dirname(chosen)
    for git in programs_named("git.exe", environ):
        yield os.path.join(os.path.dirname(os.path.dirname(git)), "bin")
