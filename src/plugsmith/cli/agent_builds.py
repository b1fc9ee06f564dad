"""Turns plugin-test's `--claude` and `--host` flags into programs that plugins can be tested on."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from plugsmith.cli.output import say, wrap
from plugsmith.errors import UserError, shown
from plugsmith.host.versions import REFERENCE
from plugsmith.prove import builds
from plugsmith.prove.other_agents.proof import RUNNERS, prove_on
from plugsmith.prove.outcome import Outcome
from plugsmith.prove.proof import prove
from plugsmith.prove.runner import Host
from plugsmith.prove.suite import Suite
from plugsmith.prove.workspace import Target

_AGENTS = ("claude", *RUNNERS)
_HOW_TO_GET_CLAUDE = f"Fetch one with --host {REFERENCE} (it needs npm), or name one with --claude PATH."


@dataclass(frozen=True)
class AgentBuild:
    """One version of Claude Code, Codex or Copilot CLI on this machine."""

    program: Path
    title: str
    version: str
    prove: Callable[[Target, Suite, str], Generator[Outcome, None, None]]


def find_builds(programs: list[str], releases: list[str]) -> list[AgentBuild]:
    """Find the programs and fetch the releases, each once. The default is `claude` on PATH."""
    if not programs and not releases:
        program = _which("claude")
        if program is None:
            raise UserError("Claude Code is not on PATH.", fix=_HOW_TO_GET_CLAUDE)
        return [_claude_build(program)]
    found = [_claude_build(_named_program(each)) for each in programs]
    # All are parsed first, so that a typo does not wait for a download.
    parsed = [_parse_release(each) for each in releases]
    found += [_fetch(agent, version) for agent, version in parsed]
    return list({build.program: build for build in found}.values())


def _which(program: str) -> Path | None:
    found = shutil.which(os.path.expanduser(program)) or shutil.which(os.path.abspath(program))
    return Path(found).absolute() if found else None


def _named_program(name: str) -> Path:
    program = _which(name)
    if program is None:
        what = f"{name} is not a program that can be run."
        raise UserError(what, where="--claude", fix=_HOW_TO_GET_CLAUDE)
    return program


def _claude_build(program: Path) -> AgentBuild:
    with tempfile.TemporaryDirectory() as scratch:
        host = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath))
        return AgentBuild(program, builds.CLAUDE.title, host.version(), prove)


def _fetch(agent: str, version: str) -> AgentBuild:
    product = _product(agent)
    if not builds.installed(version, product):
        message = f"Fetching {product.title} {version} from npm into {shown(builds.cache())} ..."
        say(wrap(message), err=True)
    program = builds.install(version, product)
    if agent == "claude":
        return _claude_build(program)
    return AgentBuild(program, product.title, version, partial(prove_on, RUNNERS[agent]))


def _parse_release(release: str) -> tuple[str, str]:
    """Return the agent's name and exact version for `2.1.358`, `codex@0.177.4` or `codex`."""
    text = release.strip().lower()
    if "@" in text:
        agent, _, version = text.partition("@")
    elif text in _AGENTS:
        agent, version = text, "latest"
    else:
        agent, version = "claude", text
    if agent not in _AGENTS:
        others = " or ".join(f"{each}@VERSION" for each in RUNNERS)
        fix = f"Write {REFERENCE} for Claude Code, or {others}."
        raise UserError(f"{release} names no agent that can be tested on.", where="--host", fix=fix)
    if agent != "claude" and sys.platform == "win32":
        fix = "Test it on Linux, or in WSL."
        raise UserError(f"{agent} cannot be tested on Windows.", where="--host", fix=fix)
    return agent, builds.resolve(version, _product(agent))


def _product(agent: str) -> builds.Product:
    return builds.CLAUDE if agent == "claude" else RUNNERS[agent].driver.product
