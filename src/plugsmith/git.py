"""Runs git without prompts, and without the repository that a surrounding git hook would point it to."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from plugsmith.errors import UserError

UNATTENDED_SECONDS = 4
SUBMODULE_MODE = "160000"  # the file mode by which git marks a submodule
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")

# A repository's own configuration can name a program as its file monitor, which git would then start.
_GIT = ("git", "-c", "core.fsmonitor=")


def git(*args: str | Path, stdin: bytes = b"", timeout: int = 300) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([*_GIT, *args], env=_environment(), input=stdin, capture_output=True, timeout=timeout)
    except FileNotFoundError:
        if _works_without_git(args):  # Windows often has no git, and a plain folder needs none
            return subprocess.CompletedProcess(args, 128, b"", b"git is not installed.")
        raise UserError("git is not installed.", fix="Install git, and put it on PATH.") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"git did not answer within {timeout} seconds.", fix="Check the connection.") from None


def _works_without_git(args: tuple[str | Path, ...]) -> bool:
    """Check if git is only asked for the person's settings, or about a folder in no repository."""
    if args[0] != "-C":
        return args[0] == "config"
    return not is_in_repository(Path(args[1]).absolute())


def git_unattended(*args: str | Path) -> subprocess.CompletedProcess[bytes]:
    """Run git for something that nobody waits for. It gives up soon, and ssh cannot prompt either."""
    env = _environment() | {"GIT_ASKPASS": "", "SSH_ASKPASS": "", "GCM_INTERACTIVE": "never"}
    pipe = subprocess.PIPE
    # A session of its own has no terminal, and lets us end git's helpers together with git.
    process = subprocess.Popen(
        [*_GIT, *args], env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    )
    try:
        out, err = process.communicate(timeout=UNATTENDED_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(f"git did not answer within {UNATTENDED_SECONDS} seconds.") from None
    finally:
        if process.poll() is None:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return subprocess.CompletedProcess(args, process.returncode, out, err)


def _environment() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    return env | {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


def ask_git(*args: str | Path) -> str:
    """Return what git prints, or "" if it fails."""
    done = git(*args)
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


def git_records(*args: str | Path) -> list[str]:
    """Split the output of a git command that was given -z. Without -z, git quotes unusual names."""
    return [os.fsdecode(record) for record in git(*args).stdout.split(b"\0") if record]


def git_entries(*args: str | Path) -> Iterator[tuple[list[str], str]]:
    """Yield the fields and the path of each entry of `git ls-tree -z` or `git ls-files --stage -z`."""
    for record in git_records(*args):
        fields, _, path = record.partition("\t")
        yield fields.split(), path


def unignored_files(folder: Path, *paths: str) -> list[Path]:
    """List the files below the folder that git tracks or would add. `paths` limit the search."""
    names = git_records("-C", folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths)
    return [folder / name for name in names]


def changed_since(folder: Path, commit: str) -> list[str]:
    """List the files below the folder that were edited, added or deleted after the commit."""
    tracked = git_records("-C", folder, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
    untracked = git_records("-C", folder, "ls-files", "--others", "--exclude-standard", "-z")
    return sorted(tracked + untracked)


def is_ignored(folder: Path) -> bool:
    return git("-C", folder, "check-ignore", "--quiet", ".").returncode == 0


def is_in_repository(path: Path) -> bool:
    """Look for `.git` at and above an absolute path, which is much quicker than starting git."""
    return any(os.path.lexists(folder / ".git") for folder in (path, *path.parents))


def folders_to_top(path: Path) -> Iterator[Path]:
    """Yield the path and each folder above it, ending with the top of its repository if it has one."""
    for folder in (path, *path.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return
