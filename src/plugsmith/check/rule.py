"""A rule, what it finds, and the finding that people see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from plugsmith.host.source import Source, Span
from plugsmith.host.versions import HOSTS

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")  # the most serious first
T = TypeVar("T")


@dataclass(frozen=True)
class Repair:
    """A change to the file of a hit whose meaning is certain: `text[start:end]` becomes `text`."""

    start: int = 0
    end: int = 0
    text: str = ""
    make_executable: bool = False


@dataclass(frozen=True)
class Violation:
    """`what` is the particular mistake. `fix` and `severity` replace the rule's where this case differs."""

    span: Span
    what: str
    fix: str = ""
    repair: Repair | None = None
    severity: Severity | None = None


@dataclass(frozen=True)
class Rule(Generic[T]):
    """An `error` is certain on the reference host. A `warning` rests on script text, or on circumstances."""

    id: str
    severity: Severity
    title: str  # the mistake, in one sentence
    effect: str
    fix: str
    hosts: tuple[str, ...]
    unloads: bool  # the plugin, or a whole file of its hooks, is not loaded
    repairs: bool
    check: Callable[[T], Iterable[Violation]]


def rule(
    id: str,
    severity: Severity,
    *,
    title: str,
    effect: str,
    fix: str,
    hosts: tuple[str, ...] = HOSTS,
    unloads: bool = False,
    repairs: bool = False,
) -> Callable[[Callable[[T], Iterable[Violation]]], Rule[T]]:
    return lambda check: Rule(id, severity, title, effect, fix, hosts, unloads, repairs, check)


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    unloads: bool
    span: Span
    what: str
    effect: str
    fix: str
    repair: Repair | None

    @property
    def path(self) -> Path:
        return self.span.source.path

    @property
    def position(self) -> tuple[int, int]:
        return self.span.source.position(self.span.start)

    @property
    def line(self) -> int:
        return self.position[0]

    @property
    def message(self) -> str:
        return f"{self.what} {self.effect}"


def file_span(path: Path) -> Span:
    """For a finding about a file or folder as such."""
    return Span(Source(path))


def quote(text: object) -> str:
    """A user's word inside a message: on one line, and of bounded length."""
    word = " ".join(str(text)[:200].split())
    return f"`{word if len(word) <= 70 else word[:67] + '...'}`"
