"""The static gate: the project's own type check, lint and tests. No model reports on them."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .refusal import Refusal
from .settings import PROJECT_FILE, Settings
from .text import fenced, one_line, printable
from .tokens import without_tokens

_KEPT_BYTES = 6000  # from each end of a failed command's output: compilers lead with the cause, test runners end on it

SET_UP = f"""\
Find the project's own type check, lint and test commands, confirm them with the person, and put them in
{PROJECT_FILE}, one a line under any names. They must end by themselves and leave .ai/ unchecked:
  [commands]
  types = ...
  lint = ...
  tests = ...
The generator has no shell, so name the project's formatter too, if it has one. It runs before them:
  [format]
  code = ...
Only the person may choose to go without, by `required = no` under [gate]."""


@dataclass(frozen=True)
class Outcome:
    name: str
    command: str
    failure: str = ""
    output: str = ""


def lacks_gate(settings: Settings) -> bool:
    return settings.required and not settings.commands


def require_gate(settings: Settings) -> None:
    if lacks_gate(settings):
        raise Refusal("This project has no gate.", f"{SET_UP}\nThen run the same command again.")


def require_programs(settings: Settings, project: Path) -> None:
    """The generator has no shell, so no retry of its could bring a program that is not installed.

    A program that is named by its path is not looked for: a sprint may be about to write it.
    """
    if sys.platform == "win32":
        return
    for command in [*settings.format.values(), *settings.commands.values()]:
        program = command.split()[0]
        if not re.fullmatch(r"\w[\w.+-]*", program) or "||" in command:
            continue
        if subprocess.run(f"command -v {program}", shell=True, cwd=project, capture_output=True).returncode:
            fix = f"Ask the person to install it, or correct `{one_line(command)}` in {PROJECT_FILE}."
            raise Refusal(f"The gate needs {program}, which is not on PATH.", fix)


def run_gate(settings: Settings, project: Path) -> list[Outcome]:
    """The formatters, then the checks. All run, even after a failure, so that one retry can mend everything."""
    require_gate(settings)
    deadline = time.monotonic() + settings.timeout
    formatters = [(f"format {name}", command) for name, command in settings.format.items()]
    return [_run(name, command, project, deadline) for name, command in [*formatters, *settings.commands.items()]]


def report(outcomes: list[Outcome], settings: Settings) -> str:
    parts = [
        f"{outcome.name}: {outcome.failure or 'passed'}\n\n" + fenced(f"$ {outcome.command}\n{outcome.output}")
        for outcome in outcomes
    ]
    if not settings.commands:
        parts.append("NOT RUN: the settings waive the gate. No type check, lint or test has seen this code.")
    return "\n\n".join(parts)


def _run(name: str, command: str, project: Path, deadline: float) -> Outcome:
    if time.monotonic() >= deadline:
        return Outcome(name, command, "not started, the gate's time was up")
    # A file, not a pipe: output of any size costs no memory, and a process left behind cannot hold it open.
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, shell=True, cwd=project, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            status = process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.poll() is None:
                _kill(process)
        if status == 0:
            return Outcome(name, command)
        failure = "stopped, the gate's time was up" if status is None else f"failed with status {status}"
        return Outcome(name, command, failure, without_tokens(_ends(log)))


def _kill(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _ends(log: IO[bytes]) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    kept = log.read(_KEPT_BYTES)
    if size > 2 * _KEPT_BYTES:
        kept += f"\n[{size - 2 * _KEPT_BYTES} bytes left out]\n".encode()
        log.seek(size - _KEPT_BYTES)
    return printable((kept + log.read(_KEPT_BYTES)).decode(errors="replace"))
