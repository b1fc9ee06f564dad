"""plugin-log: skill use and guard verdicts, from the installed plugin's log."""

import json
import math
import os
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.choosing import one_plugin
from plugsmith.cli.output import paint, plain, say, width_of, wrap
from plugsmith.errors import UserError, suggest
from plugsmith.host.discover import nearest_root
from plugsmith.host.plugin import Plugin, read_plugin
from plugsmith.report.usage import (
    PATHS,
    RESULTS,
    VERDICTS,
    Usage,
    data_root,
    dependencies_of,
    find_logs,
    installed,
    logs_in,
    watched_skills,
)

app = new_app()

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_BAR = 12


def _moment(since: str) -> datetime:
    try:
        if span := re.fullmatch(r"(\d+) *(m|h|d|w|minutes?|hours?|days?|weeks?)", since.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[span[2][0]]: int(span[1])})
        return datetime.fromisoformat(since.strip()).astimezone()
    except (ValueError, OverflowError):
        fix = "Write a span such as 30m, 12h, 7d or 2w, or a date such as 2026-01-31."
        raise UserError(f"{since} is neither a span of time nor a date.", where="--since", fix=fix) from None


def _locate(plugin: str) -> tuple[str, Plugin | None]:
    """The plugin's name, and its files if they are at hand."""
    if root := nearest_root(Path(plugin)) if os.path.isdir(plugin) else None:
        return (found := read_plugin(one_plugin(root))).name, found
    if not re.fullmatch(r"\w[\w.-]*(@\S+)?", plugin):
        names = ", ".join(sorted(installed())) or "none"
        fix = f"Run it in a plugin, or name one: plugin-log NAME. Installed: {names}."
        raise UserError("this is not a plugin's folder.", where=plugin, fix=fix)
    name = plugin.partition("@")[0]
    return name, read_plugin(copy) if (copy := installed().get(name)) else None


def _table(title: str, rows: list[tuple[str, dict[str, Any]]], columns: tuple[str, ...]) -> None:
    if not rows:
        return
    names = [plain(name).replace("\n", " ") for name, _ in rows]
    width, most = max(map(width_of, [title, *names])), max(counts["total"] for _, counts in rows)
    block = "█" if str(sys.stdout.encoding).lower().startswith("utf") else "#"
    say()
    say(paint(title.ljust(width) + "".join(f"  {column:>5}" for column in columns), bold=True))
    for name, (_, counts) in zip(names, rows, strict=True):
        numbers = "".join(f"  {counts[column]:>{max(len(column), 5)}}" for column in columns)
        bar = paint(block * math.ceil(_BAR * counts["total"] / most), "cyan")
        say(f"{name}{' ' * (width - width_of(name))}{numbers}  {bar}")


def _show(report: dict[str, Any]) -> None:
    say(paint(report["plugin"], bold=True) + (f" since {report['since']}" if report["since"] else ""))
    for log in report["logs"]:
        say(paint(log, dim=True))
    _table("Skill", [(row["skill"], row) for row in report["skills"]], PATHS)
    rules = [("/".join(dict.fromkeys([row["guard"], row["rule"]])), row) for row in report["verdicts"]]
    _table("Guard", rules, VERDICTS)
    _table("Override", [(row["guard"], row) for row in report["overrides"]], ("total",))
    _table("Sink", [(row["hook"], row) for row in report["sinks"]], RESULTS)
    _table("Action", [(row["action"], row) for row in report["actions"]], RESULTS)
    notes = []
    if not report["logs"]:
        notes.append(f"No log yet under {data_root()}. It begins with the first skill use or verdict in Claude Code.")
    elif not any(report[key] for key in ("skills", "verdicts", "actions", "overrides", "sinks", "failures")):
        notes.append("Nothing was logged in this time.")
    if report["unused"]:
        notes.append(f"{'Not used in this time' if report['since'] else 'Never used'}: {', '.join(report['unused'])}")
    if report["failures"]:
        notes.append(
            f"Calls blocked because a guard or the runtime failed: {report['failures']}. Run plugin-test to see why."
        )
    if report["unreadable"]:
        notes.append(f"Lines that could not be read: {report['unreadable']}.")
    for note in notes:
        say(f"\n{wrap(note)}")


@app.command()
def log(
    plugin: Annotated[
        str, typer.Argument(metavar="[PLUGIN]", help="A folder, or an installed plugin's name.", show_default=False)
    ] = ".",
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Only from then on: 12h, 7d, 2w or a date.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Read the log in this folder instead.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    version: Version = False,
) -> None:
    """Show how often each skill was used, typed or chosen by the model, and what the guards said.

    \b
    Example:
      plugin-log --since 7d
    """
    name, files = _locate(plugin)
    needed = tuple(each.name for each in dependencies_of(files)) if files else ()
    if data:
        logs = [data] if data.is_file() else logs_in(data)
    else:
        logs = list(dict.fromkeys(log for each in (name, *needed) for log in find_logs(each)))
    if data and not logs:
        raise UserError("holds no events.jsonl.", where=str(data), fix=f"Name a plugin's folder under {data_root()}.")
    if not logs and not files:
        fix = suggest(name, names) if (names := installed()) else "See: claude plugin list"
        raise UserError(f"no plugin {name} is installed, and there is no log of one.", fix=fix)
    usage = Usage(name, None if since is None else _moment(since), needed)
    for path in logs:
        usage.read(path)
    if data and not usage.logs:
        raise UserError(f"holds no line of the plugin {name}.", where=str(data), fix="Name the plugin that wrote it.")
    report = usage.report(watched_skills(files) if files else [])
    if as_json:
        say(json.dumps(report, indent=2))
    else:
        _show(report)


main = entry_point(app)
