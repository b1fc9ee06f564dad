"""The oldest Python that a plugin claims to support, and where this machine has it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from plugsmith.host.discover import PACKAGE_FOLDERS
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import read_source

STOCK_MINOR = 9  # macOS comes with Python 3.9, so a plugin that claims nothing meets it
_REQUIRES = re.compile(r"""requires-python\s*=\s*["'][^"']*?(?:>=|~=|==)\s*3\.(\d{1,2})""")
_IN_PROSE = re.compile(r"python[ *`3]{0,4}?(?:>=|\u2265|version)? ?3\.(\d{1,2})", re.IGNORECASE)
_ASK = "import sys; print(sys.version_info[1]); print(sys.executable)"


@dataclass(frozen=True)
class PythonChoice:
    """Versions are minor numbers, such as 9 for 3.9."""

    claimed: int
    used: int | None  # None: there is no Python at all
    program: str | None = None  # None: the python3 on PATH serves


def choose_python(plugin: Plugin) -> PythonChoice | None:
    """None for a plugin that has no Python in it."""
    scripts = list(_scripts(plugin.root)) if plugin.hooks else []
    if not scripts and not any(re.search("python|plugsmith/launch", hook.command) for hook in plugin.hooks):
        return None
    claimed, path = _claimed(plugin.root, scripts), os.environ.get("PATH", os.defpath)
    names = ("python3", "python", "py") if sys.platform == "win32" else ("python3",)
    usual = next(filter(None, (_ask(shutil.which(name) or name, path) for name in names)), None)
    if usual and usual[0] == claimed:
        return PythonChoice(claimed, claimed)
    if sys.platform == "win32":  # where a link that would give another Python its name takes special rights
        return PythonChoice(claimed, usual[0] if usual else None)
    newer = range(claimed, usual[0]) if usual and usual[0] > claimed else range(claimed, claimed + 10)
    for minor in newer:
        if program := _find(minor, path):
            return PythonChoice(claimed, minor, program)
    return PythonChoice(claimed, usual[0] if usual else None)


def _scripts(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in (".git", "tests", *PACKAGE_FOLDERS)]
        for path in (Path(folder, name) for name in names):
            if path.suffix == ".py" or (path.suffix in ("", ".sh") and "python3" in read_source(path).text):
                yield path


def _claimed(root: Path, scripts: list[Path]) -> int:
    """The first of: `requires-python` in pyproject.toml or a script's header, the README, and .python-version."""
    declared = [_REQUIRES.search(read_source(path).text) for path in (root / "pyproject.toml", *scripts)]
    if minors := [int(found[1]) for found in declared if found]:
        return max(minors)
    if minors := [int(minor) for minor in _IN_PROSE.findall(read_source(root / "README.md").text)]:
        return min(minors)
    pinned = re.search(r"\b3\.(\d{1,2})", read_source(root / ".python-version").text)
    return int(pinned[1]) if pinned else STOCK_MINOR


@cache
def _find(minor: int, path: str) -> str | None:
    for candidate in _candidates(f"3.{minor}", path):
        answer = _ask(candidate, path)
        if answer and answer[0] == minor:
            return answer[1]
    return None


def _candidates(version: str, path: str) -> Iterator[str]:
    for folder in filter(os.path.isabs, path.split(os.pathsep)):
        if program := shutil.which(f"python{version}", path=folder):
            yield program
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python3")))
    uv = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or Path.home() / ".local/share/uv/python")
    yield from map(str, sorted(uv.glob(f"cpython-{version}.*/bin/python3")))
    yield "/usr/bin/python3"  # on macOS it has no other name


@cache
def _ask(program: str, path: str) -> tuple[int, str] | None:
    """A program's minor version, and the interpreter behind it. A version manager's shim may have none."""
    env = {"PATH": path} | {name: os.environ[name] for name in ("HOME", "SYSTEMROOT") if name in os.environ}
    try:
        lines = subprocess.check_output([program, "-I", "-c", _ASK], env=env, stderr=subprocess.DEVNULL, timeout=20)
        minor, executable = os.fsdecode(lines).splitlines()
        return int(minor), executable
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
