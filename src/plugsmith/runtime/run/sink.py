"""Runs the sinks: hooks with `when: verdict`, whose programs get a report of each verdict.

They run in a process that nobody waits for, so they can neither delay nor change a verdict. Nobody
sees them fail either, so a failure is kept in a file, and the next session starts by showing it.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess

from ..errors import Failure
from ..hosts.jsonio import read_payload
from ..start.deadline import SECONDS, set_deadline
from .health import sink_failure_file
from .log import record, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.neutral import Report
    from ..judge.event import Event
    from ..plugin import InstalledPlugin
    from ..rules import HelperRule

_MAX_CAUSE_LENGTH = 300


def hand_over(plugin: InstalledPlugin, payload: dict[str, Any], reports: list[Report]) -> None:
    """Start the process that serves the sinks, give it the reports, and do not wait for it."""
    work = {"time": timestamp(), "payload": payload, "reports": reports}
    try:
        process = subprocess.Popen(
            plugin.runtime_command("sink"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(json.dumps(work).encode())
    except (OSError, RecursionError) as error:
        for sink in plugin.rules["sinks"]:
            _record_delivery(plugin, sink, "not-started", str(error))


def serve(plugin: InstalledPlugin) -> None:
    """Read what `hand_over` has sent, and start each sink's program once for each report."""
    from .reports import complete_reports, read_event

    work = read_payload()
    event = read_event(work["payload"], plugin)
    for report in complete_reports(work["reports"], event, work["time"]):
        for sink in plugin.rules["sinks"]:
            result, cause = _deliver(event, sink, report)
            _record_delivery(plugin, sink, result, cause)


def _deliver(event: Event, sink: HelperRule, report: dict[str, Any]) -> tuple[str, str]:
    """Run the sink's program. Return a word for the log and, if it failed, the cause."""
    from . import programs
    from .secret_env import secret_variables

    seconds = sink["timeout"]
    set_deadline(seconds + SECONDS)
    try:
        env = secret_variables(event.plugin, sink.get("secrets", []))
        argv = programs.command_line(event, sink["run"])
        finished = programs.run(event, argv, seconds, stdin=json.dumps(report) + "\n", env=env)
    except Failure as failure:
        return "not-started", str(failure)
    if finished.status is None:
        return "timeout", f"its program timed out after {seconds} s"
    if finished.status:
        last_line = finished.stdout.text(event.plugin).rpartition("\n")[2]
        return "failed", last_line or f"its program ended with status {finished.status}"
    return "done", ""


def _record_delivery(plugin: InstalledPlugin, sink: HelperRule, result: str, cause: str) -> None:
    """Log the result. Keep the cause of a failure until a delivery succeeds or the person is told."""
    if not plugin.data:
        return
    path = sink_failure_file(plugin, sink)
    with contextlib.suppress(OSError):
        if result == "done":
            os.unlink(path)
        else:
            with open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(plugin.mask(cause)[:_MAX_CAUSE_LENGTH])
    record(plugin, "sink", hook=sink["name"], result=result)
