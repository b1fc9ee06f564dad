"""Run git without prompts, and unaffected by a repository that a surrounding git hook points it to."""

import os
import subprocess
from pathlib import Path

from plugsmith.errors import UserError

_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


def git(*args: str | Path, stdin: bytes = b"", timeout: int = 300) -> subprocess.CompletedProcess[bytes]:
    env = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    try:
        return subprocess.run(["git", *args], env=env, input=stdin, capture_output=True, timeout=timeout)
    except FileNotFoundError:
        raise UserError("git is not installed.", fix="Install git, and put it on PATH.") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"git did not answer within {timeout} seconds.", fix="Check the connection.") from None


def ask_git(*args: str | Path) -> str:
    """What git prints, or nothing when it has no answer."""
    done = git(*args)
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
