"""Checks a team template for plugin-check, through a sample plugin that is made from it."""

import os
from dataclasses import replace
from pathlib import Path

from plugsmith.check.config import ignore_entries_for
from plugsmith.check.rule import Finding
from plugsmith.check.rules import RULES
from plugsmith.check.run import check, in_order
from plugsmith.errors import UserError, split_where
from plugsmith.generate.sample import Sample, sample_plugin
from plugsmith.host.plugin import read_plugin
from plugsmith.host.source import Reader, Source, Span, read_source
from plugsmith.spec.scenario import read_scenarios
from plugsmith.team.locate import POLICY


def check_template(template: Path, read: Reader) -> list[Finding]:
    """Return the sample's findings, each at the place in the template that it comes from."""
    try:
        with sample_plugin(template) as sample:
            findings = _check_sample(sample, read)
    except UserError as error:
        findings = [_as_finding(error, template)]
    ignored = ignore_entries_for(template)
    return in_order(each for each in findings if not any(entry.covers(each) for entry in ignored))


def _check_sample(sample: Sample, read: Reader) -> list[Finding]:
    def read_from_template(path: Path) -> Source:
        """Read a copied file from the template, where --fix may have repairs waiting."""
        if sample.is_copy(path):
            return replace(read(sample.origin(path)), path=path)
        return read_source(path)

    findings = check(read_plugin(sample.root), read=read_from_template)
    read_scenarios(sample.root)  # this refuses a broken scenario
    return [_trace_to_template(each, sample, read) for each in findings]


def _trace_to_template(finding: Finding, sample: Sample, read: Reader) -> Finding:
    origin = read(sample.origin(finding.path))
    if sample.is_copy(finding.path):
        return replace(finding, span=replace(finding.span, source=origin))
    return replace(finding, span=_find_same_text(finding.span, origin), repair=None)


def _find_same_text(span: Span, origin: Source) -> Span:
    """Look for a rendered file's marked text in its template, where the offsets differ."""
    text = span.source.text
    marked = text[span.start : span.end]
    line_start = text.rfind("\n", 0, span.start) + 1
    # The start of the line tells apart several places that have the marked text.
    for lead in (text[line_start : span.start], ""):
        for wanted in (marked, marked.strip("\"'")):
            if wanted and lead + wanted in origin.text:
                start = origin.text.index(lead + wanted) + len(lead)
                return Span(origin, start, start + len(wanted))
    return Span(origin)


def _as_finding(error: UserError, template: Path) -> Finding:
    file, line = split_where(error.where)
    path = template / POLICY
    if file and os.path.isfile(file):
        path = Path(os.path.abspath(file))
    span = _span_of_line(read_source(path), line)
    rule = RULES["template-invalid"]
    what = error.what[:1].upper() + error.what[1:]
    fix = error.fix or rule.fix
    return Finding(rule.id, rule.severity, rule.unloads, span, what, rule.effect, fix, None)


def _span_of_line(source: Source, number: int) -> Span:
    lines = source.text.split("\n")
    if not 0 < number <= len(lines):
        return Span(source)
    end = len("\n".join(lines[:number]).rstrip("\r"))
    content = lines[number - 1].rstrip("\r").lstrip()
    return Span(source, end - len(content), end)
