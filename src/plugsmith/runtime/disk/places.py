"""Knows where the project, the home folder and the host's own files are."""

from __future__ import annotations

from .paths import absolute, is_folder, join, on_windows, parent_of, resolve, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .checkouts import Checkout, CheckoutFinder

_SHARED_FOLDERS = ("TMPDIR", "TEMP", "TMP", "CLAUDE_CONFIG_DIR")
_WINDOWS_FOLDERS = ("USERPROFILE", "APPDATA", "LOCALAPPDATA")
_WINDOWS_PATH_PARTS = ("HOMEDRIVE", "HOMEPATH", "SYSTEMDRIVE", "USERNAME")


class Places:
    """The folders that matter to guards.

    A name with `real` in it is the same place with links followed.

    `session` is the folder in which the session started. `project` is the same folder, unless the
    agent has moved to another checkout, such as a worktree. The argument `cwd` says where the agent
    is now.
    """

    def __init__(self, session: str, environ: dict[str, str], cwd: str = "") -> None:
        def folder(variable: str) -> str:
            return absolute("/", environ[variable]) if environ.get(variable) else ""

        self._environ = environ
        self._real: dict[str, str] = {}
        self._finder: CheckoutFinder | None = None
        self.home = folder("HOME") or folder("USERPROFILE") or "/home/user"
        self.temp = folder("TMPDIR") or folder("TEMP")
        # The folders in which Claude Code may keep the user's settings.
        self.configs = [f"{self.home.rstrip('/')}/.claude"]
        if environ.get("CLAUDE_CONFIG_DIR"):
            self.configs.append(folder("CLAUDE_CONFIG_DIR"))
        self.plugin = folder("CLAUDE_PLUGIN_ROOT")
        self.plugin_data = folder("CLAUDE_PLUGIN_DATA")
        self.session = absolute("/", session)
        self.project = self.project_for(absolute("/", cwd or session))
        self.real_project = self.real(self.project)

    def real(self, folder: str) -> str:
        """Return the folder with links followed."""
        if folder not in self._real:
            self._real[folder] = resolve(folder)
        return self._real[folder]

    def variables(self) -> dict[str, str]:
        """Return the variables that the model's shell is sure to share with the hook."""
        environ = self._environ
        folders = _SHARED_FOLDERS + _WINDOWS_FOLDERS
        shared = {name: join("", environ[name]) for name in folders if environ.get(name)}
        if on_windows():
            shared |= {name: environ[name] for name in _WINDOWS_PATH_PARTS if name in environ}
        return {"HOME": self.home, "USERPROFILE": self.home, **shared}

    def checkouts_of(self, path: str) -> list[Checkout]:
        """Return the checkout that a path lies in, followed for a submodule by those around it."""
        if self._finder is None:
            from .checkouts import CheckoutFinder

            self._finder = CheckoutFinder()
        checkouts = []
        checkout = self._finder.innermost(path)
        while checkout and not self._is_dotfiles(checkout):
            checkouts.append(checkout)
            if not checkout.is_submodule:
                break
            checkout = self._finder.innermost(parent_of(checkout.top))
        return checkouts

    def _is_dotfiles(self, checkout: Checkout) -> bool:
        """Whether the checkout holds the whole home folder.

        That is no project, unless the session started there.
        """
        top = self.real(checkout.top)
        return within(self.real(self.home), top) and top != self.real(self.session)

    @property
    def session_checkout(self) -> Checkout | None:
        checkouts = self.checkouts_of(self.real(self.session))
        return checkouts[-1] if checkouts else None

    def counterpart(self, checkout: Checkout) -> str:
        """Return the session's folder in another checkout, or "" if that is another repository.

        For a session in `/repo/web` and a worktree at `/wt`, that is `/wt/web`.
        """
        start = self.session_checkout
        if start is None or start.repository != checkout.repository:
            return ""
        return checkout.top + self.real(self.session)[len(start.top) :]

    def project_for(self, path: str) -> str:
        """Return the session's folder, or its counterpart in the checkout that holds this path."""
        if path == self.session:
            return self.session
        checkouts = self.checkouts_of(self.real(path))
        if not checkouts:
            return self.session
        checkout = checkouts[-1]
        counterpart = self.counterpart(checkout)
        if counterpart == self.real(self.session):
            return self.session
        if counterpart:
            return counterpart if is_folder(counterpart) else checkout.top
        is_nested_clone = within(checkout.top, self.real(self.session)) and not checkout.is_worktree
        return self.session if is_nested_clone else checkout.top

    def relative_paths(self, path: str) -> list[str]:
        """Return the path as it is seen from each folder that a guard's patterns start at."""
        checkouts = self.checkouts_of(path)
        roots = [checkout.top for checkout in checkouts]
        counterpart = self.counterpart(checkouts[-1]) if checkouts else ""
        if counterpart:
            roots.append(counterpart)
        # A worktree may lie inside the session's folder.
        # A guard on .claude/** is not meant for all of its files.
        if not (counterpart and checkouts[-1].is_worktree):
            roots += [self.session, self.real(self.session)]
        relative = [path[len(root) :].lstrip("/") for root in roots if within(path, root)]
        return list(dict.fromkeys(relative))

    def in_project(self, path: str) -> str | None:
        """Return the path relative to the project, or None if it lies outside."""
        for root in (self.project, self.real_project):
            if within(path, root):
                return path[len(root) :].lstrip("/")
        return None

    def expand_home(self, path: str) -> str:
        if path == "~" or path.startswith("~/") or (path.startswith("~\\") and on_windows()):
            return self.home + path[1:]
        return path

    def shown(self, path: str) -> str:
        """Return the path as a person would name it: relative to the project, or else with `~`."""
        inside = self.in_project(path)
        if inside is not None:
            return inside or "."
        if self.home != "/" and within(path, self.home):
            return "~" + path[len(self.home) :]
        return path
