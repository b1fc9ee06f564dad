"""Starting a script as its author saved it: without the executable bit, without a #! line, with a BOM or CRLF."""

from __future__ import annotations

import os
import re
import sys

from ..disk.executables import program_at, programs_named

_BOM = b"\xef\xbb\xbf"
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
BY_SUFFIX = {".py": sys.executable, ".sh": "sh", ".js": "node", ".mjs": "node", ".cjs": "node"}


def interpreter_for(script: str, environ: dict[str, str]) -> list[str]:
    """The words that start a script which cannot start by itself. None are needed for any other file."""
    line = _first_line(script)
    if line is None:
        return []
    can_execute = sys.platform != "win32" and os.access(script, os.X_OK)
    if can_execute and line.startswith(b"#!") and not line.endswith(b"\r\n"):
        return []
    named = _named_interpreter(line.removeprefix(_BOM))
    by_suffix = BY_SUFFIX.get(os.path.splitext(script)[1])
    if not by_suffix:
        return named
    # Our own Python is known to work, where the first on PATH may be a stub.
    if not named or named[0].startswith("python"):
        return [by_suffix]
    is_there = program_at(named[0]) if os.path.isabs(named[0]) else any(programs_named(named[0], environ))
    return named if is_there else [by_suffix]


def readable_by_shell(argv: list[str], folder: str) -> list[str]:
    """A shell takes a BOM or a CR for part of a word, so it gets the text of such a script without them."""
    at = next((at for at, word in enumerate(argv) if at and not word.startswith("-")), None)
    if at is None or os.path.basename(argv[0]).removesuffix(".exe") not in _SHELLS:
        return argv
    if any("c" in option or "s" in option for option in argv[1:at]):  # the word is code or an argument
        return argv
    script = os.path.join(folder, argv[at])
    line = _first_line(script) or b""
    if not line.startswith(_BOM) and not line.endswith(b"\r\n"):
        return argv
    with open(script, "rb") as file:
        text = file.read().removeprefix(_BOM).replace(b"\r\n", b"\n")
    text = re.sub(rb"BASH_SOURCE(\[0\])?", b"0", text)  # after -c, only $0 holds the script's path
    return [*argv[:at], "-c", os.fsdecode(text), *argv[at:]]


def _first_line(script: str) -> bytes | None:
    if not os.path.isfile(script):
        return None
    try:
        with open(script, "rb") as file:
            return file.readline(4096)
    except OSError:  # starting it will say why
        return None


def _named_interpreter(line: bytes) -> list[str]:
    """The program and the options that a #! line names."""
    if not line.startswith(b"#!"):
        return []
    words = line[2:].decode(errors="replace").split()
    if words and os.path.basename(words[0]) == "env":
        words = [word for word in words[1:] if word != "-S"]
    if words and not (os.path.isabs(words[0]) and os.path.isfile(words[0])):  # such as /bin/bash on Windows
        words[0] = os.path.basename(words[0])
    return words
