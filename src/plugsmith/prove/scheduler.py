"""Runs a proof's sessions side by side, on Claude Code or on another agent."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from plugsmith.prove import process
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.batches import make_batches
from plugsmith.prove.verdicts import Observation, Observations
from plugsmith.prove.workspace import Target, Workspace

# Runs one session of an agent, and returns an observation for at least one of the attempts.
TrySession = Callable[[Workspace, list[Attempt]], Observations]

# There are more threads than cores, since the test of a hanging hook only waits.
_THREADS = min((os.cpu_count() or 1) + 2, 8)


def try_batch(try_session: TrySession, target: Target, attempts: list[Attempt]) -> Observations:
    """Try the attempts in one session. If a hook ends it early, the rest get a new one."""
    observations: Observations = {}
    while attempts:
        with target.workspace() as workspace:
            try:
                observations |= try_session(workspace, attempts)
            except TimeoutError as error:
                # A hook that hangs only on a variation must not fail the scenarios beside it.
                suspects = [attempt for attempt in attempts if attempt.is_variation] or attempts
                timed_out = Observation(None, f"{error} Does a hook hang?")
                observations |= dict.fromkeys(suspects, timed_out)
        attempts = [attempt for attempt in attempts if attempt not in observations]
    return observations


class Scheduler:
    """Tries attempts in the background.

    A task in `pool` may wait only for tasks that were submitted before it. Otherwise all threads
    could be waiting for tasks that have no thread.
    """

    def __init__(self, try_session: TrySession, target: Target, pool: ThreadPoolExecutor) -> None:
        self.pool = pool
        self._try_session = try_session
        self._target = target
        self._futures: dict[Attempt, Future[Observations]] = {}

    def start(self, attempts: Iterable[Attempt]) -> None:
        """Start sessions for those of the attempts that have none yet."""
        new = [attempt for attempt in dict.fromkeys(attempts) if attempt not in self._futures]
        for batch in make_batches(new):
            future = self.pool.submit(try_batch, self._try_session, self._target, batch)
            self._futures.update(dict.fromkeys(batch, future))

    def wait_for(self, attempts: Iterable[Attempt]) -> Observations:
        return {attempt: self._futures[attempt].result()[attempt] for attempt in attempts}


@contextlib.contextmanager
def open_scheduler(try_session: TrySession, target: Target) -> Iterator[Scheduler]:
    """Yield a scheduler, and end all its sessions when the block is left, as on Ctrl-C."""
    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield Scheduler(try_session, target, pool)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        target.stopped.set()
        process.end_all()
        pool.shutdown()
