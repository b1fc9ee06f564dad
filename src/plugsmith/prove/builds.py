"""Installs builds of Claude Code and of other agents from npm into plugsmith's cache."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.host.versions import REFERENCE

_EXACT_VERSION = r"\d+\.\d+\.\d+"


@dataclass(frozen=True)
class Product:
    title: str
    package: str  # its maker's package on npm
    programs: tuple[str, ...]  # where the native program lies, in the package for this system
    reference: str  # the version that our tests run on
    prefix: str = ""  # starts the names of its folders in the cache


CLAUDE = Product("Claude Code", "@anthropic-ai/claude-code", ("claude*",), REFERENCE)
CODEX = Product("Codex", "@openai/codex", ("vendor/*/*/codex", "vendor/*/*/codex.exe"), "0.177.4", "codex-")
COPILOT = Product("Copilot CLI", "@github/copilot", ("copilot", "copilot.exe"), "1.0.102", "copilot-")


def cache() -> Path:
    return cache_folder() / "hosts"


def resolve(version: str, product: Product = CLAUDE) -> str:
    """Return an exact version. npm is asked what a tag such as `latest` stands for."""
    version = version.strip().lower()
    if re.fullmatch(f"v?{_EXACT_VERSION}", version):
        return version.removeprefix("v")
    if re.fullmatch(r"[a-z]+", version):
        found = _npm(product, version, "view", f"{product.package}@{version}", "version").strip()
        if re.fullmatch(_EXACT_VERSION, found):
            return found
    fix = f"Write {product.reference}, or latest."
    raise UserError(f"{version} is not a version of {product.title}.", where="--host", fix=fix)


def installed(version: str, product: Product = CLAUDE) -> Path | None:
    return _find_program(product, cache() / f"{product.prefix}{version}")


def install(version: str, product: Product = CLAUDE) -> Path:
    """Return the program of an exact version, and download it first if it is not in the cache."""
    folder = cache() / f"{product.prefix}{version}"
    program = _find_program(product, folder)
    if program:
        return program
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        # Another process may have downloaded it while we waited for the lock.
        return _find_program(product, folder) or _download(product, version, folder)


def _download(product: Product, version: str, folder: Path) -> Path:
    """Install beside `folder` and then rename, so that the cache never has half a build."""
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        flags = ("--ignore-scripts", "--include=optional", "--no-audit", "--no-fund")
        _npm(product, version, "install", "--prefix", str(partial), *flags, f"{product.package}@{version}")
        program = _find_program(product, partial)
        if not program:
            what = f"{product.title} {version} has no native program for this system."
            raise UserError(what, where="--host", fix=f"Choose a later one, such as {product.reference}.")
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return folder / program.relative_to(partial)


def _find_program(product: Product, folder: Path) -> Path | None:
    found: list[Path] = []
    for pattern in product.programs:
        found += folder.glob(f"node_modules/{product.package}-*/{pattern}")
    return min(found, default=None)


def _npm(product: Product, version: str, *args: str) -> str:
    npm = shutil.which("npm")
    if not npm:
        fix = "Install Node.js, which includes npm."
        if product is CLAUDE:
            fix = "Install Node.js, which includes npm, or name an installed Claude Code with --claude PATH."
        raise UserError(f"npm is needed to fetch {product.title} {version}, and is not on PATH.", fix=fix)
    done = subprocess.run(
        [npm, *args], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        fix = f"Check the version (`npm view {product.package} versions`) and that npm reaches its registry."
        raise UserError(f"npm could not fetch {product.title} {version}.", detail=done.stderr[:1000], fix=fix)
    return done.stdout
