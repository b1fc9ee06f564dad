"""Prints plugin-check's findings for people: where, the line itself, what happens, and the fix."""

import shutil
from collections import Counter
from collections.abc import Sequence

from plugsmith.check.rule import SEVERITIES, Finding, Severity
from plugsmith.cli.output import paint, plain, say, width_of, wrap
from plugsmith.errors import shown
from plugsmith.words import counted

_COLORS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}
# How many more findings of a rule get a line each, below the one that is shown in full.
_MAX_SHORT_LINES: dict[Severity, int] = {"error": 20, "warning": 3, "note": 0}


def group_by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group the findings by rule and severity, the worst first."""
    groups: dict[tuple[str, Severity], list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.rule, each.severity), []).append(each)

    def rank(group: list[Finding]) -> tuple[int, bool]:
        """Within one severity, a fault that keeps the plugin from loading comes first."""
        return SEVERITIES.index(group[0].severity), not group[0].unloads

    return sorted(groups.values(), key=rank)


def show_groups(groups: Sequence[Sequence[Finding]]) -> None:
    """Print the first finding of each group in full, and the others in short."""
    for group in groups:
        say("\n".join([*_full_lines(group[0]), *_short_lines(group), ""]))


def show_counts(groups: Sequence[Sequence[Finding]]) -> None:
    for group in groups:
        first = group[0]
        severity = paint(f"{first.severity:8}", _COLORS[first.severity])
        say(f"{len(group):5}  {severity} {first.rule}")
    say()


def count_by_severity(findings: Sequence[Finding]) -> str:
    """Give a text such as "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[severity], severity) for severity in _COLORS if counts[severity])


def _short_lines(group: Sequence[Finding]) -> list[str]:
    """Give a line to each finding after the first, up to a limit. Equal messages share a line."""
    first = group[0]
    by_message: dict[str, Finding] = {}
    for each in group[1:]:
        by_message.setdefault(each.what, each)
    listed = list(by_message.values())[: _MAX_SHORT_LINES[first.severity]]
    texts = []
    for each in listed:
        text = f"also {_place(each)}"
        if each.what != first.what:
            text += f": {each.what}"
        if each.fix != first.fix:
            text += f" {each.fix}"
        texts.append(text)
    unlisted = len(group) - 1 - len(listed)
    if unlisted:
        texts.append(f"and {counted(unlisted, 'more place')}, which plugin-check --all shows")
    return [_remark(first, text) for text in texts]


def _margin(finding: Finding) -> str:
    """Return spaces as wide as the finding's line number."""
    return " " * len(str(finding.line))


def _remark(finding: Finding, text: str) -> str:
    margin = _margin(finding)
    return wrap(text, f"{margin}   ", first=f"{margin} = ")


def _place(finding: Finding) -> str:
    path = shown(finding.path).replace("\n", "\\n")
    return f"{path}:{finding.line}"


def _full_lines(finding: Finding) -> list[str]:
    repair_mark = " [*]" if finding.repair else ""
    label = f"{finding.severity}[{finding.rule}]{repair_mark}:"
    message = wrap(finding.what, "  ", first=f"{label} ").removeprefix(label)
    _, column = finding.position
    return [
        paint(label, _COLORS[finding.severity], bold=True) + message,
        f"{_margin(finding)}{paint('-->', 'blue')} {plain(_place(finding))}:{column}",
        *_source_lines(finding),
        _remark(finding, finding.effect),
        _remark(finding, f"fix: {finding.fix}"),
    ]


def _source_lines(finding: Finding) -> list[str]:
    """Quote the line of the file, with carets below the text that is at fault."""
    if finding.span.end <= finding.span.start:
        return []
    margin = _margin(finding)
    room = max(shutil.get_terminal_size().columns - len(margin) - len(" | "), 40)
    before, marked, after = _excerpt(finding, room)
    carets = paint("^" * max(width_of(marked), 1), _COLORS[finding.severity])
    return [
        paint(f"{finding.line} |", "blue") + f" {before}{marked}{after}",
        paint(f"{margin} |", "blue") + f" {' ' * width_of(before)}{carets}",
    ]


def _excerpt(finding: Finding, room: int) -> tuple[str, str, str]:
    """Return the marked text with what stands before and after it on its line, cut to `room`."""
    text, start = finding.span.source.text, finding.span.start
    end = min(finding.span.end, start + room)
    before = _visible(text[max(0, start - room) : start].rpartition("\n")[2]).lstrip()
    marked, ends_line, _ = text[start:end].partition("\n")
    marked = _visible(marked.rstrip() or marked)
    after = ""
    if not ends_line:
        after = _visible(text[end : end + room].partition("\n")[0].rstrip())

    dots = "..."
    room_before = max(room - len(marked) - len(after), room // 3)
    if len(before) > room_before:
        before = dots + before[len(dots) - room_before :]
    room_after = room - len(before)
    if len(marked) + len(after) > room_after:
        kept = room_after - len(dots)
        after = after[: max(0, kept - len(marked))] + dots
        marked = marked[:kept]
    return before, marked, after


def _visible(text: str) -> str:
    return plain(text.replace("\t", " ").replace("\ufeff", "<BOM>"))
