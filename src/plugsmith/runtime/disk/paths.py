"""Paths as text with forward slashes, and the few questions that guards put to the disk.

Importing `os` would add a quarter to the interpreter's start-up, so this uses the built-in module beneath it.
"""

from __future__ import annotations

import sys

if sys.platform == "win32":
    import nt as system
else:
    import posix as system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .naming import Naming

MAX_PATH = 4096  # no file has a longer name
_MAX_LINKS = 40


def _system_naming() -> Naming | None:
    """None where a file has only one spelling."""
    if sys.platform == "win32":
        import os

        from .windows_naming import WindowsNaming

        return WindowsNaming(system, os.environ)
    if sys.platform == "darwin":
        from .naming import MacNaming

        return MacNaming(system)
    return None


naming = _system_naming()


def on_windows() -> bool:
    return naming is not None and naming.is_windows


def environment() -> dict[str, str]:
    if "os" in sys.modules:
        import os

        return dict(os.environ)
    return {_decode(name): _decode(value) for name, value in system.environ.items()}


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, with `..` left in. A drive is spelt as Git Bash does: `C:\\x` is `/c/x`."""
    joined = naming and naming.join(folder, path)
    if joined:
        return joined
    if path[1:3] in (":\\", ":/") and path[0].isalpha():
        return f"/{path[0].lower()}/" + path[3:].replace("\\", "/")
    return path if path.startswith("/") else f"{folder}/{path}"


def is_absolute(path: str) -> bool:
    """Whether it means the same in every folder of a drive."""
    return join("/c/one", path) == join("/c/other", path)


def absolute(folder: str, path: str) -> str:
    """`path` as seen from `folder`, without `.` and `..`, and spelt as the disk keeps it. Links are not followed."""
    path = "/" + "/".join(_names(join(folder, path)))
    return naming.canonical(path) if naming else path


def other_readings(path: str, *, creates: bool) -> list[str]:
    """The files besides `absolute`'s that some programs take an absolute path for."""
    return naming.other_readings(_names(path), creates=creates) if naming else []


def _names(path: str) -> list[str]:
    names: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del names[-1:]
        elif name not in ("", "."):
            names.append(name)
    return names


def resolve(path: str) -> str:
    """The file that an absolute path leads to, through every link."""
    if len(path) > MAX_PATH:
        return absolute("/", path)
    if on_windows():  # it takes `..` away before it follows any link
        path = absolute("/", path)
    done, links = "", 0
    pending = path.split("/")[::-1]
    while pending:
        name = pending.pop()
        if name == "..":
            done = done.rpartition("/")[0]
        elif name not in ("", "."):
            target = _link_target(f"{done}/{name}") if links < _MAX_LINKS else ""
            if target is None and ".." not in pending:  # below a missing folder there is no link
                return absolute(done, "/".join([".", name, *pending[::-1]]))
            if target:
                links += 1
                pending += join(done, target).split("/")[::-1]
            done = "" if target else f"{done}/{name}"
    return absolute("/", done) if naming else done or "/"


def native(path: str) -> str:
    """An absolute path as the system spells it."""
    return naming.native(path) if naming else path


def fold(text: str) -> str:
    """One spelling for the names that the usual disks of macOS and Windows take for the same."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    if naming and not naming.is_windows:  # macOS also takes `ß` for `ss`
        return normalize("NFC", normalize("NFD", text).casefold())
    return normalize("NFC", text).lower()


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0] or "/"


def exists(path: str) -> bool:
    return _kind(path) != 0


def is_folder(path: str) -> bool:
    return _kind(path) == 0o040000


def names_in(folder: str) -> list[str]:
    try:
        return [_decode(name) for name in system.listdir(_encode(folder))]
    except (OSError, ValueError):
        return []


def entries_in(folder: str) -> list[tuple[str, bool, bool]]:
    """Each name, whether it is a folder, and whether it is a link. A link to a folder is no folder."""
    try:
        entries = list(system.scandir(_encode(folder)))
        return [(_decode(each.name), each.is_dir(follow_symlinks=False), each.is_symlink()) for each in entries]
    except (OSError, ValueError):
        return []


def start_of(path: str, size: int = 4096) -> str:
    """The first bytes of a regular file as text; nothing for a pipe, which could hang, or a missing file."""
    if _kind(path) != 0o100000:
        return ""
    try:
        with open(_encode(path), "rb") as file:
            return _decode(file.read(size))
    except OSError:
        return ""


def _kind(path: str) -> int:
    try:
        return system.stat(_encode(path)).st_mode & 0o170000
    except (OSError, ValueError):
        return 0


def _link_target(path: str) -> str | None:
    """Empty for what is no link, and None for what is not there."""
    target = naming.root_target(path) if naming else None
    if target is not None:
        return target
    try:
        return _decode(system.readlink(_encode(path)))
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        return ""


def _encode(path: str) -> bytes:
    return native(path).encode("utf-8", "surrogateescape")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
