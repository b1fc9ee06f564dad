"""Builds of Claude Code and of other agents, installed from npm into a cache."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.host.versions import REFERENCE

_EXACT = r"\d+\.\d+\.\d+"


@dataclass(frozen=True)
class Product:
    title: str
    package: str  # its maker's, on npm
    programs: tuple[str, ...]  # where the native program lies, in the package for this system
    reference: str  # the version that our tests run on
    prefix: str = ""  # of its folders in the cache


CLAUDE = Product("Claude Code", "@anthropic-ai/claude-code", ("claude*",), REFERENCE)
CODEX = Product("Codex", "@openai/codex", ("vendor/*/*/codex", "vendor/*/*/codex.exe"), "0.177.4", "codex-")
COPILOT = Product("Copilot CLI", "@github/copilot", ("copilot", "copilot.exe"), "1.0.102", "copilot-")


def cache() -> Path:
    return cache_folder() / "hosts"


def resolve(version: str, product: Product = CLAUDE) -> str:
    """An exact version as it is, or the one that a tag such as `latest` stands for today."""
    version = version.strip().lower()
    if exact := re.fullmatch(f"v?({_EXACT})", version):
        return exact[1]
    if re.fullmatch(r"[a-z]+", version):
        found = _npm(product, version, "view", f"{product.package}@{version}", "version").strip()
        if re.fullmatch(_EXACT, found):
            return found
    fix = f"Write {product.reference}, or latest."
    raise UserError(f"{version} is not a version of {product.title}.", where="--host", fix=fix)


def installed(version: str, product: Product = CLAUDE) -> Path | None:
    return _program(product, cache() / f"{product.prefix}{version}")


def install(version: str, product: Product = CLAUDE) -> Path:
    """The program of an exact version. A build is moved into the cache only when it is whole."""
    if program := installed(version, product):
        return program
    name = f"{product.prefix}{version}"
    folder, partial = cache() / name, cache() / f"{name}.partial"
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / f"{name}.lock"):
        if program := installed(version, product):
            return program
        shutil.rmtree(partial, ignore_errors=True)
        try:
            flags = ("--ignore-scripts", "--include=optional", "--no-audit", "--no-fund")
            _npm(product, version, "install", "--prefix", str(partial), *flags, f"{product.package}@{version}")
            if not (program := _program(product, partial)):
                what = f"{product.title} {version} has no native program for this system."
                raise UserError(what, where="--host", fix=f"Choose a later one, such as {product.reference}.")
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder / program.relative_to(partial)


def _program(product: Product, prefix: Path) -> Path | None:
    patterns = [f"node_modules/{product.package}-*/{program}" for program in product.programs]
    return min((path for pattern in patterns for path in prefix.glob(pattern)), default=None)


def _npm(product: Product, version: str, *args: str) -> str:
    if not (npm := shutil.which("npm")):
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
