"""Guards that are hook scripts. Exit status 0 passes, 2 refuses, and the rest is a failure."""

from __future__ import annotations

import os
import re

from ...errors import Failure
from ...hosts.guard_script import read_reply, script_input
from ...run import programs
from ...run.hook_program import choose_mask
from ..hook_reply import objections_in_reply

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


# A shell goes on after this, so a script whose jq is missing finds nothing and exits with 0.
_PROGRAM_MISSING = re.compile(
    rb"""
    \d:[ ]                                      # the line number
    (?: \S+:[ ](?:command[ ])?not[ ]found       # dash and bash
      | command[ ]not[ ]found:[ ]\S+            # zsh
    )\r?$
    """,
    re.MULTILINE | re.VERBOSE,
)
# As in `a.sh: 3: Syntax error`. Only the shell starts a line with its own script's name.
_SHELL_ERROR = re.compile(r"(?P<script>.+?): (?:-c: )?(?:line )?\d+: ")
# These programs exit with 2 on an error, which ends a script that has `set -e`.
_TOOL_ERROR = re.compile(
    r"""
      \S+\.py:[ ]error:[ ]                              # Python's argparse
    | jq:[ ](?:error|Unknown)
    | \S+:[ ].*No[ ]such[ ]file[ ]or[ ]directory$       # grep, sed and ls
    """,
    re.VERBOSE,
)


def check(event: Event, guard: RunRule) -> Iterator[Objection]:
    return objections_in_reply(event, guard["name"], lambda: _run_script(event, guard))


def _run_script(event: Event, guard: RunRule) -> Reply:
    plugin = event.plugin
    for file in guard.get("own_files", ()):
        # Python and sh would exit with 2, which looks like a refusal.
        if not os.path.exists(os.path.join(plugin.root, file)):
            raise Failure(f"{file} is missing")
    argv = programs.command_line(event, guard["run"])
    stdin = script_input(event.call, guard["expects"], event.skill)
    english = {"LANGUAGE": "en"}  # bash translates the errors that are sought below
    finished = programs.run(event, argv, guard["timeout"], stdin=stdin, env=english, apart=True)
    mask = choose_mask(event)
    stderr = mask(finished.stderr.text(plugin))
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
    return read_reply(finished.status, stdout or "", stderr, stdin, mask, guard["logs"])


def _ended_in_error(stderr: str, argv: list[str]) -> bool:
    """Whether status 2 came from an error of the shell or of a program, and so is no refusal."""
    last_line = stderr.rpartition("\n")[2]
    if _TOOL_ERROR.match(last_line):
        return True
    error = _SHELL_ERROR.match(last_line)
    return error is not None and os.path.basename(error["script"]) in map(os.path.basename, argv)
