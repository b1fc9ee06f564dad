"""What plugin-check does in a team template's own repository."""

import os
from dataclasses import replace
from pathlib import Path

from plugsmith.check.config import ignore_entries_for
from plugsmith.check.rule import Finding
from plugsmith.check.rules import RULES
from plugsmith.check.run import check, in_order
from plugsmith.errors import UserError
from plugsmith.generate.sample import Sample, sample_plugin, split_place
from plugsmith.host.plugin import read_plugin
from plugsmith.host.source import Reader, Source, Span, read_source
from plugsmith.spec.scenario import read_scenarios
from plugsmith.team.locate import POLICY


def check_template(template: Path, read: Reader) -> list[Finding]:
    """The findings in a sample plugin, each at the place in the template that it comes from."""
    try:
        with sample_plugin(template) as sample:

            def read_through(path: Path) -> Source:
                """Copies are read from the template, where --fix has its repairs waiting."""
                return replace(read(sample.origin(path)), path=path) if sample.is_copy(path) else read_source(path)

            findings = [_traced(each, sample, read) for each in check(read_plugin(sample.root), read=read_through)]
            read_scenarios(sample.root)
    except UserError as error:
        findings = [_as_finding(error, template)]
    ignored = ignore_entries_for(template)
    return in_order(each for each in findings if not any(entry.covers(each) for entry in ignored))


def _traced(finding: Finding, sample: Sample, read: Reader) -> Finding:
    span, origin = finding.span, read(sample.origin(finding.path))
    if sample.is_copy(finding.path):
        return replace(finding, span=replace(span, source=origin))
    # A rendered file's offsets mean nothing in its template, but the marked text is often there too.
    marked = span.source.text[span.start : span.end]
    line_start = span.source.text.rfind("\n", 0, span.start) + 1
    for lead in (span.source.text[line_start : span.start], ""):
        for text in (marked, marked.strip("\"'")):
            if text and lead + text in origin.text:
                start = origin.text.index(lead + text) + len(lead)
                return replace(finding, span=Span(origin, start, start + len(text)), repair=None)
    return replace(finding, span=Span(origin), repair=None)


def _as_finding(error: UserError, template: Path) -> Finding:
    file, line = split_place(error.where)
    path = Path(os.path.abspath(file)) if file and os.path.isfile(file) else template / POLICY
    source = read_source(path)
    span = Span(source)
    lines = source.text.split("\n")
    if 0 < line <= len(lines):
        end = len("\n".join(lines[:line]).rstrip("\r"))
        span = Span(source, end - len(lines[line - 1].rstrip("\r").lstrip()), end)
    rule = RULES["template-invalid"]
    what = error.what[:1].upper() + error.what[1:]
    return Finding(rule.id, rule.severity, rule.unloads, span, what, rule.effect, error.fix or rule.fix, None)
