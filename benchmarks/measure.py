"""What the benchmarks share: timing, running a command, and a row of the report."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """One row of the report. `value` must stay at or under `limit`, or with `at_least`, at or over it."""

    what: str
    value: float
    limit: float | None = None
    unit: str = "x"
    at_least: bool = False

    @property
    def met(self) -> bool:
        if self.limit is None:
            return True
        if self.at_least:
            return self.value >= self.limit
        return self.value <= self.limit


def paired(*subjects: Callable[[], object], rounds: int = 9) -> list[float]:
    """Return each subject's median wall time in seconds, after one round of warming up.

    The subjects take turns, so that a busy moment costs them all the same.
    """
    times: list[list[float]] = [[] for _ in subjects]
    for _ in range(rounds + 1):
        for subject, taken in zip(subjects, times, strict=True):
            start = time.perf_counter()
            subject()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def command(name: str, *args: str | Path, cwd: Path | None = None, status: int = 0) -> str:
    """Run a program of this environment, such as `plugin-new` or `python`, and return its output."""
    program = Path(sys.executable).with_name(name)
    env = dict(os.environ)
    for variable in ("PLUGSMITH_TEMPLATE", "PYTHONDONTWRITEBYTECODE"):  # they would change the times
        env.pop(variable, None)
    done = subprocess.run(
        [program, *args],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode != status:
        raise RuntimeError(f"{name} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout
