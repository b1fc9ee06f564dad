"""Works with paths as text with forward slashes, and asks the disk simple questions about them.

Importing `os` would add a quarter to the interpreter's start-up, so this uses the built-in module
beneath it.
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
_UTF16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")  # as `read_start` returns the bytes FF FE and FE FF
# From the module `stat`, which is not worth importing for them.
_S_IFMT, _S_IFDIR, _S_IFREG = 0o170000, 0o040000, 0o100000


def _system_naming() -> Naming | None:
    """Return this system's rules for spelling paths. Linux needs none, and gets None."""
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
    """Return `path` as seen from `folder`, with `..` left in.

    As in Git Bash, `C:\\x` is written `/c/x`.
    """
    joined = naming and naming.join(folder, path)
    if joined:
        return joined
    if path[1:3] in (":\\", ":/") and path[0].isalpha():
        return f"/{path[0].lower()}/" + path[3:].replace("\\", "/")
    if path.startswith("/"):
        return path
    return f"{folder}/{path}"


def is_absolute(path: str) -> bool:
    """Whether the path means the same in every folder of a drive."""
    return join("/c/one", path) == join("/c/other", path)


def absolute(folder: str, path: str) -> str:
    """Return `path` as seen from `folder`, without `.` and `..`, spelt as the disk stores it.

    Links stay.
    """
    path = "/" + "/".join(_normal_names(join(folder, path)))
    return naming.canonical(path) if naming else path


def other_readings(path: str, *, creates: bool) -> list[str]:
    """Return the other files that some programs take an absolute path for. Only Windows has any."""
    return naming.other_readings(_normal_names(path), creates=creates) if naming else []


def _normal_names(path: str) -> list[str]:
    names: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del names[-1:]
        elif name not in ("", "."):
            names.append(name)
    return names


def resolve(path: str) -> str:
    """Return the file that an absolute path leads to, through every link."""
    if len(path) > MAX_PATH:
        return absolute("/", path)
    if on_windows():  # it takes `..` away before it follows any link
        path = absolute("/", path)
    return _follow_links(path)


def _follow_links(path: str) -> str:
    resolved = ""
    links = 0
    pending = path.split("/")[::-1]  # the next name is the last
    while pending:
        name = pending.pop()
        if name in ("", "."):
            continue
        if name == "..":
            resolved = resolved.rpartition("/")[0]
            continue
        child = f"{resolved}/{name}"
        target = _link_target(child) if links < _MAX_LINKS else ""
        if target is None and ".." not in pending:  # below a missing folder there is no link
            return absolute(resolved, "/".join([".", name, *reversed(pending)]))
        if target:
            links += 1
            pending += join(resolved, target).split("/")[::-1]
            resolved = ""
        else:
            resolved = child
    if naming:
        return absolute("/", resolved)
    return resolved or "/"


def native(path: str) -> str:
    """Return an absolute path as the system spells it."""
    return naming.native(path) if naming else path


def fold(text: str) -> str:
    """Return one spelling for all the names that macOS and Windows take for the same."""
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
    return _file_type(path) != 0


def is_folder(path: str) -> bool:
    return _file_type(path) == _S_IFDIR


def names_in(folder: str) -> list[str]:
    try:
        return [_decode(name) for name in system.listdir(_encode(folder))]
    except (OSError, ValueError):
        return []


def entries_in(folder: str) -> list[tuple[str, bool, bool]]:
    """Return each name in a folder, whether it is a folder, and whether it is a link.

    A link is no folder.
    """
    try:
        entries = list(system.scandir(_encode(folder)))
        return [(_decode(each.name), each.is_dir(follow_symlinks=False), each.is_symlink()) for each in entries]
    except (OSError, ValueError):
        return []


def read_start(path: str, size: int = 4096) -> str:
    """Read the first bytes of a regular file as text.

    A missing file is empty, and so is a pipe, which could hang.
    """
    if _file_type(path) != _S_IFREG:
        return ""
    try:
        with open(_encode(path), "rb") as file:
            return _decode(file.read(size))
    except OSError:
        return ""


def read_saved_text(path: str, size: int) -> str:
    """Like `read_start`, for a file that a person may have saved with a byte order mark.

    Windows PowerShell's `>` writes UTF-16 with one.
    """
    text = read_start(path, size)
    if text.startswith(_UTF16_MARKS):
        return text.encode("utf-8", "surrogateescape").decode("utf-16", "replace")
    return text.removeprefix("\ufeff")


def _file_type(path: str) -> int:
    try:
        return system.stat(_encode(path)).st_mode & _S_IFMT
    except (OSError, ValueError):
        return 0


def _link_target(path: str) -> str | None:
    """Return a link's target. It is empty for another kind of file, and None for a missing one."""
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
