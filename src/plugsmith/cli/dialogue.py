"""Lets a person go back to the previous question with Esc.

The questions are ordinary code, which cannot run backwards. So the answers are recorded, and to go
back, the code is run again from its start with all the answers but the last.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


class GoBack(Exception):
    """The person wants the question before this one."""


@dataclass
class _History:
    answers: list[tuple[str, Any]] = field(default_factory=list)  # each with its question
    position: int = 0  # how many of them this run has used
    # Answers that were taken back, by position and question. They are proposed if it comes again.
    undone: dict[tuple[int, str], Any] = field(default_factory=dict)
    proposed: Mapping[str, Any] = field(default_factory=dict)  # by question; see `revising`


_history: ContextVar[_History] = ContextVar("history")


def converse(questions: Callable[[], T]) -> T:
    """Run the questions. They may run several times, so they must change nothing outside themselves."""
    history = _History()
    token = _history.set(history)
    try:
        while True:
            history.position = 0
            try:
                return questions()
            except GoBack:
                if history.answers:
                    question, undone = history.answers.pop()
                    history.undone[len(history.answers), question] = undone
    finally:
        _history.reset(token)


def answer(question: str, ask: Callable[[Any], T]) -> T:
    """Return the recorded answer, or else call `ask` with an earlier answer to propose, or None."""
    history = _history.get()
    if not is_replaying():
        earlier = history.undone.pop((history.position, question), history.proposed.get(question))
        try:
            history.answers.append((question, ask(earlier)))
        except GoBack:
            history.undone[history.position, question] = earlier
            raise
    history.position += 1
    given: T = history.answers[history.position - 1][1]
    return given


def is_replaying() -> bool:
    """Say whether recorded answers are being used. Whatever would be printed now was printed before."""
    history = _history.get()
    return history.position < len(history.answers)


@contextmanager
def revising(earlier: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Propose the `earlier` answers to the questions in the block.

    After the block, the dictionary that it yields holds the new answers, by their question.
    """
    history = _history.get()
    start = history.position
    given: dict[str, Any] = {}
    history.proposed = earlier
    try:
        yield given
    finally:
        history.proposed = {}
    given.update(history.answers[start : history.position])
