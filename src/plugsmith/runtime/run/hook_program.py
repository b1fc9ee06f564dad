"""Runs a hook's program, with the event on standard input and the secrets that the hook lists."""

from __future__ import annotations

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
    return programs.run_with_payload(event, hook, event.call.payload, env=env, apart=apart)


def choose_mask(event: Event) -> Callable[[str], str]:
    """Return the function that masks a program's output. A failing test may print any secret."""
    guards: list[Any] = event.plugin.rules["masks"]
    if not guards:
        return event.plugin.mask
    from .output_mask import mask_program_output

    return mask_program_output(event, guards)
