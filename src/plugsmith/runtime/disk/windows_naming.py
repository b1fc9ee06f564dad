"""Picks one spelling for each path on Windows.

The runtime writes a drive as Git Bash does, `/c/x` for `C:\\x`, and a share as
`/UNC/server/share/x`. The root of a path is its drive or its share.
"""

from __future__ import annotations

from .naming import Naming

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_SHARES = "/UNC"
_DEVICE_PREFIXES = ("//?/", "//./", "/??/")
_PROVIDERS = ("microsoft.powershell.core/filesystem::", "filesystem::")
_DRIVE_FOLDERS = ("/cygdrive/", "/proc/cygdrive/", "/mnt/")  # of Cygwin, Git Bash and WSL
_ON_NO_DRIVE = ("/dev/", "/proc/", "/(remote)/")
_THIS_MACHINE = ("localhost", "127.0.0.1", "--1.ipv6-literal.net")
_OWN_FOLDERS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "HOME", "USERPROFILE", "APPDATA")


class WindowsNaming(Naming):
    is_windows = True

    def __init__(self, system: Any, environ: Mapping[str, str]) -> None:
        super().__init__(system)
        self._environ = environ
        self._root_targets: dict[str, str] = {}
        self._own_servers: set[str] | None = None

    def join(self, folder: str, path: str) -> str:
        # `\a\b` has no drive, where `/a/b` may be Git Bash's `A:\b`.
        is_from_drive_root = path.startswith("\\")
        path = _without_prefix(path.replace("\\", "/"))
        root = _root_of(folder)
        if _is_letter(path[:1]) and path[1:2] == ":":
            return _join_with_drive(folder, path)
        if path.startswith("//") and "/" in path.strip("/"):
            return self._on_share(path)
        if not path.startswith("/"):
            return f"{folder.rstrip('/')}/{path}"
        if is_from_drive_root:
            return root + path
        return self._from_root(root, path)

    def native(self, path: str) -> str:
        root = _root_of(path)
        if len(root) == 2:
            return f"{root[1].upper()}:/{path[3:]}"
        if root and self._may_ask(root):
            return _on_network(path)
        return path

    def canonical(self, path: str) -> str:
        root = _root_of(path)
        if not root:
            return path
        names = map(_plain_name, path[len(root) :].split("/"))
        return self._with_stored_names(root, list(filter(None, names)))

    def other_readings(self, names: list[str], *, creates: bool) -> list[str]:
        """Return a path that has a name such as `a.`, if that may be a file of its own.

        Windows takes `a.` for `a`, but Git Bash and Node.js do not. So a guard's exception for `a`
        must not excuse it.
        """
        for at, name in enumerate(names):
            if _plain_name(name) == name:
                continue
            folder = self.canonical("/".join(["", *names[:at]]))
            may_be_remote = ":" in name and "::" not in name  # as in `scp web:.env .`
            if creates or may_be_remote or name.lower() in map(str.lower, self._entries(folder)):
                return ["/".join([folder, *names[at:]])]
        return []

    def root_target(self, path: str) -> str | None:
        root = _root_of(path)
        if not root:
            return "" if path.startswith(_SHARES) else None
        if root != path:
            return None
        if root not in self._root_targets:
            self._root_targets[root] = self._final_root(root)
        return self._root_targets[root]

    def _final_root(self, root: str) -> str:
        """Return the folder or the share that a drive stands for, as after `subst`.

        Empty for a real drive.
        """
        try:
            target = self.join("/", self._system._getfinalpathname(self.native(root))).rstrip("/")
        except (OSError, ValueError):
            return ""
        return "" if target == root else target

    def _on_share(self, path: str) -> str:
        server, share, rest = [*path.lstrip("/").split("/", 2), "", ""][:3]
        server, share = server.lower(), share.lower()
        is_here = server in _THIS_MACHINE or server == self._environ.get("COMPUTERNAME", "").lower()
        if is_here and share[1:] == "$":  # `\\localhost\c$` is the drive C:
            return f"/{share[0]}/{rest}"
        return f"{_SHARES}/{server}/{share}/{rest}"

    def _from_root(self, root: str, path: str) -> str:
        """Place a path that starts with a slash.

        It is one of Git Bash's, or else lies on the working folder's root.
        """
        path = _without_drive_folder(path)
        named_root = _root_of(path)
        if len(named_root) == 2:
            return self._from_letter(root, path)
        if named_root or not root or f"{path}/".startswith(_ON_NO_DRIVE):
            return path
        temp = self._environ.get("TEMP")
        if temp and f"{path}/".startswith("/tmp/"):  # Git Bash maps it to TEMP
            entry = "/".join(path.split("/")[:3])
            if not self._exists(root + entry):
                return self.join("/", temp) + path.removeprefix("/tmp")
        return root + path

    def _from_letter(self, root: str, path: str) -> str:
        """Place `/d/x` on the drive D:, or in the root's folder `d` if only that exists."""
        drive = path[:2].lower()
        if root and drive != root and self._exists(root + path[:2]) and not self._exists(drive):
            return root + path
        return drive + path[2:]

    def _exists(self, path: str) -> bool:
        return self._identity(path) is not None

    def _may_ask(self, share: str) -> bool:
        """Whether a share may be looked at.

        That sends the person's login to its server, so it must be one they use.
        """
        server, name = share.split("/")[2:]
        if server in ("?", "."):  # a device, such as a pipe
            return name.startswith("volume{")
        if self._own_servers is None:
            self._own_servers = set()  # finding them comes back here
            self._add_own_servers(self._own_servers)
        return server in self._own_servers

    def _add_own_servers(self, servers: set[str]) -> None:
        folders = [self._environ.get(variable, "") for variable in _OWN_FOLDERS]
        for folder in [self._system.getcwd(), *folders]:
            root = _root_of(self.join("/", folder))
            if len(root) == 2:
                root = self.root_target(root) or ""
            if root.startswith(_SHARES):
                servers.add(root.split("/")[2])


def _join_with_drive(folder: str, path: str) -> str:
    """Join `C:/a` or `C:a`. The latter starts at the working folder, if that is on C: too."""
    drive = f"/{path[0].lower()}"
    rest = path[2:]
    if rest.startswith("/"):
        return drive + rest
    if drive == _root_of(folder):
        return f"{folder}/{rest}"
    return f"{drive}/{rest}"


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def _root_of(path: str) -> str:
    """Return the drive or the share with which one of the runtime's paths starts, if any."""
    names = path.split("/", 4)
    if names[0] or len(names) < 2:
        return ""
    if _is_letter(names[1]):
        return path[:2]
    if f"/{names[1]}" == _SHARES and len(names) >= 4:
        return "/".join(names[:4])
    return ""


def _without_drive_folder(path: str) -> str:
    """Return `/c/x` for `/cygdrive/c/x` and `/mnt/c/x`."""
    for prefix in _DRIVE_FOLDERS:
        rest = path[len(prefix) - 1 :]
        if path.startswith(prefix) and _root_of(rest):
            return rest
    return path


def _on_network(path: str) -> str:
    """Return `//server/share/x` for the runtime's path.

    The top of a share needs a slash after it.
    """
    if path == _root_of(path):
        path += "/"
    return "/" + path.removeprefix(_SHARES)


def _without_prefix(path: str) -> str:
    """Return `C:/x` for `//?/C:/x`, PowerShell's `FileSystem::C:/x` and a file URL's `/C:/x`."""
    for provider in _PROVIDERS:
        if path[: len(provider)].lower() == provider:
            path = path[len(provider) :]
    if path.startswith(_DEVICE_PREFIXES):
        if path[4:8].lower() == "unc/":
            return "//" + path[8:]
        if path[5:6] == ":":
            return path[4:]
    if path.startswith("/") and path[2:4] == ":/":
        return path[1:]
    return path


def _plain_name(name: str) -> str:
    """Return the file that Windows opens for a name: `a` for `a.` and for the stream `a:notes`."""
    return name.partition(":")[0].rstrip(". ")
