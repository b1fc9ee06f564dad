"""Detectors log the use of a skill, and may call a program. They never stop the skill."""

from __future__ import annotations

from ..errors import Failure
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event


def detect(event: Event, answer: Answer) -> None:
    """Log a use of a skill once, however many detectors watch it."""
    plugin = event.plugin
    watching = [rule for rule in plugin.rules["detectors"] if any(map(event.is_skill, rule["skills"]))]
    if not watching:
        return
    use = {"skill": event.skill, "via": "slash" if event.call.typed else "model"}
    record(plugin, "skill", **use)
    for detector in watching:
        if not detector["run"]:
            continue
        from .programs import run_observer

        try:
            status, output = run_observer(event, detector["run"], detector["timeout"], use)
            if status:
                raise Failure(f"its program ended with status {status}: {output}")
        except Failure as failure:
            answer.notices.append(f"{plugin.name}: the detector {detector['name']} failed: {failure}")
