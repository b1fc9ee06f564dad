"""plugin-check"""

import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.output import paint, plain, say, wrap

if TYPE_CHECKING:
    from plugsmith.check.repair import RepairPlan
    from plugsmith.host.plugin import Plugin

app = new_app()

_LONG_REPORT = 8  # rules with findings


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


@app.command()
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Plugins, marketplaces, projects, team templates, folders of plugins, or files in them.",
            show_default=False,
        ),
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="How to print the findings.")] = Format.TEXT,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on warnings too.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Show every finding in full, not grouped by rule.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Make the repairs whose meaning is certain.")] = False,
    diff: Annotated[bool, typer.Option("--diff", "--dry-run", help="Show those repairs, and write nothing.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Also report changes since this git revision with no new version.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help="Switch a rule off. Repeatable.")] = None,
    explain: Annotated[str | None, typer.Option(metavar="RULE", help="Say what a rule finds, and why.")] = None,
    rules: Annotated[bool, typer.Option("--rules", help="List the rules.")] = False,
    version: Version = False,
) -> None:
    """Find the traps in any Claude Code plugin, marketplace or project. None of its code is run.

    \b
    Examples:
      plugin-check
      plugin-check --fix plugins/
      plugin-check .claude
      plugin-check --strict --since origin/main --format github
    """
    from plugsmith.check.config import EVERY_RULE, rule_id
    from plugsmith.check.repair import RepairPlan, plan_repairs
    from plugsmith.check.rule import Finding
    from plugsmith.check.run import check_all
    from plugsmith.check.targets import targets_for
    from plugsmith.host.discover import discover_below
    from plugsmith.host.plugin import Plugin
    from plugsmith.host.source import Reader, read_source
    from plugsmith.team.locate import template_around

    if explain is not None or rules:
        _document(EVERY_RULE if explain is None else rule_id(explain, "--explain"))
        return
    off = {rule_id(word.strip(), "--ignore") for words in ignore or () for word in words.split(",")}
    around = {path: template_around(path) for path in paths or [Path()]}
    templates = sorted(set(filter(None, around.values())))
    targets = targets_for(path for path, template in around.items() if not template)
    for template in templates:  # its repository may hold plugins too
        if template in map(Path.resolve, around):
            targets += [each for each in discover_below(template) if not each.root.is_relative_to(template / "files")]

    def findings(read: Reader = read_source) -> list[Finding]:
        found = check_all(targets, since=since, read=read)
        for template in templates:
            from plugsmith.cli.template import check_template  # the generator is slow to load

            found += check_template(template, read)
        return [each for each in found if not off & {each.rule, EVERY_RULE}]

    roots = [each.root for each in targets] + templates
    if diff:
        plan = plan_repairs(findings, roots)
        _show_diff(plan)
        raise typer.Exit(1 if plan.made else 0)
    if fix:
        from plugsmith.cli.writing import apply_repairs

        plan = apply_repairs(findings, roots)
    else:
        plan = RepairPlan(left=findings())
    if format is Format.TEXT:
        _report(plan, [each for each in targets if isinstance(each, Plugin)], len(templates), every=every)
    else:
        from plugsmith.check.formats import FORMATS

        if text := FORMATS[format](plan.left):
            say(plain(text))
    if any(each.severity == "error" or (strict and each.severity == "warning") for each in plan.left):
        raise typer.Exit(1)


def _report(plan: "RepairPlan", checked: list["Plugin"], templates: int, *, every: bool) -> None:
    from plugsmith.cli.findings import by_rule, count, counted, show_counts, show_groups
    from plugsmith.errors import shown

    for each in plan.made:
        say(f"{paint('fixed', 'green')} {plain(shown(each.path))}:{each.line} {each.rule}")
    if plan.made:
        say()
    groups = by_rule(plan.left)
    if every:
        show_groups([[each] for group in groups for each in group])
    elif len(groups) > _LONG_REPORT and groups[-1][0].severity == "note":
        show_groups([group for group in groups if group[0].severity != "note"])
        say("Notes are only counted here; --all shows them.\n")
    else:
        show_groups(groups)
    if len(plan.left) > 1:
        show_counts(groups)
    projects = [each.root for each in checked if each.is_project]
    numbers = {"plugin": len(checked) - len(projects), "project": len(projects), "team template": templates}
    what = " and ".join(counted(number, noun) for noun, number in numbers.items() if number) or "0 plugins"
    say(paint(f"Checked {what}: {count(plan.left) or 'no findings'}.", bold=True))
    if fixable := sum(each.repair is not None for each in plan.left):
        say(f"[*] {fixable} can be repaired with --fix; --diff shows how.")
    if projects and not numbers["plugin"] and _has_parts_to_share(checked[0]):
        say("To share this set-up, and to prove its hooks with plugin-test, make it a plugin:")
        say(f"  plugin-new NAME --from {plain(shlex.quote(shown(projects[0])))}")


def _has_parts_to_share(project: "Plugin") -> bool:
    has_command_hook = any(hook.kind == "command" for hook in project.hooks)
    return bool(project.components or project.mcp_servers or has_command_hook)


def _show_diff(plan: "RepairPlan") -> None:
    from plugsmith.cli.findings import counted

    colors = {"+": "green", "-": "red", "@": "cyan"}
    for line in plan.diff():
        if sys.stdout.isatty():
            say(paint(line.removesuffix("\n"), colors.get(line[0])))
        else:  # byte for byte, so that `git apply` takes it
            typer.echo(line.encode("utf-8", "surrogateescape"), nl=False)
    say(f"--fix would make {counted(len(plan.made), 'repair')}.", err=True)


def _document(name: str) -> None:
    from plugsmith.check.reference import traits
    from plugsmith.check.rules import RULES, TOPICS

    if rule := RULES.get(name):
        say(f"{paint(rule.id, bold=True)}\n{wrap(traits(rule))}\n")
        say(f"{wrap(f'{rule.title} {rule.effect}')}\n\n{wrap(f'Fix: {rule.fix}')}\n")
        say(wrap(f"To switch it off, write `ignore: [{rule.id}]` in .plugin-check.yaml."))
        return
    for topic, rules in TOPICS.items():
        say(paint(topic, bold=True))
        for each in rules:
            say(wrap(each.title, " " * 38, first=f"  {each.id:28}{each.severity:8}"))


main = entry_point(app)
