"""Runs the rules on plugins, marketplaces and projects' set-ups, and puts the findings in order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from plugsmith.check.config import IgnoreEntry, ignore_entries_for
from plugsmith.check.rule import SEVERITIES, Finding, Rule, T
from plugsmith.check.rules import MARKETPLACE_RULES, PLUGIN_RULES, PROJECT_RULES, SHARING_RULES
from plugsmith.check.subject import Subject
from plugsmith.check.targets import Target
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.plugin import Plugin, read_plugin
from plugsmith.host.project import is_home
from plugsmith.host.source import Reader, read_source

MAX_VIOLATIONS = 500  # of one rule in one plugin


def check_plugin(root: Path) -> list[Finding]:
    return check(read_plugin(root))


def load_failures(root: Path) -> list[Finding]:
    """Find why a host would not load the plugin or its hooks. These rules run even if they are switched off."""
    rules = [rule for rule in PLUGIN_RULES if rule.unloads]
    return in_order(_run_rules(rules, Subject(read_plugin(root), skips_components=True)))


def check(target: Target, *, since: str | None = None, read: Reader = read_source) -> list[Finding]:
    """Check one target. For a marketplace that is its own file, because its plugins are targets themselves."""
    ignored = ignore_entries_for(target.root)
    target = replace(target, read=cache(read))
    if isinstance(target, Marketplace):
        findings = _run_rules(MARKETPLACE_RULES, target)
    elif target.is_project:
        ignored = [*ignore_entries_for(target.parts_folder), _ignore_sharing_rules(target)]
        findings = _run_rules(PROJECT_RULES, Subject(target))
    else:
        findings = _run_rules(PLUGIN_RULES, Subject(target, since))
    return in_order(each for each in findings if not any(entry.covers(each) for entry in ignored))


def check_all(targets: Iterable[Target], *, since: str | None = None, read: Reader = read_source) -> list[Finding]:
    findings = []
    for target in targets:
        findings += check(target, since=since, read=read)
    return in_order(findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by severity and then by place. Repeats are dropped, since several hooks may lead to one script."""
    unique = {(str(each.path), each.span.start, each.rule, each.what): each for each in findings}
    by_place = [unique[key] for key in sorted(unique)]
    return sorted(by_place, key=lambda each: SEVERITIES.index(each.severity))


def new_findings(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Return the findings that a change has brought. Lines are not compared, because it may have moved them."""
    unmatched = Counter((each.rule, each.path, each.what) for each in before)
    new = []
    for each in after:
        key = (each.rule, each.path, each.what)
        if unmatched[key]:
            unmatched[key] -= 1
        else:
            new.append(each)
    return new


def _ignore_sharing_rules(project: Plugin) -> IgnoreEntry:
    """The rules about other people's machines do not apply to the files that only one person uses."""
    personal_files = "*" if is_home(project.root) else "settings.local.json"
    return IgnoreEntry(project.parts_folder, personal_files, SHARING_RULES)


def _run_rules(rules: Iterable[Rule[T]], subject: T) -> Iterator[Finding]:
    for rule in rules:
        for violation in islice(rule.check(subject), MAX_VIOLATIONS):
            yield Finding(
                rule=rule.id,
                severity=violation.severity or rule.severity,
                unloads=rule.unloads,
                span=violation.span,
                what=violation.what,
                effect=rule.effect,
                fix=violation.fix or rule.fix,
                repair=violation.repair,
            )
