"""Starts git to ask it about a checkout.

That takes longer than the whole hook, so only rare calls come here.
"""

from __future__ import annotations

import os
import subprocess
import time

from .executables import programs_named
from .paths import absolute, native, on_windows, parent_of, resolve, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .places import Places

# These lead to the person's own settings, such as the files that are ignored everywhere.
_INHERITED = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "SYSTEMROOT", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")
# Asking must write nothing, fetch nothing, and start no program that the repository names.
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_OPTIONS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_FILTER_SETTINGS = ("clean=", "smudge=", "process=", "required=false")

_OUT_OF_TIME = "there is too much to look through"
_GIT_FAILED = "git could not tell its state"


class InspectionError(Exception):
    """The state of a checkout could not be found out, or not in time."""


class Inspection:
    """Asks git about the checkouts on disk.

    All the questions of one inspection share one time limit.
    """

    def __init__(self, places: Places, environ: dict[str, str], seconds: float = 3) -> None:
        self.places = places
        self._environ = environ
        self._deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Return the time that is left. Raise `InspectionError` if there is none."""
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise InspectionError(_OUT_OF_TIME)
        return seconds

    def top_of(self, folder: str) -> str:
        """Return the top of the checkout that a folder lies in, with links followed."""
        checkouts = self.places.checkouts_of(self.places.real(folder))
        if not checkouts:
            raise InspectionError("it is in no repository")
        return checkouts[0].top

    def git(self, folder: str, *args: str) -> str:
        """Run git in a folder and return what it prints. Raise `InspectionError` if it fails."""
        seconds = self.seconds_left()
        process = self._start_git(folder, args)
        try:
            output, _ = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            # `subprocess.run` would go on reading, and on Windows git.exe leaves a child that holds
            # the pipe.
            process.kill()
            process.wait()
            raise InspectionError(_OUT_OF_TIME) from None
        if process.returncode:
            raise InspectionError(_GIT_FAILED)
        return output.decode("utf-8", "surrogateescape")

    def git_or_empty(self, folder: str, *args: str) -> str:
        """Run git in a folder and return what it prints, or an empty string if it fails."""
        try:
            return self.git(folder, *args)
        except InspectionError:
            return ""

    def _start_git(self, folder: str, args: tuple[str, ...]) -> subprocess.Popen[bytes]:
        top = self.top_of(folder)
        program = self._find_git(top)
        env = {name: self._environ[name] for name in _INHERITED if name in self._environ}
        env.update(_VARIABLES)
        env["PATH"] = os.path.dirname(program)
        env["GIT_CEILING_DIRECTORIES"] = native(parent_of(top))
        try:
            return subprocess.Popen(
                [program, *_OPTIONS, *args],
                cwd=native(folder),
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except (OSError, ValueError):
            raise InspectionError(_GIT_FAILED) from None

    def git_list(self, folder: str, *args: str) -> list[str]:
        """Run git, whose arguments must include `-z`, and return the entries that it prints."""
        return self.git(folder, *args).split("\0")[:-1]

    def without_filters(self, folder: str) -> list[str]:
        """Return options that switch off every filter.

        A filter is a program that git runs to compare a file.
        """
        options = []
        for key in self.git_list(folder, "config", "--list", "--name-only", "-z"):
            if not key.startswith("filter."):
                continue
            if "=" in key:  # `-c` has no way to spell it
                raise InspectionError(_GIT_FAILED)
            section = key.rpartition(".")[0]
            for setting in _FILTER_SETTINGS:
                options += ["-c", f"{section}.{setting}"]
        return options

    def _find_git(self, top: str) -> str:
        """Return the first git on PATH that the project cannot have put there."""
        own_folders = (top, self.places.real_project, self.places.real(self.places.session))
        for program in programs_named("git.exe" if on_windows() else "git", self._environ):
            real_folder = resolve(absolute("/", os.path.dirname(program)))
            real_file = resolve(absolute("/", program))
            if not any(within(real_folder, own) or within(real_file, own) for own in own_folders):
                return program
        raise InspectionError("git was not found")
