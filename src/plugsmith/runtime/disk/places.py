"""The folders that matter to guards."""

from __future__ import annotations

from .paths import absolute, join, resolve, within

_SHARED = ("TMPDIR", "TEMP", "TMP", "CLAUDE_CONFIG_DIR")


class Places:
    """Where the project, the home folder and the host's files are. `real` is the same place with links followed."""

    def __init__(self, project: str, environ: dict[str, str]) -> None:
        def folder(variable: str) -> str:
            return absolute("/", environ[variable]) if environ.get(variable) else ""

        self._environ = environ
        self._real: dict[str, str] = {}
        self.project = absolute("/", project)
        self.real_project = resolve(self.project)
        self.home = folder("HOME") or folder("USERPROFILE") or "/home/user"
        self.temp = folder("TMPDIR") or folder("TEMP")
        self.configs = [f"{self.home.rstrip('/')}/.claude", *filter(None, [folder("CLAUDE_CONFIG_DIR")])]
        self.plugin = folder("CLAUDE_PLUGIN_ROOT")
        self.plugin_data = folder("CLAUDE_PLUGIN_DATA")

    def real(self, folder: str) -> str:
        if folder not in self._real:
            self._real[folder] = resolve(folder)
        return self._real[folder]

    def variables(self) -> dict[str, str]:
        """The variables that the model's shell is sure to share with the hook."""
        shared = {name: join("", self._environ[name]) for name in _SHARED if self._environ.get(name)}
        return {"HOME": self.home, "USERPROFILE": self.home, **shared}

    def in_project(self, path: str) -> str | None:
        """The path from the project's root, or None for one outside it."""
        for root in (self.project, self.real_project):
            if within(path, root):
                return path[len(root) :].lstrip("/")
        return None

    def expand_home(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith("~/") else path

    def shown(self, path: str) -> str:
        """The path as a person would name it."""
        if (inside := self.in_project(path)) is not None:
            return inside or "."
        return "~" + path[len(self.home) :] if self.home != "/" and within(path, self.home) else path
