"""Runs detectors, which log the use of a skill and may start a program. They stop nothing."""

from __future__ import annotations

from ..errors import Failure
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import DetectorRule


def run_detectors(event: Event, answer: Answer) -> None:
    """Log a use of a skill once, however many detectors watch it."""
    plugin = event.plugin
    detectors = [rule for rule in plugin.rules["detectors"] if any(map(event.is_skill, rule["skills"]))]
    if not detectors:
        return
    via = "slash" if event.call.typed else "model"
    use = {"skill": event.skill, "via": via}
    record(plugin, "skill", **use)
    for detector in detectors:
        try:
            if detector["run"]:
                _run_program(event, detector, use)
        except Failure as failure:
            notice = f"the detector {detector['name']} failed: {failure}"
            answer.notices.append(f"{plugin.name}: {notice}")


def _run_program(event: Event, detector: DetectorRule, use: dict[str, str]) -> None:
    from .hook_program import choose_mask
    from .programs import run_with_payload

    finished = run_with_payload(event, detector, event.call.payload | use)
    if finished.status:
        output = choose_mask(event)(finished.stdout.text(event.plugin))
        raise Failure(f"its program ended with status {finished.status}: {output}")
