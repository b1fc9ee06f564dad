"""A command of the project's settings as a `run`."""

import os
import re
import shlex

from plugsmith.compile.programs import PLUGIN_ROOT, PROJECT_DIR
from plugsmith.compile.started_code import started_files
from plugsmith.convert import files
from plugsmith.convert.conversion import Conversion
from plugsmith.sync.files import File

_MARK = "\ue000"  # stands for the project's folder while a command is split
_NEEDS_A_SHELL = re.compile(r"[$`|&;<>(){}*?\[\n#~]|^\w+=")


def words_of(command: str) -> list[str] | None:
    """The words of a command that needs no shell, or None."""
    text = re.sub(files.PROJECT_DIR, _MARK, command.strip())
    if _NEEDS_A_SHELL.search(text):
        return None
    try:
        words = shlex.split(text)
    except ValueError:
        return None
    is_builtin = not words or words[0] in ("exit", "cd", "source", ".", ":", "exec")
    return None if is_builtin else [word.replace(_MARK, PROJECT_DIR.removesuffix("/")) for word in words]


def as_script(conversion: Conversion, name: str, command: str) -> list[str]:
    """Keep a command that needs a shell in a file of its own."""
    for found in re.finditer(r"\.claude/([\w./-]*\w)", command):
        _take_with_its_folder(conversion, found[1])
    command = re.sub(r"""(?<![^\s;&|(])(?:\./)?(?=\.claude/)""", '"$CLAUDE_PROJECT_DIR"/', command)
    path = next(each for n in range(10**6) if (each := f"hooks/{name}{'_' * n}.sh") not in conversion.files)
    conversion.files[path] = File(f"#!/usr/bin/env bash\n{command.strip()}\n".encode(), executable=True)
    return ["bash", path]


def moved(conversion: Conversion, words: list[str], *, takes_script: bool) -> list[str]:
    """The words with each file settled as the plugin's or the project's.

    With `takes_script`, a script outside `.claude/` is copied: in another project it would be missing.
    """
    scripts = set(started_files([_relative(conversion, word) for word in words]))
    result = []
    for word in words:
        relative = _relative(conversion, word)
        path = conversion.project / relative
        is_own_file = relative in scripts or ("/" in relative and not relative.startswith("/"))
        if not is_own_file or not os.path.isfile(path) or not path.resolve().is_relative_to(conversion.project):
            result.append(PROJECT_DIR + relative if relative in scripts and relative[0] not in "/$" else word)
        elif relative.startswith(".claude/") and _take_with_its_folder(conversion, relative.removeprefix(".claude/")):
            result.append(PLUGIN_ROOT + relative.removeprefix(".claude/"))
        elif takes_script and relative in scripts and "node_modules/" not in relative:
            copy = f"scripts/{relative.removeprefix('scripts/')}"
            files.take_file(conversion, path, copy)
            conversion.to_check.append(f"{copy} is a copy of the project's {relative}. Add the files that it needs.")
            result.append(PLUGIN_ROOT + copy)
        else:
            conversion.to_check.append(f"{relative} stays the project's, so other projects need that file too.")
            result.append(PROJECT_DIR + relative)
    return result


def _relative(conversion: Conversion, word: str) -> str:
    return word.removeprefix(PROJECT_DIR).removeprefix(f"{conversion.project}/").removeprefix("./")


def _take_with_its_folder(conversion: Conversion, path: str) -> bool:
    """Whether the file below `.claude/` is now in the plugin. Settings, logs and other data stay."""
    top = path.partition("/")[0]
    is_script = bool(re.search(r"\.(?:py|[cm]?[jt]s|sh|bash|rb|pl|ps1)$", path))
    if is_script and top not in files.FOLDERS and not files.is_moved(conversion, top):
        files.take_folder(conversion, top)
    return path in conversion.files
