"""What a hook's process tells its launcher, which passes the answer on to the agent.

The launcher reads this process's standard output, and acts on the last line:

    70 JSON              the call may go on, and JSON is the answer for the host
    71 JSON              the call is refused
    judging EVENT GUARD  the process was ended while it judged; the launcher starts another one to say so
    failed CAUSE         a helper failed at an event where the host shows nothing but a failure
    damaged CAUSE        a file of the runtime is not as it was written
"""

from __future__ import annotations

import sys

from .hosts.claude_code import plain_answer, write_answer
from .hosts.jsonio import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .hosts.neutral import Answer, HookInput
    from .plugin import InstalledPlugin

GO_ON = 70
REFUSED = 71


def tell_launcher(line: str) -> None:
    sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def send_answer(plugin: InstalledPlugin, call: HookInput, answer: Answer) -> None:
    """Send the answer as it stands. If another is sent later, that one counts."""
    if answer.relayed:
        _tell_agent(plugin, call, *answer.relayed)
        return
    if answer.notices and not answer.refusals and not call.shows_notices:
        notices = plugin.mask(" ".join(answer.notices))
        tell_launcher("failed " + " ".join(notices.splitlines()))
        return
    plain = plain_answer(call, answer)
    if plain is not None:
        _tell_agent(plugin, call, False, plugin.mask(plain))
        return
    if answer.refusals:  # old hosts show stderr, and new ones the JSON
        print(plugin.mask("\n".join(answer.refusals)), file=sys.stderr, flush=True)
    body = write_answer(call, answer, plugin.mask)
    _tell_agent(plugin, call, bool(answer.refusals), dumps(body) if body else "")


def send_fallback(plugin: InstalledPlugin, call: HookInput, answer: Answer) -> None:
    """Send the answer that is to count if a helper runs into the deadline: the verdict so far, and a notice."""
    report_helper_failure(plugin, answer, "it timed out")
    send_answer(plugin, call, answer)
    answer.notices.pop()


def report_helper_failure(plugin: InstalledPlugin, answer: Answer, cause: str) -> None:
    answer.notices.append(f"{plugin.name}: a helper failed: {cause}.")


def _tell_agent(plugin: InstalledPlugin, call: HookInput, blocks: bool, line: str) -> None:
    blocks, line = plugin.agent.translate_answer(call, blocks, line)
    status = REFUSED if blocks else GO_ON
    tell_launcher(f"{status} {line}")
