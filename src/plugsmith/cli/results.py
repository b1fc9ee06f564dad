"""What plugin-test prints: a line a test, the reasons for a failure, and a counter while it waits."""

import itertools
import json
import re
import sys
import textwrap
import threading
import time
from collections.abc import Iterable

from plugsmith.cli.output import paint, plain, say, show_error, wrap
from plugsmith.errors import UserError
from plugsmith.prove.fail_closed import OPEN
from plugsmith.prove.outcome import Outcome, hook_output

_WORDS = {"pass": ("ok", "green"), "fail": ("FAIL", "red"), "note": ("note", "yellow")}
_INDENT = " " * 8
_NAME_WIDTH = 36


class Results:
    def __init__(self, verbose: bool, *, as_json: bool = False) -> None:
        self.verbose, self.as_json = verbose, as_json
        self.suites: list[tuple[str, float, list[Outcome]]] = []
        self._bad_input = False
        self._start = time.monotonic()
        self._tried = 0
        self._printing = threading.Lock()

    def tick(self) -> None:
        """Called from the sessions' threads."""
        with self._printing:
            self._tried += 1
            self._status(f"  {self._tried} tried ...")

    def show(self, count: str, title: str, outcomes: Iterable[Outcome]) -> None:
        start = time.monotonic()
        shown: list[Outcome] = []
        self._status(f"{count}{title} ..."[:79])
        try:
            for group, members in itertools.groupby(outcomes, lambda outcome: outcome.group):
                if not shown:
                    self._say("\n" * bool(self.suites) + paint(count + title, bold=True))
                for at, outcome in enumerate(members):
                    if at == 0:
                        columns = "".join(f"{fault:9}" for fault in outcome.cells)
                        self._say(f"\n{group:{len(_INDENT) + _NAME_WIDTH + 1}}{columns}".rstrip())
                    shown.append(outcome)
                    self._say("\n".join([_headline(outcome), *self._reasons(outcome)]))
        finally:
            self._status("")
        if shown:
            self.suites.append((title, time.monotonic() - start, shown))

    def show_error(self, count: str, name: str, error: UserError) -> None:
        self._say("\n" * bool(self.suites) + paint(count + name, bold=True))
        show_error(error)
        self._bad_input = True
        self.suites.append((name, 0, [Outcome("Input", "its files", "fail", error.what, error.fix, error.where)]))

    def finish(self) -> int:
        """The summary, and the exit status."""
        statuses = [outcome.status for *_, outcomes in self.suites for outcome in outcomes]
        status = 2 if self._bad_input else int("fail" in statuses)
        if self.as_json:
            say(json.dumps({"suites": [_suite_json(*each) for each in self.suites]}, indent=2))
            return status
        say()
        for title, _, outcomes in self.suites if len(self.suites) > 1 else ():
            failed = any(outcome.status == "fail" for outcome in outcomes)
            say(_headline(Outcome("", title, "fail" if failed else "pass")))
        failures, notes = statuses.count("fail"), statuses.count("note")
        counts = [f"{failures} failed"] * bool(failures) + [f"{statuses.count('pass')} passed"]
        counts += [f"{notes} note{'s' * (notes > 1)}"] * bool(notes)
        summary = f"{', '.join(counts)} in {time.monotonic() - self._start:.1f} s"
        say(paint(summary, "red" if failures else "green", bold=True))
        return status

    def _reasons(self, outcome: Outcome) -> list[str]:
        text = f"{outcome.where}: {outcome.detail}" if outcome.where and outcome.detail else outcome.detail
        lines = [wrap(line, _INDENT) for line in text.splitlines()]
        if outcome.status != "pass" or self.verbose:
            lines += [paint(textwrap.indent(hook_output(answer), _INDENT), dim=True) for answer in outcome.hooks]
        return lines + ([wrap(outcome.fix, _INDENT + " " * 5, first=f"{_INDENT}fix: ")] if outcome.fix else [])

    def _say(self, text: str) -> None:
        with self._printing:
            self._status("")
            if not self.as_json:
                say(text)

    def _status(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{plain(text)}", end="", file=sys.stderr, flush=True)


def _suite_json(title: str, seconds: float, outcomes: list[Outcome]) -> dict[str, object]:
    fields = ("group", "name", "status", "detail", "fix", "where", "remark")
    tests = [{field: getattr(outcome, field) for field in fields} for outcome in outcomes]
    return {"name": title, "seconds": round(seconds, 2), "tests": tests}


def _headline(outcome: Outcome) -> str:
    word, color = _WORDS[outcome.status]
    name = plain(f"{outcome.name} {outcome.remark}".rstrip())
    if outcome.cells:
        if len(name) > _NAME_WIDTH:  # cut between two of a matcher's names, where it has them
            name = re.sub(r"(?<=\|)[^|]*$", "", name[: _NAME_WIDTH - 3]) + "..."
        name = f"{name:{_NAME_WIDTH}} "
        name += "".join(
            paint(cell, "red" if cell == OPEN else None) + " " * (9 - len(cell)) for cell in outcome.cells.values()
        )
    return f"  {paint(f'{word:4}', color)}  {name}".rstrip()
