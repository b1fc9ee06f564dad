"""One hook call: read the input, judge it, let the observers have their turn, and answer.

The launcher reads this process's standard output, and acts on the last line:

    70 JSON              the call may go on, and JSON is the answer for the host
    71 JSON              the call is refused
    judging EVENT GUARD  the process was ended while it judged; the launcher starts another one to say so
    failed CAUSE         a helper failed at an event where the host shows nothing but a failure
    damaged CAUSE        a file of the runtime is not as it was written
"""

from __future__ import annotations

import gc
import sys
import time

from .disk.paths import environment, system  # type: ignore[attr-defined]
from .errors import Failure
from .hosts.claude_code import plain_answer, write_answer
from .hosts.jsonio import dumps, read_payload
from .hosts.neutral import Answer, HookInput
from .judge.event import Event
from .plugin import FOLDER, OVERRIDE_COMMAND, InstalledPlugin
from .start.deadline import SECONDS, TIMED_OUT, set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from .judge.verdict import Objection
    from .rules import GuardRule, Rules

GO_ON, REFUSED = 70, 71
SECONDS_FOR_A_PATCH = 60


def main(runtime: str, rules: Rules, cache: str, python: str, mode: str, *arguments: str) -> None:
    gc.disable()  # the process is short-lived, and collecting would double the time of a large call
    set_deadline(SECONDS)
    plugin = InstalledPlugin(runtime[: -len(FOLDER) - 1], rules, environment(), cache, python)
    if mode != "python-guard":  # which is told its project by the process that starts it
        plugin.rules = plugin.agent.prepare(rules, plugin.environ)
    if mode == "python-guard":
        from .run.python_guard import serve

        serve(plugin, *arguments)
    elif mode == "sink":
        from .run import sink

        sink.serve(plugin)
    else:
        HookRun(plugin).run(mode, *arguments)
    system._exit(0)  # all is flushed, and tearing the interpreter down takes time


class HookRun:
    def __init__(self, plugin: InstalledPlugin) -> None:
        self.plugin = plugin
        self.call = HookInput("", {})
        self.answer = Answer()
        self.judging = ""  # the guard that was asked last
        self.reported: list[tuple[HookInput, list[dict[str, str]]]] = []  # for the sinks

    def run(self, mode: str, *arguments: str) -> None:
        if mode == "unfinished":
            self.report_unfinished(*arguments)
        elif mode == "observe":
            self.observe(*map(int, arguments))
        else:
            self.guard()
        self._send()
        self._turn_to(self.call)
        if self.reported and self.plugin.rules["sinks"]:
            from .run.sink import hand_over

            for call, reports in self.reported:
                hand_over(self.plugin, call.payload, reports)

    def guard(self) -> None:
        """Judge the call, and serve the observers unless it is refused. Any failure to judge refuses it."""
        _tell_launcher("judging")
        try:
            events = self._read_events()
            self._judge_all(events)
        except BaseException as error:
            self._refuse_unjudged(_cause(error))
        if not self.answer.refusals:
            self._observe_all(events, process=0)

    def observe(self, process: int = 0) -> None:
        """Serve detectors, helpers and actions. Nothing here can stop the call."""
        self._leave_fallback()
        try:
            events = self._read_events()
            if all(self._is_my_turn(event, process) for event in events):
                self._observe_all(events, process)
        except BaseException as error:
            self._report_helper(_cause(error))

    def report_unfinished(self, last_line: str, status: str) -> None:
        """Refuse the call on behalf of a process that was ended, most likely by its deadline."""
        _, self.call.name, self.judging = [*last_line.split(), "", ""][:3]
        who = f"the guard {self.judging}" if self.judging else "it"
        if int(status) == TIMED_OUT:
            self._refuse_unjudged(f"{who} timed out after {SECONDS} s")
        else:
            self._refuse_unjudged(f"{who} was ended with status {status}")

    def _read_events(self) -> list[Event]:
        """Usually one. A patch has one for each file."""
        calls = self.plugin.agent.read_calls(read_payload(), self.plugin.rules, self.plugin.environ)
        if calls:
            self.call = calls[0]
        return [Event(call, self.plugin) for call in calls]

    def _turn_to(self, call: HookInput) -> None:
        """Keep the reports so far with the call that they are about."""
        if self.answer.reports:
            self.reported.append((self.call, self.answer.reports))
            self.answer.reports = []
        self.call = call

    def _judge_all(self, events: list[Event]) -> None:
        """Until one is refused. Each has a deadline of its own, and the time for all is limited here."""
        deadline = time.monotonic() + SECONDS_FOR_A_PATCH
        for event in self._with_patches_in_shell(events):
            if time.monotonic() > deadline:
                raise Failure("it changes too many files to judge in time. Split it")
            if event is not events[0]:
                set_deadline(SECONDS)
            self._turn_to(event.call)
            self._judge(event)
            if self.answer.refusals:
                return

    def _with_patches_in_shell(self, events: list[Event]) -> Iterator[Event]:
        for event in events:
            yield event
            may_patch = "apply" in (event.call.command or "") and self.plugin.agent.RUNS_PATCHES
            if may_patch and any(guard["reads_shell"] for guard in self.plugin.rules["guards"]):
                from .hosts.restate import patches_in_shell

                yield from (Event(call, self.plugin) for call in patches_in_shell(event.call, event.commands))

    def _observe_all(self, events: list[Event], process: int) -> None:
        for event in events:
            is_refused = self.answer.relayed and self.answer.relayed[0]
            if not event.call.is_implied and not is_refused:
                self._turn_to(event.call)
                self._serve_observers(event, process)
        if len(events) > 1:  # what is said of each file alike is said once
            self.answer.context = list(dict.fromkeys(self.answer.context))
            self.answer.notices = list(dict.fromkeys(self.answer.notices))

    def _judge(self, event: Event) -> None:
        from .judge.decide import decide, objections

        def announced(event: Event, guard: GuardRule) -> Iterable[Objection]:
            _tell_launcher(f"judging {event.name} {guard['name']}")
            self.judging = guard["name"]
            if "timeout" in guard:
                set_deadline(guard["timeout"] + SECONDS)
            return objections(event, guard)

        if not self.call.can_block:
            raise Failure(f"its input is a {event.name} event, which no guard judges")
        verdicts = decide(event, announced)
        self.answer.context += event.context
        if verdicts:
            from .run.verdicts import announce

            announce(event, verdicts, self.answer)

    def _is_my_turn(self, event: Event, process: int) -> bool:
        if not event.tool and not self.call.skill and not self.call.attaches:
            return True
        if not event.applicable(self.plugin.rules["guards"]):
            return True
        if process == 0:  # the host also matches a tool's former name; the guards' process serves this call
            return False
        from .judge.decide import decide, objections, outcome

        def without_scripts(event: Event, guard: GuardRule) -> Iterable[Objection]:
            """A script runs once for a call. One that refuses only the first time would spend its refusal here."""
            return () if "run" in guard else objections(event, guard)

        return outcome(event, decide(event, without_scripts)) != "block"

    def _serve_observers(self, event: Event, process: int) -> None:
        rules = self.plugin.rules
        helpers = [rule for rule in event.applicable(rules["helpers"]) if rule["process"] == process]
        try:
            if process == 0:
                self._serve_first_process(event)
            if helpers:
                from .run.helpers import assist

                self._leave_fallback()
                assist(event, helpers, self.answer)
        except BaseException as error:
            self._report_helper(_cause(error))

    def _serve_first_process(self, event: Event) -> None:
        rules = self.plugin.rules
        command = self.call.command or ""
        may_be_typing = self.call.can_block and any(mark + OVERRIDE_COMMAND in command for mark in ":/")
        if rules["overrides"] and (event.is_override or self.call.schedules or may_be_typing):
            from .run import override

            override.serve(event, self.answer)
        if event.applicable(rules["detectors"]) and not event.is_override:
            from .run.detectors import detect

            self._leave_fallback()
            detect(event, self.answer)
        if event.applicable(rules["actions"]) and "request" in command:
            from .run.actions import respond

            self.answer.output = respond(event)
        masks: list[Any] = event.applicable(rules["masks"])
        if masks:
            from .run.output_mask import hide_secrets

            hide_secrets(event, masks, self.answer)
        if event.name == "SessionStart":
            from .run.health import missing_guard_files, unset_sink_secrets

            self.answer.notices += [*missing_guard_files(self.plugin), *unset_sink_secrets(self.plugin)]
            if any(guard.get("preset") == "delete" for guard in rules["guards"]):
                from .judge.session import record_start

                record_start(event)

    def _refuse_unjudged(self, cause: str) -> None:
        from .run.verdicts import announce_failure

        announce_failure(self.plugin, self.judging, cause, self.answer)

    def _report_helper(self, cause: str) -> None:
        self.answer.notices.append(f"{self.plugin.name}: a helper failed: {cause}.")

    def _leave_fallback(self) -> None:
        """Should an observer run into the deadline, the verdict so far stands."""
        self._report_helper("it timed out")
        self._send()
        self.answer.notices.pop()

    def _send(self) -> None:
        """A refusal goes to stderr for old hosts, and into the JSON so that new ones show it without the command."""
        refusals, notices = self.answer.refusals, self.answer.notices
        if self.answer.relayed:
            self._tell_agent(*self.answer.relayed)
            return
        if notices and not refusals and not self.call.shows_notices:
            _tell_launcher("failed " + " ".join(self.plugin.mask(" ".join(notices)).splitlines()))
            return
        plain = plain_answer(self.call, self.answer)
        if plain is not None:
            self._tell_agent(False, self.plugin.mask(plain))
            return
        if refusals:
            print(self.plugin.mask("\n".join(refusals)), file=sys.stderr, flush=True)
        body = write_answer(self.call, self.answer, self.plugin.mask)
        self._tell_agent(bool(refusals), dumps(body) if body else "")

    def _tell_agent(self, blocks: bool, line: str) -> None:
        blocks, line = self.plugin.agent.own_answer(self.call, blocks, line)
        _tell_launcher(f"{REFUSED if blocks else GO_ON} {line}")


def _tell_launcher(line: str) -> None:
    sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def _cause(error: BaseException) -> str:
    text = str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"
    return text.rstrip(".")
