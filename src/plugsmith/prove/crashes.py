"""Tells from a failed hook's stderr whether it crashed, and whether the plugin is to blame."""

import re
from pathlib import Path


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.MULTILINE)


_CANNOT_START = _any_of(
    "^Failed to run: ",
    "can(?:'t|not) open .*No such file",
    "No module named",
    "Cannot find (module|package)",
    ": not found$",
    ": command not found",
    "SyntaxError: ",
    "[Ss]yntax error",
    "bad interpreter",
)
_UNCAUGHT_ERROR = _any_of(
    r"^Traceback \(most recent",
    r"^ +at .*:\d+:\d+\)?$",  # a line of a JavaScript stack
    "SyntaxError: ",
    r": (line )?\d+: ([Ss]yntax error|Bad substitution)",
    "unbound variable",
    "parameter not set",
    "Argument list too long",
    "^jq: error",
    "^panic: ",
)
# A user's machine may well have what a test lacks.
_MISSING_IN_TEST = _any_of(
    # The network.
    "ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|fetch failed",
    r"URLError|gaierror|Connection\w*Error|name resolution|unreachable",
    # A repository, or another program.
    "not a git repository",
    r"CalledProcessError|Command failed|spawn\w* \S+ ENOENT|_execute_child",
    # A package.
    "No module named",
    "Cannot find (module|package) '[^./]",
)
_UNUSABLE_FILE = _any_of(
    "No such file",
    "not found",
    "Permission denied",
    "[Cc]an(?:'t|not) open",
    "Cannot find module",
)


def cannot_start(status: int, stderr: str) -> bool:
    # A shell exits with 126 for a file that is not executable, and with 127 for a missing one.
    return status in (126, 127) or _CANNOT_START.search(stderr) is not None


def shows_crash(stderr: str) -> bool:
    return bool(_CANNOT_START.search(stderr) or _UNCAUGHT_ERROR.search(stderr))


def is_plugins_fault(stderr: str, root: Path) -> bool:
    """Return whether the hook would fail for users too. `root` is the plugin's folder."""
    if _MISSING_IN_TEST.search(stderr):
        return False
    names_own_file = re.search(rf"(?:: |open |open file '|module '){re.escape(str(root))}", stderr)
    if names_own_file and _UNUSABLE_FILE.search(stderr):
        return True
    return _UNCAUGHT_ERROR.search(stderr) is not None
