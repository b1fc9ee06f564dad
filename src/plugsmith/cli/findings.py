"""Findings for people: where, the line itself, what happens, and the fix."""

import shutil
from collections import Counter
from collections.abc import Sequence

from plugsmith.check.rule import Finding, Severity
from plugsmith.cli.output import paint, plain, say, width_of, wrap
from plugsmith.errors import shown

_COLORS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}


def show_findings(findings: Sequence[Finding], *, err: bool = False) -> None:
    for finding in findings:
        say("\n".join([*_lines(finding), ""]), err=err)


def count(findings: Sequence[Finding]) -> str:
    """Such as "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[severity], severity) for severity in _COLORS if counts[severity])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _lines(finding: Finding) -> list[str]:
    color, (line, column) = _COLORS[finding.severity], finding.position
    label = f"{finding.severity}[{finding.rule}]{' [*]' if finding.repair else ''}:"
    heading = paint(label, color, bold=True) + wrap(finding.what, "  ", first=f"{label} ").removeprefix(label)
    margin = " " * len(str(line))
    where = shown(finding.path).replace("\n", "\\n")
    lines = [heading, f"{margin}{paint('-->', 'blue')} {plain(where)}:{line}:{column}"]
    if finding.span.end > finding.span.start:
        before, marked, after = _excerpt(finding, shutil.get_terminal_size().columns - len(margin) - 3)
        lines.append(f"{paint(f'{line} |', 'blue')} {before}{marked}{after}")
        lines.append(
            f"{paint(f'{margin} |', 'blue')} {' ' * width_of(before)}{paint('^' * max(width_of(marked), 1), color)}"
        )
    indent = f"{margin}   "
    return [
        *lines,
        wrap(finding.effect, indent, first=f"{margin} = "),
        wrap(f"fix: {finding.fix}", indent, first=f"{margin} = "),
    ]


def _excerpt(finding: Finding, room: int) -> tuple[str, str, str]:
    """The line around the marked text, cut to fit."""
    text, start, room = finding.span.source.text, finding.span.start, max(room, 40)
    end = min(finding.span.end, start + room)
    before = _visible(text[max(0, start - room) : start].rpartition("\n")[2]).lstrip()
    marked, ends_line, _ = text[start:end].partition("\n")
    after = "" if ends_line else _visible(text[end : end + room].partition("\n")[0].rstrip())
    marked = _visible(marked.rstrip() or marked)
    if len(before) > (lead := max(room - len(marked) - len(after), room // 3)):
        before = "..." + before[3 - lead :]
    left = room - len(before)
    if len(marked) + len(after) > left:
        return before, marked[: left - 3], after[: max(0, left - 3 - len(marked))] + "..."
    return before, marked, after


def _visible(text: str) -> str:
    return plain(text.replace("\t", " ").replace("\ufeff", "<BOM>"))
