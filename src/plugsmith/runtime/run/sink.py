"""Hooks with `when: verdict`. They run in a process that nobody waits for, so they can neither delay nor change one."""

from __future__ import annotations

import contextlib
import json
import subprocess
import time

from ..errors import Failure
from ..hosts.jsonio import read_payload
from ..start.deadline import SECONDS, set_deadline
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..judge.event import Event
    from ..plugin import InstalledPlugin
    from ..rules import HelperRule


def hand_over(plugin: InstalledPlugin, payload: dict[str, Any], reports: list[dict[str, str]]) -> None:
    """Start the process that serves the sinks, and leave it."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    work = {"time": now, "payload": payload, "reports": reports}
    try:
        process = subprocess.Popen(
            plugin.own_command("sink"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(json.dumps(work).encode())
    except (OSError, RecursionError):
        for sink in plugin.rules["sinks"]:
            record(plugin, "sink", hook=sink["name"], result="not-started")


def serve(plugin: InstalledPlugin) -> None:
    """The other side of `hand_over`. Each sink's program is started once for each report."""
    from .reports import complete, event_of

    work = read_payload()
    event = event_of(work["payload"], plugin)
    for report in complete(work["reports"], event, work["time"]):
        for sink in plugin.rules["sinks"]:
            record(plugin, "sink", hook=sink["name"], result=_deliver(event, sink, report))


def _deliver(event: Event, sink: HelperRule, report: dict[str, Any]) -> str:
    from . import programs
    from .granted import secret_variables

    set_deadline(sink["timeout"] + SECONDS)
    with contextlib.suppress(Failure):
        env = secret_variables(event.plugin, sink.get("secrets", []))
        argv = programs.command_line(event, sink["run"])
        finished = programs.run(event, argv, sink["timeout"], stdin=json.dumps(report) + "\n", env=env)
        if finished.status is None:
            return "timeout"
        return "failed" if finished.status else "done"
    return "not-started"
