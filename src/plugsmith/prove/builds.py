"""Builds of Claude Code, installed from npm into a cache."""

import re
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError

PACKAGE = "@anthropic-ai/claude-code"
_EXACT = r"\d+\.\d+\.\d+"


def cache() -> Path:
    return cache_folder() / "hosts"


def resolve(version: str) -> str:
    """An exact version as it is, or the one that a tag such as `latest` stands for today."""
    version = version.strip().lower()
    if exact := re.fullmatch(f"v?({_EXACT})", version):
        return exact[1]
    if re.fullmatch(r"[a-z]+", version):
        found = _npm(version, "view", f"{PACKAGE}@{version}", "version").strip()
        if re.fullmatch(_EXACT, found):
            return found
    raise UserError(f"{version} is not a version of Claude Code.", where="--host", fix="Write 2.1.358, or latest.")


def installed(version: str) -> Path | None:
    return _program(cache() / version)


def install(version: str) -> Path:
    """The program of an exact version. A build is moved into the cache only when it is whole."""
    if program := installed(version):
        return program
    folder, partial = cache() / version, cache() / f"{version}.partial"
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / f"{version}.lock"):
        if program := installed(version):
            return program
        shutil.rmtree(partial, ignore_errors=True)
        try:
            flags = ("--ignore-scripts", "--include=optional", "--no-audit", "--no-fund")
            _npm(version, "install", "--prefix", str(partial), *flags, f"{PACKAGE}@{version}")
            if not (program := _program(partial)):
                what = f"Claude Code {version} has no native program for this system."
                raise UserError(what, where="--host", fix="Choose 2.1.150 or later.")
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder / program.relative_to(partial)


def _program(prefix: Path) -> Path | None:
    return min(prefix.glob(f"node_modules/{PACKAGE}-*/claude*"), default=None)


def _npm(version: str, *args: str) -> str:
    if not (npm := shutil.which("npm")):
        fix = "Install Node.js, which includes npm, or name an installed Claude Code with --claude PATH."
        raise UserError(f"npm is needed to fetch Claude Code {version}, and is not on PATH.", fix=fix)
    done = subprocess.run(
        [npm, *args], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        fix = f"Check the version (`npm view {PACKAGE} versions`) and that npm reaches its registry."
        raise UserError(f"npm could not fetch Claude Code {version}.", detail=done.stderr[:1000], fix=fix)
    return done.stdout
