"""Turns the command of a project's hook or server into the `run` of plugin.yaml, which is a list of words."""

import os
import re
import shlex

from plugsmith.compile.programs import PLUGIN_ROOT, PROJECT_DIR
from plugsmith.compile.started_code import started_files
from plugsmith.convert import files
from plugsmith.convert.conversion import Conversion, unused_name
from plugsmith.convert.paths import PATH_IN_CLAUDE, PROJECT_VARIABLE
from plugsmith.languages import SCRIPT_SUFFIXES
from plugsmith.sync.files import File

_PROJECT_MARK = "\ue000"  # a private-use character, which stands for the project's folder while a command is split
_NEEDS_A_SHELL = re.compile(r"[$`|&;<>(){}*?\[\n#~]|^\w+=")
_SHELL_BUILTINS = ("exit", "cd", "source", ".", ":", "exec")
_BEFORE_RELATIVE_PATH = re.compile(
    r"""
    (?<! [^\s;&|(] )        # the start of a word
    (?: \./ )?
    (?= \.claude/ )
    """,
    re.VERBOSE,
)


def split_command(command: str) -> list[str]:
    """Return the words of a command, or none if it needs a shell."""
    text = re.sub(PROJECT_VARIABLE, _PROJECT_MARK, command.strip())
    if _NEEDS_A_SHELL.search(text):
        return []
    try:
        words = shlex.split(text)
    except ValueError:
        return []
    if not words or words[0] in _SHELL_BUILTINS:
        return []
    return [word.replace(_PROJECT_MARK, PROJECT_DIR.removesuffix("/")) for word in words]


def run_for_shell_command(conversion: Conversion, name: str, command: str) -> list[str]:
    """Save a command that needs a shell as a script of the plugin, and return the words that start it."""
    for found in re.finditer(PATH_IN_CLAUDE, command):
        _copy_folder_of_script(conversion, found["path"])
    # `update_paths` later points a path that starts with this variable at the plugin, as in any shell script.
    command = _BEFORE_RELATIVE_PATH.sub('"$CLAUDE_PROJECT_DIR"/', command)
    taken = {path.removesuffix(".sh") for path in conversion.files}
    path = unused_name(f"hooks/{name}", taken, "-") + ".sh"
    script = f"#!/usr/bin/env bash\n{command.strip()}\n"
    conversion.files[path] = File(script.encode(errors="replace"), executable=True)
    return ["bash", path]


def run_for_words(conversion: Conversion, words: list[str], *, copies_scripts: bool) -> list[str]:
    """Make each path among the words start from the plugin's folder or from the project's.

    With `copies_scripts`, a script outside `.claude/` is copied too, since in another project it would be missing.
    """
    paths = [_relative_to_project(conversion, word) for word in words]
    scripts = set(started_files(paths))
    run = []
    for word, path in zip(words, paths, strict=True):
        is_script = path in scripts
        is_relative_path = "/" in path and not path.startswith("/")
        if (is_script or is_relative_path) and is_project_file(conversion, path):
            run.append(_place_file(conversion, path, must_copy=copies_scripts and is_script))
        elif is_script and not path.startswith(("/", "$")):
            run.append(PROJECT_DIR + path)
        else:
            run.append(word)
    return run


def is_project_file(conversion: Conversion, relative: str) -> bool:
    path = conversion.project / relative
    return os.path.isfile(path) and path.resolve().is_relative_to(conversion.project)


def _relative_to_project(conversion: Conversion, word: str) -> str:
    return word.removeprefix(PROJECT_DIR).removeprefix(f"{conversion.project}/").removeprefix("./")


def _place_file(conversion: Conversion, relative: str, *, must_copy: bool) -> str:
    """Decide whether a file of the project goes into the plugin, and return the word that then names it."""
    if relative.startswith(".claude/"):
        path = relative.removeprefix(".claude/")
        _copy_folder_of_script(conversion, path)
        if path in conversion.files:
            return PLUGIN_ROOT + path
    if must_copy and "node_modules/" not in relative:
        copy = _place_for_copy(conversion, relative)
        files.copy_file(conversion, conversion.project / relative, copy)
        conversion.to_check.append(f"{copy} is a copy of the project's {relative}. Add the files that it needs.")
        return PLUGIN_ROOT + copy
    conversion.to_check.append(f"{relative} stays the project's, so other projects need that file too.")
    return PROJECT_DIR + relative


def _place_for_copy(conversion: Conversion, relative: str) -> str:
    """A script of the project goes into `scripts/`, unless another file may get the same place there."""
    usual = f"scripts/{relative.removeprefix('scripts/')}"
    rivals = {f".claude/{usual}", usual} - {relative}
    if any(is_project_file(conversion, rival) for rival in rivals):
        return f"scripts/project/{relative}"
    return usual


def _copy_folder_of_script(conversion: Conversion, path: str) -> None:
    """Copy the folder of `.claude/` that holds a script. For settings, logs and other data, nothing is copied."""
    folder = path.partition("/")[0]
    if path.endswith(SCRIPT_SUFFIXES) and folder not in files.FOLDERS and not conversion.has_path(folder):
        files.copy_entry(conversion, folder)
