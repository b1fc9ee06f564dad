"""Running the rules."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile
from pathlib import Path

from plugsmith.check.config import Switch, switches_for
from plugsmith.check.rule import SEVERITIES, Finding, Rule, T
from plugsmith.check.rules import MARKETPLACE_RULES, PLUGIN_RULES, PROJECT_RULES, SHARING_RULES
from plugsmith.check.subject import Subject
from plugsmith.errors import UserError, shown
from plugsmith.host.discover import discover_below, is_plugin, nearest_root
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.plugin import MANIFEST, MCP_FILE, Plugin, read_plugin
from plugsmith.host.project import ProjectSetup, is_home, is_project, project_around
from plugsmith.host.source import Reader, read_source

MAX_HITS = 500  # of one rule in one plugin

Target = Plugin | Marketplace


def check_plugin(root: Path, only: Iterable[Path] | None = None) -> list[Finding]:
    """With `only`, no skill, command or agent is opened but those among these paths; all else is checked as ever."""
    return check(read_plugin(root), only=None if only is None else {Path(os.path.abspath(path)) for path in only})


def load_failures(root: Path) -> list[Finding]:
    """Why a host would not load the plugin or its hooks, whatever is switched off. Errors hold on the reference."""
    return in_order(_findings([rule for rule in PLUGIN_RULES if rule.unloads], Subject(read_plugin(root), only=())))


def check(
    target: Target,
    *,
    only: Collection[Path] | None = None,
    since: str | None = None,
    read: Reader = read_source,
) -> list[Finding]:
    """A marketplace's own file is checked here; its plugins are targets of their own."""
    switches = switches_for(target.root)
    if isinstance(target, Marketplace):
        findings = _findings(MARKETPLACE_RULES, replace(target, read=cache(read)))
    elif target.is_project:
        personal = "*" if is_home(target.root) else "settings.local.json"
        switches = [*switches_for(target.parts_folder), Switch(target.parts_folder, personal, SHARING_RULES)]
        findings = _findings(PROJECT_RULES, Subject(replace(target, read=cache(read)), only))
    else:
        findings = _findings(PLUGIN_RULES, Subject(replace(target, read=cache(read)), only, since))
    return in_order(each for each in findings if not any(switch.covers(each) for switch in switches))


def check_all(targets: Iterable[Target], *, since: str | None = None, read: Reader = read_source) -> list[Finding]:
    return in_order(finding for target in targets for finding in check(target, since=since, read=read))


def targets_for(paths: Iterable[Path]) -> list[Target]:
    """What lies in each path, or else the plugin, marketplace or project that the path lies in."""
    targets: list[Target] = []
    surveyed = cache(discover_below)  # a commit hook names many files of one plugin
    for path in (Path(os.path.abspath(path)) for path in paths):
        if not os.path.exists(path):
            raise UserError("there is no such file or folder.", where=shown(path), fix="Check the path.")
        targets += _targets_at(path, surveyed)
    return list({(type(each), each.root, isinstance(each, Plugin) and each.name): each for each in targets}.values())


def _targets_at(path: Path, surveyed: Callable[[Path], list[Target]]) -> list[Target]:
    if top := project_around(path):
        return [ProjectSetup(top)]
    if is_project(path):
        inside = [] if is_home(path) else surveyed(path)
        return [ProjectSetup(path), *(each for each in inside if _is_meant_as_a_plugin(each, path))]
    around, inside = nearest_root(path), surveyed(path)
    # A plugin's own folders can look like plugins; a marketplace's hold some.
    if around and around != path and is_plugin(around):
        inside = [each for each in inside if os.path.isdir(each.root / ".claude-plugin")]
    if inside:
        return inside
    if around:
        return surveyed(around) or [read_plugin(around)]
    for folder in takewhile(lambda each: not is_home(each), (path, *path.parents)):
        if is_project(folder) or os.path.isfile(folder / MCP_FILE):
            return [ProjectSetup(folder)]
        if os.path.lexists(folder / ".git"):
            break
    fix = (
        "Name a project with .claude/, or a folder with .claude-plugin/, skills/, agents/ or commands/ in or below it."
    )
    raise UserError("there is no plugin or marketplace here, and no project's set-up.", where=shown(path), fix=fix)


def _is_meant_as_a_plugin(target: Target, project: Path) -> bool:
    """In a project, docs/agents/ or src/commands/ can make any folder look like a plugin that has no manifest."""
    if isinstance(target, Marketplace) or target.entry or target.root == project:
        return True
    return os.path.lexists(target.root / MANIFEST) or target.root.parent.name == "plugins"


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The most serious first, then by place, and once each: several hooks may lead to one script."""
    unique = {(str(each.path), each.span.start, each.rule, each.what): each for each in findings}
    by_place = [unique[key] for key in sorted(unique)]
    return sorted(by_place, key=lambda each: SEVERITIES.index(each.severity))


def new_findings(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Those that a change has brought. Lines are not compared, because the change may have moved them."""
    known = Counter((each.rule, each.path, each.what) for each in before)
    new = []
    for each in after:
        known[each.rule, each.path, each.what] -= 1
        if known[each.rule, each.path, each.what] < 0:
            new.append(each)
    return new


def _findings(rules: Iterable[Rule[T]], subject: T) -> Iterator[Finding]:
    for rule in rules:
        for hit in islice(rule.check(subject), MAX_HITS):
            severity, fix = hit.severity or rule.severity, hit.fix or rule.fix
            yield Finding(rule.id, severity, rule.unloads, hit.span, hit.what, rule.effect, fix, hit.repair)
