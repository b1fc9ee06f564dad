"""Runs a hook's program, with the event on standard input and the secrets that the hook lists."""

from __future__ import annotations

import os

from ..errors import Failure
from ..hosts.jsonio import input_line
from ..start.deadline import SECONDS, set_deadline
from . import programs
from .secret_env import secret_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..judge.event import Event
    from ..rules import HelperRule


def run_hook_program(event: Event, hook: HelperRule, *, apart: bool = False) -> programs.Finished:
    """Run the program to its end. With `apart`, its stderr is not mixed into its stdout."""
    env = secret_variables(event.plugin, hook.get("secrets", []))
    seconds = hook["timeout"]
    set_deadline(seconds + SECONDS)
    argv = programs.command_line(event, hook["run"])
    stdin = input_line(event.call.payload)
    finished = programs.run(event, argv, seconds, stdin=stdin, env=env, apart=apart)
    if finished.status is None:
        raise Failure(f"{os.path.basename(hook['run'][0])} timed out after {seconds} s")
    return finished


def choose_mask(event: Event) -> Callable[[str], str]:
    """Return the function that masks a program's output. The program has read the tool's unmasked."""
    guards: list[Any] = event.applicable(event.plugin.rules["masks"])
    if not guards:
        return event.plugin.mask
    from .output_mask import mask_program_output

    return mask_program_output(event, guards)
