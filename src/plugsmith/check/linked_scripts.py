"""Follows a plugin's scripts to the other scripts of the plugin that they source, call or import."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from plugsmith.check.script import ScriptCode, file_script, scripts_named_in
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Source

MAX_SCRIPTS = 24  # for one command
MAX_NAMES = 200  # in one script

_USUAL_FOLDERS = ("", "hooks/", "scripts/", "src/")
_USUAL_SUFFIXES = ("", ".sh", ".py", ".js", ".mjs")
_PYTHON_IMPORT = r"^[ \t]{0,40}(?:from|import) \.?([\w.]{1,200})"
_JS_IMPORT = r"""(?:require\(|import\(|from )["'](\.[\w./-]{1,200})["']"""
# A launcher builds the path of a script from its argument.
_PATH_FROM_ARGUMENT = (
    r"/\$\{?(?:1|(?i:script|hook|name)\w{0,20})\b"  # "$DIR/$1"
    r"|(?:join|resolve)\(.{0,120}(?:arg[sv]\[|(?:script|hook)Name)"  # join(dir, args[0])
)


def read_file(plugin: Plugin, relative: str) -> Source | None:
    """Return None if the path is no regular file inside the plugin."""
    if not os.path.isfile(os.path.join(plugin.root, relative)):
        return None
    path = plugin.locate(relative)
    return plugin.read(path) if path else None


def module_paths(module: str) -> list[str]:
    """Return the paths in a plugin at which the module of `python -m` may lie."""
    return _in_usual_folders(module.replace(".", "/"), (".py", "/__main__.py"))


def with_linked_scripts(plugin: Plugin, started: Iterable[ScriptCode], arguments: list[str]) -> list[ScriptCode]:
    """Return the started scripts, and then all that they lead to. `arguments` are those of the command."""
    by_path: dict[Path, ScriptCode] = {}
    for script in started:
        by_path.setdefault(script.source.path, script)
    scripts = list(by_path.values())
    for script in scripts:  # the list grows
        for source in _files_named_by(plugin, script, arguments):
            if len(scripts) >= MAX_SCRIPTS:
                return scripts
            linked = file_script(source, imported=script.language == "python")
            if linked and source.path not in by_path:
                by_path[source.path] = linked
                scripts.append(linked)
    return scripts


def _files_named_by(plugin: Plugin, script: ScriptCode, arguments: list[str]) -> Iterator[Source]:
    names = _linked_names(script)
    if script.has(_PATH_FROM_ARGUMENT):
        for word in arguments:
            if re.fullmatch(r"\w[\w./-]*", word):
                names += _in_usual_folders(word, _USUAL_SUFFIXES)
    folder = script.source.path.parent
    for name in list(dict.fromkeys(names))[:MAX_NAMES]:
        source = read_file(plugin, f"{folder}/{name}") or read_file(plugin, name)
        if source:
            yield source


def _linked_names(script: ScriptCode) -> list[str]:
    if script.language == "python":
        return [found[1].replace(".", "/") + ".py" for found in script.matches(_PYTHON_IMPORT)]
    if script.language == "js":
        names = []
        for found in script.matches(_JS_IMPORT):
            names += [found[1], f"{found[1]}.js"]
        return names
    return scripts_named_in(script.code)


def _in_usual_folders(name: str, suffixes: Iterable[str]) -> list[str]:
    return [folder + name + suffix for folder, suffix in product(_USUAL_FOLDERS, suffixes)]
