"""Adapts commands to the host's shell. That is Bash, or PowerShell on Windows without Git Bash."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from plugsmith.host.hooks import HookEntry
from plugsmith.prove.model import Call
from plugsmith.prove.runner import Host

_NOT_POWERSHELL = re.compile(
    r"""
    [$`<(){}]       # an expansion, redirected input or a group
    | \\[^\w.]      # an escape, unlike the backslash in a path
    | (?:^|[;&|\n])\s*(?:\w+= | (?:fi|done|export)\b)  # a variable, or the end of a block
    """,
    re.VERBOSE,
)


@cache
def shell_tool(program: Path) -> str:
    """Return the name of the shell tool of this build. It starts hooks with that shell too."""
    if sys.platform != "win32":
        return "Bash"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        host = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath))
        offered = host.run().init.get("tools", [])
    return "PowerShell" if "PowerShell" in offered and "Bash" not in offered else "Bash"


def for_shell(tool: str, call: Call) -> Call:
    """Give a call of Bash to this shell tool. Syntax that PowerShell lacks goes to `bash -c`."""
    if call.tool != "Bash" or tool == "Bash":
        return call
    command = call.input.get("command")
    if isinstance(command, str) and _NOT_POWERSHELL.search(command):
        return Call(tool, call.input | {"command": f"bash -c {powershell_words([command])}"})
    return Call(tool, call.input)


def powershell_words(words: Iterable[str]) -> str:
    """Quote each word for PowerShell, which takes typographic quotes for quotes too."""
    escaped = [re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) for word in words]
    return " ".join(f"'{word}'" for word in escaped)


def hook_program(program: Path, hook: HookEntry) -> list[str]:
    """Return the arguments with which the host would start a hook's command."""
    if hook.entry["shell"].text == "powershell" or shell_tool(program) == "PowerShell":
        shell = shutil.which("pwsh") or shutil.which("powershell") or "pwsh"
        return [shell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", hook.command]
    return [_find_sh(), "-c", hook.command]


def _find_sh() -> str:
    if sys.platform == "win32":
        configured = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH")
        if configured:
            return configured
        # Git for Windows puts its folder `cmd` on PATH, which has git but no shell.
        git = shutil.which("git")
        if git:
            bash = Path(git).parents[1] / "bin/bash.exe"
            if bash.is_file():
                return str(bash)
    return shutil.which("sh") or "sh"
