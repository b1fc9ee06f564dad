"""Going back a step. The answers are recorded, and the questions are run again with all but the last of them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


class GoBack(Exception):
    """The person wants the question before this one."""


@dataclass
class _Record:
    answers: list[tuple[str, Any]] = field(default_factory=list)  # each with its question
    position: int = 0
    undone: dict[tuple[int, str], Any] = field(default_factory=dict)  # proposed when their question comes again
    proposed: Mapping[str, Any] = field(default_factory=dict)


_record: ContextVar[_Record] = ContextVar("record")


def converse(questions: Callable[[], T]) -> T:
    """`questions` may run several times, so it must change nothing outside itself."""
    record = _Record()
    token = _record.set(record)
    try:
        while True:
            record.position = 0
            try:
                return questions()
            except GoBack:
                if record.answers:
                    question, undone = record.answers.pop()
                    record.undone[len(record.answers), question] = undone
    finally:
        _record.reset(token)


def answer(question: str, ask: Callable[[Any], T]) -> T:
    """The recorded answer, or else a new one. `ask` gets an earlier answer to propose, or None."""
    record = _record.get()
    if not is_replaying():
        earlier = record.undone.pop((record.position, question), record.proposed.get(question))
        try:
            record.answers.append((question, ask(earlier)))
        except GoBack:
            record.undone[record.position, question] = earlier
            raise
    record.position += 1
    given: T = record.answers[record.position - 1][1]
    return given


def is_replaying() -> bool:
    """While it is, what would be printed has been printed before."""
    record = _record.get()
    return record.position < len(record.answers)


@contextmanager
def revising(earlier: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Proposes the `earlier` answers, by their question. Afterwards, what it yields holds the new ones."""
    record = _record.get()
    start, given = record.position, dict[str, Any]()
    record.proposed = earlier
    try:
        yield given
    finally:
        record.proposed = {}
    given.update(record.answers[start : record.position])
