"""One hook call: read the input, judge it, let the observers have their turn, and answer."""

from __future__ import annotations

import gc
import time

from .disk.paths import environment, system  # type: ignore[attr-defined]
from .errors import Failure, cause_of
from .hosts.jsonio import read_payload
from .hosts.neutral import Answer, HookInput
from .judge.event import Event
from .observers import may_observe, serve_observers
from .plugin import RUNTIME_FOLDER, InstalledPlugin
from .reply import report_helper_failure, send_answer, send_fallback, tell_launcher
from .start.deadline import SECONDS, SECONDS_FOR_A_PATCH, TIMED_OUT, set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .hosts.neutral import Report
    from .judge.verdict import Objection
    from .rules import GuardRule, Rules


def main(runtime: str, rules: Rules, cache: str, python: str, mode: str, *arguments: str) -> None:
    """`mode` is guard, observe or unfinished when the launcher starts it.

    The runtime itself starts the other two.
    """
    gc.disable()  # the process is short-lived, and collecting would double the time of a large call
    set_deadline(SECONDS)
    plugin = InstalledPlugin(runtime[: -len(RUNTIME_FOLDER) - 1], rules, environment(), cache, python)
    if mode != "python-guard":  # which is told its project by the process that starts it
        plugin.rules = plugin.agent.prepare(rules, plugin.environ)
    if mode == "python-guard":
        from .run.python_guard_process import answer_for

        answer_for(read_payload(), plugin, *arguments)
    elif mode == "sink":
        from .run import sink

        sink.serve(plugin)
    else:
        HookRun(plugin).run(mode, *arguments)
    system._exit(0)  # all is flushed, and tearing the interpreter down takes time


class HookRun:
    """Serves one input from the agent.

    That is usually one call, but a patch counts as a call for each of its files.
    """

    def __init__(self, plugin: InstalledPlugin) -> None:
        self.plugin = plugin
        self.call = HookInput("", {})  # the one that is being served
        self.answer = Answer()
        self.last_guard = ""  # the name of the guard that was asked last
        # Each call's reports, for the sinks.
        self.reported: list[tuple[HookInput, list[Report]]] = []

    def run(self, mode: str, *arguments: str) -> None:
        if mode == "unfinished":
            self.report_unfinished(*arguments)
        elif mode == "observe":
            self.observe(*map(int, arguments))
        else:
            self.guard()
        send_answer(self.plugin, self.call, self.answer)
        self._set_reports_aside()
        if self.reported and self.plugin.rules["sinks"]:
            from .run.sink import hand_over

            for call, reports in self.reported:
                hand_over(self.plugin, call.payload, reports)

    def guard(self) -> None:
        """Judge the call, and serve the observers unless it is refused.

        Any failure to judge refuses it.
        """
        tell_launcher("judging")
        try:
            events = self._read_events()
            self._judge_until_refused(events)
        except BaseException as error:
            self._refuse_unjudged(cause_of(error))
        if not self.answer.refusals:
            self._observe_all(events, process=0)

    def observe(self, process: int = 0) -> None:
        """Serve detectors, helpers and actions. Nothing here can stop the call."""
        send_fallback(self.plugin, self.call, self.answer)
        try:
            events = self._read_events()
            if all(may_observe(event, process) for event in events):
                self._observe_all(events, process)
        except BaseException as error:
            report_helper_failure(self.plugin, self.answer, cause_of(error))

    def report_unfinished(self, last_line: str, status: str) -> None:
        """Refuse the call on behalf of a process that was ended, most likely by its deadline."""
        _, _, event_and_guard = last_line.strip().partition(" ")
        self.call.name, _, self.last_guard = event_and_guard.partition(" ")
        who = f"the guard {self.last_guard}" if self.last_guard else "it"
        if int(status) == TIMED_OUT:
            self._refuse_unjudged(f"{who} timed out after {SECONDS} s")
        else:
            self._refuse_unjudged(f"{who} was ended with status {status}")

    def _read_events(self) -> list[Event]:
        plugin = self.plugin
        calls = plugin.agent.read_calls(read_payload(), plugin.rules, plugin.environ)
        if calls:
            self.call = calls[0]
        return [Event(call, plugin) for call in calls]

    def _set_reports_aside(self) -> None:
        """Keep the reports so far with the call that they are about."""
        if self.answer.reports:
            self.reported.append((self.call, self.answer.reports))
            self.answer.reports = []

    def _switch_to(self, call: HookInput) -> None:
        self._set_reports_aside()
        self.call = call

    def _judge_until_refused(self, events: list[Event]) -> None:
        """Each event has a deadline of its own, and the time for all of them is limited here."""
        deadline = time.monotonic() + SECONDS_FOR_A_PATCH
        for event in self._with_patches_in_shell(events):
            if time.monotonic() > deadline:
                raise Failure("it changes too many files to judge in time. Split it")
            if event is not events[0]:
                set_deadline(SECONDS)
            self._switch_to(event.call)
            self._judge(event)
            if self.answer.refusals:
                return

    def _with_patches_in_shell(self, events: list[Event]) -> Iterator[Event]:
        """Yield the events. After one that runs Codex's `apply_patch`, add one for each file."""
        for event in events:
            yield event
            may_patch = "apply" in (event.call.command or "") and self.plugin.agent.RUNS_PATCHES
            if may_patch and any(guard["reads_shell"] for guard in self.plugin.rules["guards"]):
                from .hosts.restate import patches_in_shell

                for call in patches_in_shell(event.call, event.commands):
                    yield Event(call, self.plugin)

    def _judge(self, event: Event) -> None:
        from .judge.decide import decide

        if not self.call.can_block:
            raise Failure(f"its input is a {event.name} event, which no guard judges")
        verdicts = decide(event, self._ask_guard)
        self.answer.context += event.context
        if verdicts:
            from .run.verdicts import announce

            announce(event, verdicts, self.answer)

    def _ask_guard(self, event: Event, guard: GuardRule) -> Iterable[Objection]:
        """The guard's objections.

        The launcher learns its name first, so that it can be blamed for a hang.
        """
        from .judge.decide import objections

        tell_launcher(f"judging {event.name} {guard['name']}")
        self.last_guard = guard["name"]
        if "timeout" in guard:
            set_deadline(guard["timeout"] + SECONDS)
        return objections(event, guard)

    def _observe_all(self, events: list[Event], process: int) -> None:
        answer = self.answer
        for event in events:
            is_refused = answer.relayed and answer.relayed[0]
            if not event.call.is_implied and not is_refused:
                self._switch_to(event.call)
                serve_observers(event, process, answer)
        if len(events) > 1:  # what is said of each file alike is said once
            answer.context = list(dict.fromkeys(answer.context))
            answer.notices = list(dict.fromkeys(answer.notices))

    def _refuse_unjudged(self, cause: str) -> None:
        from .run.verdicts import announce_failure

        announce_failure(self.plugin, self.last_guard, cause, self.answer)
