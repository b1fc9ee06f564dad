"""Guards that are hook scripts. Only a clean pass lets the call go on."""

from __future__ import annotations

import os
import re

from ...errors import Failure
from ...hosts.guard_script import read_reply, script_input
from ...run import programs
from ..verdict import chosen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...hosts.guard_script import Reply
    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class RunRule(GuardRule):
        run: list[str]
        expects: list[str]  # the tools that its author named
        logs: bool


# A shell goes on after this, so a script whose jq is missing finds nothing in any call and exits with 0.
_PROGRAM_MISSING = re.compile(rb"(?m)\d: (?:\S+: (?:command )?not found|command not found: \S+)\r?$")
# As in `a.sh: 3: Syntax error` or `a.sh: line 3: ...`. Only the shell starts a line with its own script's name.
_SHELL_ERROR = re.compile(r"(.+?): (?:-c: )?(?:line )?\d+: ")
# Python's argparse, and the programs whose own status 2 ends a script that has `set -e`.
_TOOL_ERROR = re.compile(r"\S+\.py: error: |jq: (?:error|Unknown)|\S+: .*No such file or directory$")


def check(event: Event, guard: RunRule) -> Iterator[Objection]:
    try:
        reply = _consult(event, guard)
    except Failure as failure:
        raise Failure(f"the guard {guard['name']} failed: {failure}") from None
    if reply.context:
        event.context.append(reply.context)
    if reply.action:
        yield chosen(reply.action, reply.reason)


def _consult(event: Event, guard: RunRule) -> Reply:
    plugin = event.plugin
    for file in guard.get("own_files", ()):
        if not os.path.exists(os.path.join(plugin.root, file)):  # Python and sh would exit with 2, like a refusal
            raise Failure(f"{file} is missing")
    argv = programs.command_line(event, guard["run"])
    stdin = script_input(event.call, guard["expects"], event.skill)
    english = {"LANGUAGE": "en"}  # bash translates the errors that are sought below
    finished = programs.run(event, argv, guard["timeout"], stdin=stdin, env=english, apart=True)
    stderr = finished.stderr.text(plugin)
    detail = f": {stderr}" if stderr else ""
    if finished.status is None:
        raise Failure(f"it timed out after {guard['timeout']} s{detail}")
    if finished.status not in (0, 2):
        raise Failure(f"it exited with status {finished.status}, where 0 passes and 2 refuses{detail}")
    if finished.status == 0 and _PROGRAM_MISSING.search(finished.stderr.head):
        raise Failure(f"it needs a program that is missing{detail}")
    if finished.status == 2 and _ended_in_error(stderr, argv):
        raise Failure(f"it crashed{detail}")
    stdout = finished.stdout.whole()
    if stdout is None and finished.status == 0:
        raise Failure(f"it printed {finished.stdout.size:,} bytes, which is too much for an answer")
    return read_reply(finished.status, stdout or "", stderr, stdin, plugin.mask, guard["logs"])


def _ended_in_error(stderr: str, argv: list[str]) -> bool:
    """Whether status 2 came from the script's shell or from a program's usage error, and so is no refusal."""
    last = stderr.rpartition("\n")[2]
    if _TOOL_ERROR.match(last):
        return True
    place = _SHELL_ERROR.match(last)
    return bool(place and os.path.basename(place[1]) in map(os.path.basename, argv))
