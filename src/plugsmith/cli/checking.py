"""Does the work of `plugin-check`: finds what to check, runs the rules, and prints the report."""

import shlex
import sys
from collections.abc import Collection
from pathlib import Path

import typer

from plugsmith.check.config import EVERY_RULE
from plugsmith.check.repair import RepairPlan, plan_repairs
from plugsmith.check.rule import Finding
from plugsmith.check.run import check_all
from plugsmith.check.targets import targets_for
from plugsmith.cli.findings import count_by_severity, group_by_rule, show_counts, show_groups
from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.errors import shown
from plugsmith.host.discover import discover_below
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Reader, read_source
from plugsmith.team.locate import template_around
from plugsmith.words import counted

_LONG_REPORT = 8  # with findings of more rules than this, notes are only counted
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


class CheckRun:
    """One run over the plugins, marketplaces, projects and team templates at some paths."""

    def __init__(self, paths: list[Path], since: str | None, ignored_rules: Collection[str]) -> None:
        self.since = since
        self.ignored_rules = ignored_rules
        template_of = {path: template_around(path) for path in paths}
        self.templates = sorted({each for each in template_of.values() if each})
        self.targets = targets_for(path for path in template_of if not template_of[path])
        # A template's repository may hold plugins too. Those in its files/ are only half made.
        named = {path.resolve() for path in paths}
        for template in self.templates:
            if template in named:
                below = discover_below(template)
                self.targets += [each for each in below if not each.root.is_relative_to(template / "files")]

    @property
    def roots(self) -> list[Path]:
        return [each.root for each in self.targets] + self.templates

    def find(self, read: Reader = read_source) -> list[Finding]:
        """Run the rules. Repairs that are not written yet are tried through another `read`."""
        findings = check_all(self.targets, since=self.since, read=read)
        for template in self.templates:
            from plugsmith.cli.template_check import check_template  # the generator is slow to load

            findings += check_template(template, read)
        if EVERY_RULE in self.ignored_rules:
            return []
        return [each for each in findings if each.rule not in self.ignored_rules]

    def check(self, *, fix: bool) -> RepairPlan:
        """Return the repairs that were made, if any were asked for, and the findings that are left."""
        if not fix:
            return RepairPlan(left=self.find())
        from plugsmith.cli.writing import apply_repairs

        return apply_repairs(self.find, self.roots)

    def show_diff(self) -> int:
        """Print what --fix would change, and return the exit status."""
        plan = plan_repairs(self.find, self.roots)
        for line in plan.diff():
            if sys.stdout.isatty():
                say(paint(line.removesuffix("\n"), _DIFF_COLORS.get(line[0])))
            else:  # byte for byte, so that `git apply` takes it
                typer.echo(line.encode("utf-8", "surrogateescape"), nl=False)
        say(f"--fix would make {counted(len(plan.made), 'repair')}.", err=True)
        return 1 if plan.made else 0

    def show_report(self, plan: RepairPlan, *, in_full: bool) -> None:
        for each in plan.made:
            say(f"{paint('fixed', 'green')} {plain(shown(each.path))}:{each.line} {each.rule}")
        if plan.made:
            say()
        _show_findings(plan.left, in_full=in_full)
        self._show_summary(plan.left)

    def _show_summary(self, findings: list[Finding]) -> None:
        checked = [each for each in self.targets if isinstance(each, Plugin)]
        projects = [each for each in checked if each.is_project]
        plugin_count = len(checked) - len(projects)
        numbers = {"plugin": plugin_count, "project": len(projects), "team template": len(self.templates)}
        what = " and ".join(counted(number, noun) for noun, number in numbers.items() if number)
        result = count_by_severity(findings) or "no findings"
        say(paint(f"Checked {what or '0 plugins'}: {result}.", bold=True))
        fixable = sum(each.repair is not None for each in findings)
        if fixable:
            say(f"[*] {fixable} can be repaired with --fix; --diff shows how.")
        if projects and not plugin_count:
            _suggest_sharing(projects[0])


def _suggest_sharing(project: Plugin) -> None:
    has_command_hook = any(hook.kind == "command" for hook in project.hooks)
    if project.components or project.mcp_servers or has_command_hook:
        say("To share this set-up, and to prove its hooks with plugin-test, make it a plugin:")
        say(f"  plugin-new NAME --from {plain(shlex.quote(shown(project.root)))}")


def _show_findings(findings: list[Finding], *, in_full: bool) -> None:
    groups = group_by_rule(findings)
    if in_full:
        for group in groups:
            show_groups([[each] for each in group])
    elif len(groups) > _LONG_REPORT and groups[-1][0].severity == "note":
        show_groups([group for group in groups if group[0].severity != "note"])
        say("Notes are only counted here; --all shows them.\n")
    else:
        show_groups(groups)
    if len(findings) > 1:
        show_counts(groups)


def show_rules(name: str) -> None:
    """Describe the rule of that name, or list every rule if it is `EVERY_RULE`."""
    from plugsmith.check.reference import traits
    from plugsmith.check.rules import RULES, TOPICS

    if name == EVERY_RULE:
        for topic, rules in TOPICS.items():
            say(paint(topic, bold=True))
            for rule in rules:
                say(wrap(rule.title, " " * 38, first=f"  {rule.id:28}{rule.severity:8}"))
        return
    rule = RULES[name]
    paragraphs = [
        traits(rule),
        f"{rule.title} {rule.effect}",
        f"Fix: {rule.fix}",
        f"To switch it off, write `ignore: [{rule.id}]` in .plugin-check.yaml.",
    ]
    say(paint(rule.id, bold=True))
    say("\n\n".join(wrap(each) for each in paragraphs))
