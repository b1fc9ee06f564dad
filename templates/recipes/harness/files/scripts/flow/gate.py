"""Runs the gate: the project's own formatters, type check, lint and tests.

The script runs them itself, so that their result does not depend on a model's report.
"""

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

from .dotenv import mask_project_secrets
from .refusal import Refusal
from .settings import PROJECT_FILE, Settings
from .text import fenced, one_line, printable
from .tokens import mask_tokens

# So much is kept from each end of a failed command's output.
# Compilers print the cause first, and test runners print it last.
_KEPT_BYTES = 6000
_BARE_PROGRAM_NAME = re.compile(r"\w[\w.+-]*")

HOW_TO_SET_UP = f"""\
Find the project's own type check, lint and test commands, and confirm them with the person.
Put them in {PROJECT_FILE}, one a line under any names. They must end by themselves (no watch
mode), and must not check the folder .ai/:
  [commands]
  types = ...
  lint = ...
  tests = ...
The generator has no shell, so name the project's formatter too, if it has one. It runs first:
  [format]
  code = ...
Only the person may choose to go without, by `required = no` under [gate]."""


@dataclass(frozen=True)
class CommandResult:
    name: str
    command: str
    failure: str = ""  # empty if it passed
    output: str = ""


def lacks_gate(settings: Settings) -> bool:
    return settings.required and not settings.commands


def require_gate(settings: Settings) -> None:
    if lacks_gate(settings):
        fix = f"{HOW_TO_SET_UP}\nThen run the same command again."
        raise Refusal("This project has no gate.", fix)


def require_programs(settings: Settings, project: Path) -> None:
    """Refuse a gate whose programs are not installed, since the generator could not install them.

    A program that is named by its path is not looked for: a sprint may be about to write it.
    """
    if sys.platform == "win32":
        return
    for command in [*settings.format.values(), *settings.commands.values()]:
        program = command.split()[0]
        has_fallback = "||" in command
        if has_fallback or not _BARE_PROGRAM_NAME.fullmatch(program):
            continue
        # The shell is asked because it also knows its built-in commands, such as `cd`.
        lookup = subprocess.run(f"command -v {program}", shell=True, cwd=project, capture_output=True)
        if lookup.returncode != 0:
            raise Refusal(
                f"The gate needs {program}, which is not on PATH.",
                f"Ask the person to install it, or correct `{one_line(command)}` in {PROJECT_FILE}.",
            )


def run_gate(settings: Settings, project: Path) -> list[CommandResult]:
    """Run the formatters, then the checks. A failure stops nothing, so that one retry can mend all."""
    require_gate(settings)
    deadline = time.monotonic() + settings.timeout
    results = []
    for name, command in settings.format.items():
        results.append(_run_command(f"format {name}", command, project, deadline))
    for name, command in settings.commands.items():
        results.append(_run_command(name, command, project, deadline))
    return results


def format_report(results: list[CommandResult], settings: Settings) -> str:
    paragraphs = []
    for result in results:
        paragraphs.append(f"{result.name}: {result.failure or 'passed'}")
        paragraphs.append(fenced(f"$ {result.command}\n{result.output}"))
    if not settings.commands:
        unchecked = "No type check, lint or test has seen this code."
        paragraphs.append(f"NOT RUN: the settings waive the gate. {unchecked}")
    return "\n\n".join(paragraphs)


def _run_command(name: str, command: str, project: Path, deadline: float) -> CommandResult:
    if time.monotonic() >= deadline:
        return CommandResult(name, command, "not started, the gate's time was up")
    # The output goes to a file and not to a pipe, so that it costs no memory,
    # and so that we do not wait for a background process that still holds it open.
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=project,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            status = process.wait(deadline - time.monotonic())
            if status == 0:
                return CommandResult(name, command)
            failure = f"failed with status {status}"
        except subprocess.TimeoutExpired:
            failure = "stopped, the gate's time was up"
        finally:
            if process.poll() is None:
                _kill_with_children(process)
        output = mask_project_secrets(_read_head_and_tail(log), project)
        return CommandResult(name, command, failure, mask_tokens(output))


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _read_head_and_tail(log: IO[bytes]) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    output = log.read(_KEPT_BYTES)
    if size > 2 * _KEPT_BYTES:
        output += f"\n[{size - 2 * _KEPT_BYTES} bytes left out]\n".encode()
        log.seek(size - _KEPT_BYTES)
    output += log.read(_KEPT_BYTES)
    return printable(output.decode(errors="replace"))
