"""Findings for people: where, the line itself, what happens, and the fix."""

import shutil
from collections import Counter
from collections.abc import Sequence

from plugsmith.check.rule import SEVERITIES, Finding, Severity
from plugsmith.cli.output import paint, plain, say, width_of, wrap
from plugsmith.errors import shown

_COLORS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}
# How many further mistakes of a rule get a line below its first.
_FURTHER: dict[Severity, int] = {"error": 20, "warning": 3, "note": 0}


def by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The findings of each rule and severity. Of one severity, those that unload the plugin come first."""
    groups: dict[tuple[str, Severity], list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.rule, each.severity), []).append(each)
    return sorted(groups.values(), key=lambda group: (SEVERITIES.index(group[0].severity), not group[0].unloads))


def show_groups(groups: Sequence[Sequence[Finding]]) -> None:
    """The first finding of each group in full, and the others in short."""
    for group in groups:
        say("\n".join([*_lines(group[0]), *_further(group), ""]))


def show_counts(groups: Sequence[Sequence[Finding]]) -> None:
    for first, number in ((group[0], len(group)) for group in groups):
        say(f"{number:5}  {paint(f'{first.severity:8}', _COLORS[first.severity])} {first.rule}")
    say()


def count(findings: Sequence[Finding]) -> str:
    """Such as "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[severity], severity) for severity in _COLORS if counts[severity])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _further(group: Sequence[Finding]) -> list[str]:
    """A line for each other mistake of the rule, up to a limit. One that is repeated is given at its first place."""
    first = group[0]
    different: dict[str, Finding] = {}
    for each in group[1:]:
        different.setdefault(each.what, each)
    listed = list(different.values())[: _FURTHER[first.severity]]
    texts = []
    for each in listed:
        what = "" if each.what == first.what else f": {each.what}"
        fix = "" if each.fix == first.fix else f" {each.fix}"
        texts.append(f"also {_place(each)}{what}{fix}")
    if left := len(group) - 1 - len(listed):
        texts.append(f"and {counted(left, 'more place')}, which plugin-check --all shows")
    margin = " " * len(str(first.line))
    return [wrap(text, f"{margin}   ", first=f"{margin} = ") for text in texts]


def _place(finding: Finding) -> str:
    path = shown(finding.path).replace("\n", "\\n")
    return f"{path}:{finding.line}"


def _lines(finding: Finding) -> list[str]:
    color, (line, column) = _COLORS[finding.severity], finding.position
    label = f"{finding.severity}[{finding.rule}]{' [*]' if finding.repair else ''}:"
    heading = paint(label, color, bold=True) + wrap(finding.what, "  ", first=f"{label} ").removeprefix(label)
    margin = " " * len(str(line))
    lines = [heading, f"{margin}{paint('-->', 'blue')} {plain(_place(finding))}:{column}"]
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
