"""Makes a script start even if it lacks the executable bit or a #! line, or has a BOM or CRLF."""

from __future__ import annotations

import os
import re
import sys

from ..disk.executables import program_at, programs_named

_BOM = b"\xef\xbb\xbf"
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
BY_SUFFIX = {".py": sys.executable, ".sh": "sh", ".js": "node", ".mjs": "node", ".cjs": "node"}


def interpreter_for(script: str, environ: dict[str, str]) -> list[str]:
    """Return the words to put before a script that cannot start by itself. Other files need none."""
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
    if _is_installed(named[0], environ):
        return named
    return [by_suffix]


def _is_installed(program: str, environ: dict[str, str]) -> bool:
    if os.path.isabs(program):
        return bool(program_at(program))
    return any(programs_named(program, environ))


def readable_by_shell(argv: list[str], folder: str) -> list[str]:
    """A shell takes a BOM or a CR for part of a word, so it gets such a script as text without them."""
    position = _script_position(argv)
    if position is None:
        return argv
    script = os.path.join(folder, argv[position])
    line = _first_line(script) or b""
    if not line.startswith(_BOM) and not line.endswith(b"\r\n"):
        return argv
    with open(script, "rb") as file:
        text = file.read().removeprefix(_BOM).replace(b"\r\n", b"\n")
    text = re.sub(rb"BASH_SOURCE(\[0\])?", b"0", text)  # after -c, only $0 holds the script's path
    return [*argv[:position], "-c", os.fsdecode(text), *argv[position:]]


def _script_position(argv: list[str]) -> int | None:
    """If the command has a shell run a script, return the index of the script's path."""
    if os.path.basename(argv[0]).removesuffix(".exe") not in _SHELLS:
        return None
    position = 1
    while position < len(argv):
        word = argv[position]
        if not word.startswith(("-", "+")):
            return position
        letters = "" if word.startswith("--") else word[1:]
        if "c" in letters or "s" in letters:  # what follows -c is code, and what follows -s an argument
            return None
        position += 1 + letters.lower().count("o")  # each -o and -O has a value, as in `-euo pipefail`
    return None


def _first_line(script: str) -> bytes | None:
    if not os.path.isfile(script):
        return None
    try:
        with open(script, "rb") as file:
            return file.readline(4096)
    except OSError:  # starting it will say why
        return None


def _named_interpreter(line: bytes) -> list[str]:
    """Return the program and the options that a #! line names."""
    if not line.startswith(b"#!"):
        return []
    words = line[2:].decode(errors="replace").split()
    if words and os.path.basename(words[0]) == "env":
        words = [word for word in words[1:] if word != "-S"]
    # A path that does not exist here, such as /bin/bash on Windows, is sought on PATH.
    if words and not (os.path.isabs(words[0]) and os.path.isfile(words[0])):
        words[0] = os.path.basename(words[0])
    return words
