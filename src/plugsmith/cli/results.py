"""Prints plugin-test's results: a line for each test, why one failed, and a counter while it waits."""

import json
import sys
import textwrap
import threading
import time
from collections import Counter
from collections.abc import Iterable

from plugsmith.cli.output import paint, plain, say, show_error, wrap
from plugsmith.errors import UserError
from plugsmith.prove.fail_closed import OPEN
from plugsmith.prove.outcome import Outcome, hook_output
from plugsmith.words import counted

_WORDS = {"pass": ("ok", "green"), "fail": ("FAIL", "red"), "note": ("note", "yellow")}
_INDENT = " " * 8
_NAME_WIDTH = 36
_CELL_WIDTH = 9


class Results:
    """The outcomes so far. A suite is all the tests of one plugin on one build of an agent."""

    def __init__(self, verbose: bool, *, as_json: bool = False) -> None:
        self.verbose = verbose
        self.as_json = as_json
        self.suites: list[tuple[str, float, list[Outcome]]] = []
        self._bad_input = False
        self._start = time.monotonic()
        self._tried = 0
        self._printing = threading.Lock()

    def tick(self) -> None:
        """Count one more attempt. The sessions call this from their own threads."""
        with self._printing:
            self._tried += 1
            self._show_progress(f"  {self._tried} tried ...")

    def show(self, progress: str, title: str, outcomes: Iterable[Outcome]) -> None:
        """Print a suite's outcomes as they come. `progress` is a prefix such as "[2/5] "."""
        start = time.monotonic()
        finished: list[Outcome] = []
        self._show_progress(f"{progress}{title} ..."[:79])
        try:
            for outcome in outcomes:
                if not finished:
                    self._show_title(progress + title)
                if not finished or outcome.group != finished[-1].group:
                    self._say("\n" + _group_heading(outcome))
                finished.append(outcome)
                self._say("\n".join([_headline(outcome), *self._reasons(outcome)]))
        finally:
            self._show_progress("")
        if finished:
            self.suites.append((title, time.monotonic() - start, finished))

    def show_error(self, progress: str, name: str, error: UserError) -> None:
        """Report a plugin that could not be tested at all."""
        self._show_title(progress + name)
        show_error(error)
        self._bad_input = True
        outcome = Outcome("Input", "its files", "fail", error.what, error.fix, error.where)
        self.suites.append((name, 0, [outcome]))

    def finish(self) -> int:
        """Print the summary, and return the exit status."""
        counts: Counter[str] = Counter()
        for _, _, outcomes in self.suites:
            counts.update(outcome.status for outcome in outcomes)
        if self.as_json:
            say(json.dumps({"suites": [_suite_json(*each) for each in self.suites]}, indent=2))
        else:
            self._show_summary(counts)
        if self._bad_input:
            return 2
        return 1 if counts["fail"] else 0

    def _show_summary(self, counts: Counter[str]) -> None:
        say()
        if len(self.suites) > 1:
            for title, _, outcomes in self.suites:
                has_failed = any(outcome.status == "fail" for outcome in outcomes)
                say(_headline(Outcome("", title, "fail" if has_failed else "pass")))
        totals = [f"{counts['pass']} passed"]
        if counts["fail"]:
            totals.insert(0, f"{counts['fail']} failed")
        if counts["note"]:
            totals.append(counted(counts["note"], "note"))
        color = "red" if counts["fail"] else "green"
        seconds = time.monotonic() - self._start
        say(paint(f"{', '.join(totals)} in {seconds:.1f} s", color, bold=True))

    def _show_title(self, title: str) -> None:
        if self.suites:
            self._say("")
        self._say(paint(title, bold=True))

    def _reasons(self, outcome: Outcome) -> list[str]:
        text = outcome.detail
        if text and outcome.where:
            text = f"{outcome.where}: {text}"
        lines = [wrap(line, _INDENT) for line in text.splitlines()]
        if outcome.status != "pass" or self.verbose:
            for answer in outcome.hooks:
                lines.append(paint(textwrap.indent(hook_output(answer), _INDENT), dim=True))
        if outcome.fix:
            label = f"{_INDENT}fix: "
            lines.append(wrap(outcome.fix, " " * len(label), first=label))
        return lines

    def _say(self, text: str) -> None:
        with self._printing:
            self._show_progress("")
            if not self.as_json:
                say(text)

    def _show_progress(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{plain(text)}", end="", file=sys.stderr, flush=True)


def _suite_json(title: str, seconds: float, outcomes: list[Outcome]) -> dict[str, object]:
    fields = ("group", "name", "status", "detail", "fix", "where", "remark")
    tests = [{field: getattr(outcome, field) for field in fields} for outcome in outcomes]
    return {"name": title, "seconds": round(seconds, 2), "tests": tests}


def _group_heading(first: Outcome) -> str:
    """Name the group of tests, and its columns if it is a table."""
    columns = "".join(fault.ljust(_CELL_WIDTH) for fault in first.cells)
    return (first.group.ljust(len(_INDENT) + _NAME_WIDTH + 1) + columns).rstrip()


def _headline(outcome: Outcome) -> str:
    word, color = _WORDS[outcome.status]
    text = plain(f"{outcome.name} {outcome.remark}".rstrip())
    if outcome.cells:
        text = _table_row(text, outcome.cells.values())
    return f"  {paint(word.ljust(4), color)}  {text}".rstrip()


def _table_row(name: str, cells: Iterable[str]) -> str:
    if len(name) > _NAME_WIDTH:
        name = name[: _NAME_WIDTH - len("...")]
        if "|" in name:  # cut between two of a matcher's names
            name = name[: name.rindex("|") + 1]
        name += "..."
    row = name.ljust(_NAME_WIDTH + 1)
    for cell in cells:
        color = "red" if cell == OPEN else None
        row += paint(cell, color) + " " * (_CELL_WIDTH - len(cell))
    return row
