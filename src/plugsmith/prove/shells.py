"""The shell that a build of Claude Code uses on this machine. On Windows without Git Bash it is PowerShell."""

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

# Expansions, redirected input, groups, escapes, a variable before a program, and the ends of `if` and of loops.
_ONLY_SH = re.compile(r"[$`<(){}]|\\[^\w.]|(?:^|[;&|\n])\s*(?:\w+=|(?:fi|done|export)\b)")


@cache
def shell_tool(program: Path) -> str:
    """Bash, unless the host offers only PowerShell. It then starts hooks with PowerShell too."""
    if sys.platform != "win32":
        return "Bash"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        host = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath))
        offered = host.run().init.get("tools", [])
    return "PowerShell" if "PowerShell" in offered and "Bash" not in offered else "Bash"


def for_shell(tool: str, call: Call) -> Call:
    """A call of Bash as one of the shell tool that is offered. Syntax that PowerShell lacks goes through `bash -c`."""
    if call.tool != "Bash" or tool == "Bash":
        return call
    command = call.input.get("command")
    if isinstance(command, str) and _ONLY_SH.search(command):
        return Call(tool, call.input | {"command": f"bash -c {powershell_words([command])}"})
    return Call(tool, call.input)


def powershell_words(words: Iterable[str]) -> str:
    """Each word in quotes. PowerShell takes typographic quotes for quotes too."""
    return " ".join("'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'" for word in words)


def hook_program(program: Path, hook: HookEntry) -> list[str]:
    """What starts a hook's command as the host would."""
    if hook.entry["shell"].text == "powershell" or shell_tool(program) == "PowerShell":
        shell = shutil.which("pwsh") or shutil.which("powershell") or "pwsh"
        return [shell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", hook.command]
    return [_sh(), "-c", hook.command]


def _sh() -> str:
    """Git for Windows puts git on PATH, in its folder `cmd`, but not its shell."""
    if sys.platform == "win32":
        if named := os.environ.get("CLAUDE_CODE_GIT_BASH_PATH"):
            return named
        if (git := shutil.which("git")) and (bash := Path(git).parents[1] / "bin/bash.exe").is_file():
            return str(bash)
    return shutil.which("sh") or "sh"
