"""Starting a hook's program, with the event on standard input and the secrets that the hook lists."""

from __future__ import annotations

import os

from ..errors import Failure
from ..hosts.jsonio import input_line
from ..hosts.neutral import Answer
from ..hosts.printed_answer import all_fields, split_answer
from ..start.deadline import SECONDS, set_deadline
from . import programs
from .granted import secret_variables
from .shorten import MAX_OUTPUT, join_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..judge.event import Event
    from ..rules import HelperRule


def start(event: Event, hook: HelperRule, *, apart: bool = False) -> programs.Finished:
    env = secret_variables(event.plugin, hook.get("secrets", []))
    seconds = hook["timeout"]
    set_deadline(seconds + SECONDS)
    argv = programs.command_line(event, hook["run"])
    finished = programs.run(event, argv, seconds, stdin=input_line(event.call.payload), env=env, apart=apart)
    if finished.status is None:
        raise Failure(f"{os.path.basename(hook['run'][0])} timed out after {seconds} s")
    return finished


def run_helper(event: Event, helper: HelperRule) -> tuple[int, str, dict[str, Any]]:
    """The exit status, the text printed, and the fields of a hook's answer if one was printed too."""
    finished = start(event, helper)
    mask = mask_for(event)
    whole = finished.stdout.whole()
    if whole is None:
        return finished.status or 0, mask(finished.stdout.text(event.plugin)), {}
    answer, text = split_answer(whole)
    fields = all_fields(answer or {})
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = shortened(mask(value))
    return finished.status or 0, shortened(mask(text).rstrip()), fields


def shortened(text: str) -> str:
    if len(text) <= MAX_OUTPUT:
        return text
    return join_ends(text, text, MAX_OUTPUT, f"{len(text):,} characters")


def mask_for(event: Event) -> Callable[[str], str]:
    """A program reads a tool's output unmasked, so what a guard hides there is hidden in the program's output too."""
    masks: list[Any] = event.applicable(event.plugin.rules["masks"])
    if not masks:
        return event.plugin.mask
    from .output_mask import hide_secrets

    scratch = Answer()
    hide_secrets(event, masks, scratch, is_result=False)
    hide = scratch.hide or str
    return lambda text: hide(event.plugin.mask(text))
