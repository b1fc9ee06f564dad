"""Snapshots of the project's files, and what differs between two. Git takes them, also where there is no repository.

They are kept in the run's folder, so the project's index, refs and objects stay as they are.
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

_SECONDS = 20
_ALL_BUT_THE_TRAIL = (".", f":(exclude){SPECS}")
_NO_SIDE_EFFECTS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.splitIndex=false")
_PLAIN = ("core.quotePath=false", "core.safecrlf=false")
_POINT_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
# A project without a repository may have no .gitignore either.
_CACHES = ("node_modules", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox")


class Unavailable(Exception):
    """Why git cannot tell."""


class Snapshots:
    def __init__(self, project: Path, store: Path) -> None:
        self.project, self.store = project, store
        self._env = {name: value for name, value in os.environ.items() if name not in _POINT_ELSEWHERE}
        self._real_index: Path | None = None
        in_repository = self._run("check-ignore", "--quiet", ".").returncode == 1  # 0: it ignores the whole project
        store.mkdir(parents=True, exist_ok=True)
        (store / ".gitignore").write_bytes(b"*\n")
        if in_repository:
            self._borrow_repository()
        else:
            self._make_repository()

    def take(self) -> str:
        """The id of a tree with every file that is not ignored, as it is now."""
        index = self.store / f"index.{os.getpid()}"
        self._env["GIT_INDEX_FILE"] = str(index)
        try:
            if self._real_index and self._real_index.exists():
                shutil.copy2(self._real_index, index)  # with it, git reads only the files that have changed
            # Status 1 says that it skipped an unreadable file, or that the trail is ignored anyway.
            self._git("add", "--all", "--ignore-errors", *_ALL_BUT_THE_TRAIL, tolerated=1)
            return self._git("write-tree").strip()
        finally:
            del self._env["GIT_INDEX_FILE"]
            index.unlink(missing_ok=True)

    def find(self, name: str) -> str:
        """The id of a snapshot or a commit, or nothing if this machine lacks it."""
        return self._git("rev-parse", "--quiet", "--verify", f"{name}^{{object}}", tolerated=1).strip()

    def compare(self, before: str, after: str, options: Sequence[str], left_out: Sequence[str] = ()) -> str:
        """What git prints with these options. `left_out` has globs, from the project's root."""
        paths = [*_ALL_BUT_THE_TRAIL, *(f":(exclude,glob,icase){glob}" for glob in left_out)]
        return self._git("diff-tree", "-r", "--relative", "--no-renames", *options, before, after, "--", *paths)

    def _borrow_repository(self) -> None:
        objects, self._real_index = (
            self.project / self._git("rev-parse", "--git-path", name).rstrip("\n") for name in ("objects", "index")
        )
        (self.store / "objects/info").mkdir(parents=True, exist_ok=True)
        (self.store / "objects/info/alternates").write_bytes(os.fsencode(objects.resolve()) + b"\n")
        self._env["GIT_OBJECT_DIRECTORY"] = str(self.store / "objects")

    def _make_repository(self) -> None:
        self._git("init", "--quiet", "--bare", "--template=", str(self.store))
        (self.store / "info").mkdir(exist_ok=True)
        (self.store / "info/exclude").write_text("".join(f"{name}/\n" for name in _CACHES))
        self._env |= {"GIT_DIR": str(self.store), "GIT_WORK_TREE": str(self.project)}

    def _git(self, *arguments: str, tolerated: int = 0) -> str:
        done = self._run(*arguments)
        if done.returncode not in (0, tolerated):
            raise Unavailable(f"git {arguments[0]} failed: {one_line(done.stderr.decode(errors='replace')):.300}")
        return done.stdout.decode(errors="replace")

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        settings = [word for setting in (*_NO_SIDE_EFFECTS, *_PLAIN) for word in ("-c", setting)]
        try:
            return subprocess.run(
                ["git", *settings, *arguments],
                cwd=self.project,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except OSError as error:
            raise Unavailable(f"git could not be started: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            raise Unavailable(f"git {arguments[0]} took over {_SECONDS} seconds") from None
