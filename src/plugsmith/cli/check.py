"""The flags of plugin-check. `checking.py` does the work, and is loaded late to keep --help quick."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.output import plain, say

if TYPE_CHECKING:
    from plugsmith.check.rule import Finding

app = new_app()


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
    from plugsmith.cli.checking import CheckRun, show_rules

    if explain is not None:
        show_rules(rule_id(explain, "--explain"))
        return
    if rules:
        show_rules(EVERY_RULE)
        return
    words = ",".join(ignore).split(",") if ignore else []
    ignored_rules = {rule_id(word.strip(), "--ignore") for word in words}
    run = CheckRun(paths or [Path()], since, ignored_rules)
    if diff:
        raise typer.Exit(run.show_diff())
    plan = run.check(fix=fix)
    if format is Format.TEXT:
        run.show_report(plan, in_full=every)
    else:
        _show_for_machines(plan.left, format)
    severities = {finding.severity for finding in plan.left}
    if "error" in severities or (strict and "warning" in severities):
        raise typer.Exit(1)


def _show_for_machines(findings: list["Finding"], format: Format) -> None:
    from plugsmith.check.formats import FORMATS

    text = FORMATS[format](findings)
    if text:
        say(plain(text))


main = entry_point(app)
