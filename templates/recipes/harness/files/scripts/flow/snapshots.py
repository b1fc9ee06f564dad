"""Takes snapshots of the project's files with git, and compares them. A snapshot is a git tree.

They are kept in the run's folder, so the project's index, refs and objects stay as they are.
The project need not be a repository.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .text import one_line
from .trail import SPECS

FOLDER = ".snapshots"

_TIMEOUT_SECONDS = 20
_ALL_BUT_THE_TRAIL = (".", f":(exclude){SPECS}")
_GIT_OPTIONS = (
    # Start no program of the project's, and write nothing into its repository.
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.splitIndex=false"),
    # Print file names as they are, and accept mixed line ends.
    *("-c", "core.quotePath=false"),
    *("-c", "core.safecrlf=false"),
)
# If we inherited these, git would work on another repository.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)
# A project without a repository may have no .gitignore either.
_CACHES = (
    "node_modules",
    ".venv",
    "venv",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
)


class GitError(Exception):
    """Git could not take or compare snapshots. The message says why."""


class Snapshots:
    def __init__(self, project: Path, store: Path) -> None:
        self.project = project
        self.store = store
        self._env = dict(os.environ)
        for name in _LOCATION_VARIABLES:
            self._env.pop(name, None)
        self._real_index: Path | None = None
        # Status 0 means that a repository above ignores the whole project, and 128 that there is none.
        in_repository = self._run("check-ignore", "--quiet", ".").returncode == 1
        store.mkdir(parents=True, exist_ok=True)
        (store / ".gitignore").write_bytes(b"*\n")
        if in_repository:
            self._borrow_repository()
        else:
            self._make_repository()

    def take(self) -> str:
        """Store every file that is not ignored, and return the id of the snapshot."""
        index = self.store / f"index.{os.getpid()}"
        self._env["GIT_INDEX_FILE"] = str(index)
        try:
            if self._real_index and self._real_index.exists():
                # With the project's index, git reads only the files that have changed.
                shutil.copy2(self._real_index, index)
            # Status 1 says that it skipped an unreadable file, or that the trail is ignored anyway.
            self._git("add", "--all", "--ignore-errors", *_ALL_BUT_THE_TRAIL, allowed_status=1)
            return self._git("write-tree").strip()
        finally:
            del self._env["GIT_INDEX_FILE"]
            index.unlink(missing_ok=True)

    def find(self, name: str) -> str:
        """Return the id of a snapshot or a commit, or "" if this machine lacks it."""
        revision = name + "^{object}"
        return self._git("rev-parse", "--quiet", "--verify", revision, allowed_status=1).strip()

    def compare(
        self,
        before: str,
        after: str,
        options: Sequence[str],
        exclude: Sequence[str] = (),
    ) -> str:
        """Return git's diff with these options. `exclude` has globs, from the project's root."""
        command = ["diff-tree", "-r", "--relative", "--no-renames", *options, before, after]
        exclusions = [f":(exclude,glob,icase){glob}" for glob in exclude]
        return self._git(*command, "--", *_ALL_BUT_THE_TRAIL, *exclusions)

    def _borrow_repository(self) -> None:
        """Have git read the project's objects, and write new ones into our store."""
        self._real_index = self._git_path("index")
        objects = self._git_path("objects").resolve()
        (self.store / "objects/info").mkdir(parents=True, exist_ok=True)
        (self.store / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        self._env["GIT_OBJECT_DIRECTORY"] = str(self.store / "objects")

    def _git_path(self, name: str) -> Path:
        return self.project / self._git("rev-parse", "--git-path", name).rstrip("\n")

    def _make_repository(self) -> None:
        self._git("init", "--quiet", "--bare", "--template=", str(self.store))
        (self.store / "info").mkdir(exist_ok=True)
        (self.store / "info/exclude").write_text("".join(f"{name}/\n" for name in _CACHES))
        self._env |= {"GIT_DIR": str(self.store), "GIT_WORK_TREE": str(self.project)}

    def _git(self, *arguments: str, allowed_status: int = 0) -> str:
        done = self._run(*arguments)
        if done.returncode not in (0, allowed_status):
            message = one_line(done.stderr.decode(errors="replace"))
            raise GitError(f"git {arguments[0]} failed: {message:.300}")
        return done.stdout.decode(errors="replace")

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *_GIT_OPTIONS, *arguments],
                cwd=self.project,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except OSError as error:
            raise GitError(f"git could not be started: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} took over {_TIMEOUT_SECONDS} seconds") from None
