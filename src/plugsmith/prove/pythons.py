"""Finds the oldest Python that a plugin claims to support, and where this machine has it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from plugsmith.host.plugin import Plugin
from plugsmith.host.source import read_source
from plugsmith.layout import PACKAGE_FOLDERS

_DEFAULT_MINOR = 9  # macOS comes with Python 3.9, so a plugin that claims nothing will meet it
# As in `requires-python = ">=3.11"`.
_REQUIRES = re.compile(r"""requires-python\s*=\s*["'][^"']*?(?:>=|~=|==)\s*3\.(\d{1,2})""")
# As in "Python 3.11", "`python3` >= 3.11" or "**Python** version 3.11".
_IN_PROSE = re.compile(r"python[ *`3]{0,4}?(?:>=|\u2265|version)? ?3\.(\d{1,2})", re.IGNORECASE)
_PRINT_IDENTITY = "import sys; print(sys.version_info[1]); print(sys.executable)"


class _Interpreter(NamedTuple):
    minor: int
    program: str


@dataclass(frozen=True)
class PythonChoice:
    """Versions are minor numbers, such as 9 for 3.9."""

    claimed: int
    used: int | None  # None: there is no Python at all
    program: str | None = None  # None: the python3 on PATH serves


def choose_python(plugin: Plugin) -> PythonChoice | None:
    """Choose the Python for the plugin's hooks. Return None if they need none."""
    if not plugin.hooks:
        return None
    scripts = list(_python_scripts(plugin.root))
    names_python = any(re.search("python|plugsmith/launch", hook.command) for hook in plugin.hooks)
    if not scripts and not names_python:
        return None
    return _closest_python(_claimed_minor(plugin.root, scripts), os.environ.get("PATH", os.defpath))


def _closest_python(claimed: int, path: str) -> PythonChoice:
    """Look for the claimed version, or else the oldest newer one."""
    usual = _usual_minor(path)
    # On Windows, a link that gives another Python the name python3 needs special rights.
    if usual == claimed or sys.platform == "win32":
        return PythonChoice(claimed, usual)
    limit = usual if usual and usual > claimed else claimed + 10
    for minor in range(claimed, limit):
        for candidate in _candidates(f"3.{minor}", path):
            interpreter = _identify(candidate, path)
            if interpreter and interpreter.minor == minor:
                return PythonChoice(claimed, minor, interpreter.program)
    return PythonChoice(claimed, usual)


def _usual_minor(path: str) -> int | None:
    names = ("python3", "python", "py") if sys.platform == "win32" else ("python3",)
    for name in names:
        interpreter = _identify(shutil.which(name) or name, path)
        if interpreter:
            return interpreter.minor
    return None


def _python_scripts(root: Path) -> Iterator[Path]:
    """Yield the plugin's Python files, and its shell scripts that start Python."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in (".git", "tests", *PACKAGE_FOLDERS)]
        for name in names:
            path = Path(folder, name)
            starts_python = path.suffix in ("", ".sh") and "python3" in read_source(path).text
            if path.suffix == ".py" or starts_python:
                yield path


def _claimed_minor(root: Path, scripts: list[Path]) -> int:
    """Look at `requires-python` first, then at the README, and then at .python-version."""
    declared = [_REQUIRES.search(read_source(path).text) for path in [root / "pyproject.toml", *scripts]]
    if any(declared):
        return max(int(found[1]) for found in declared if found)
    mentioned = _IN_PROSE.findall(read_source(root / "README.md").text)
    if mentioned:
        return min(map(int, mentioned))
    pinned = re.search(r"\b3\.(\d{1,2})", read_source(root / ".python-version").text)
    return int(pinned[1]) if pinned else _DEFAULT_MINOR


def _candidates(version: str, path: str) -> Iterator[str]:
    for folder in filter(os.path.isabs, path.split(os.pathsep)):
        program = shutil.which(f"python{version}", path=folder)
        if program:
            yield program
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python3")))
    uv = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or Path.home() / ".local/share/uv/python")
    yield from map(str, sorted(uv.glob(f"cpython-{version}.*/bin/python3")))
    yield "/usr/bin/python3"  # on macOS it has no other name


@cache
def _identify(program: str, path: str) -> _Interpreter | None:
    """Ask a program which Python it starts. A version manager's shim may start none."""
    env = {name: os.environ[name] for name in ("HOME", "SYSTEMROOT") if name in os.environ}
    env["PATH"] = path
    command = [program, "-I", "-c", _PRINT_IDENTITY]
    try:
        output = subprocess.check_output(command, env=env, stderr=subprocess.DEVNULL, timeout=20)
        minor, executable = os.fsdecode(output).splitlines()
        return _Interpreter(int(minor), executable)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
