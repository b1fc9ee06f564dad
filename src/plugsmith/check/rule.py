"""The types that rules are made of.

A `Rule` looks for one kind of mistake, and yields a `Violation` for each. Joined with the rule's own texts, a violation
becomes the `Finding` that the user sees.
"""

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
    """What `--fix` does to a violation's file: it puts `text` in place of all from `start` to `end`."""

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
    effect: str  # what happens because of it
    fix: str
    hosts: tuple[str, ...]  # the versions of Claude Code on which it happens
    unloads: bool  # the plugin, or a whole file of its hooks, is not loaded
    repairs: bool  # some of its violations come with a repair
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
    """Turn the decorated function into a rule."""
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
    """Return the span for a violation that is about a whole file or folder."""
    return Span(Source(path))


def quote(text: object) -> str:
    """Put a user's text in backticks for a message, on one line and cut to 70 characters."""
    word = " ".join(str(text)[:200].split())
    if len(word) > 70:
        word = word[:67] + "..."
    return f"`{word}`"


def error_if(is_certain: bool) -> Severity:
    """A mistake that we cannot be sure of is only a warning."""
    return "error" if is_certain else "warning"


def note_if(is_harmless: bool) -> Severity:
    """A warning becomes a note where the author probably chose this, or little comes of it."""
    return "note" if is_harmless else "warning"
