"""plugin-log: skill use and guard verdicts, from the installed plugin's log."""

import json
import math
import os
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.output import paint, plain, say, width_of, wrap
from plugsmith.errors import UserError, shown, suggest
from plugsmith.host.discover import is_plugin, nearest_root, plugins_in
from plugsmith.host.plugin import Plugin, read_plugin
from plugsmith.report.usage import (
    PATHS,
    RESULTS,
    VERDICTS,
    Row,
    Usage,
    UsageReport,
    data_root,
    dependencies_of,
    find_logs,
    installed_folders,
    logs_in,
    watched_skills,
)

app = new_app()

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SPAN = re.compile(r"(?P<number>\d+) *(?P<unit>[mhdw]|minutes?|hours?|days?|weeks?)")
_PLUGIN_ID = re.compile(r"\w[\w.-]*(@\S+)?")  # NAME or NAME@MARKETPLACE
_BAR_WIDTH = 12


def _parse_since(since: str) -> datetime:
    span = _SPAN.fullmatch(since.strip().lower())
    try:
        if span is None:
            return datetime.fromisoformat(since.strip()).astimezone()
        unit = _UNITS[span["unit"][0]]
        return datetime.now(UTC) - timedelta(**{unit: int(span["number"])})
    except (ValueError, OverflowError):
        fix = "Write a span such as 30m, 12h, 7d or 2w, or a date such as 2026-01-31."
        what = f"{since} is neither a span of time nor a date."
        raise UserError(what, where="--since", fix=fix) from None


def _find_plugin(argument: str) -> tuple[str, Plugin | None]:
    """Return the plugin's name, and its files if they are at hand."""
    root = nearest_root(Path(argument)) if os.path.isdir(argument) else None
    if root:
        plugin = read_plugin(root if is_plugin(root) else _only_plugin_of(root))
        return plugin.name, plugin
    installed = installed_folders()
    if not _PLUGIN_ID.fullmatch(argument):
        names = ", ".join(sorted(installed)) or "none"
        fix = f"Run it in a plugin, or name one: plugin-log NAME. Installed: {names}."
        raise UserError("this is not a plugin's folder.", where=argument, fix=fix)
    name = argument.partition("@")[0]
    if name in installed:
        return name, read_plugin(installed[name])
    return name, None


def _only_plugin_of(marketplace: Path) -> Path:
    """Find a marketplace's one plugin. The plugin that holds its policy counts only if it is alone."""
    from plugsmith.team.marketplace import carrier_folder  # loaded late, to keep --help quick

    plugins = plugins_in(marketplace)
    members = [plugin for plugin in plugins if plugin != carrier_folder(marketplace)]
    plugins = members or plugins
    if len(plugins) == 1:
        return plugins[0]
    fix = "Make one with plugin-new."
    if plugins:
        fix = f"Go to one of them: {', '.join(map(shown, plugins))}."
    raise UserError(f"this is a marketplace with {len(plugins)} plugins.", fix=fix)


def _read_data_folder(usage: Usage, data: Path) -> None:
    logs = [data] if data.is_file() else logs_in(data)
    if not logs:
        fix = f"Name a plugin's folder under {data_root()}."
        raise UserError("holds no events.jsonl.", where=str(data), fix=fix)
    for path in logs:
        usage.read(path)
    if not usage.logs:
        what = f"holds no line of the plugin {usage.plugin}."
        raise UserError(what, where=str(data), fix="Name the plugin that wrote it.")


def _read_own_logs(usage: Usage, *, is_known: bool) -> None:
    logs = []
    for name in usage.plugin, *usage.dependencies:
        logs += find_logs(name)
    if not logs and not is_known:
        installed = installed_folders()
        fix = suggest(usage.plugin, installed) if installed else "See: claude plugin list"
        raise UserError(f"no plugin {usage.plugin} is installed, and there is no log of one.", fix=fix)
    for path in dict.fromkeys(logs):
        usage.read(path)


def _show_report(report: UsageReport) -> None:
    title = paint(report["plugin"], bold=True)
    if report["since"]:
        title += f" since {report['since']}"
    say(title)
    for path in report["logs"]:
        say(paint(path, dim=True))
    _show_table("Skill", report["skills"], ("skill",), PATHS)
    _show_table("Guard", report["verdicts"], ("guard", "rule"), VERDICTS)
    _show_table("Override", report["overrides"], ("guard",), ("total",))
    _show_table("Sink", report["sinks"], ("hook",), RESULTS)
    _show_table("Action", report["actions"], ("action",), RESULTS)
    for note in _notes(report):
        say(f"\n{wrap(note)}")


def _show_table(title: str, rows: list[Row], name_keys: tuple[str, ...], columns: tuple[str, ...]) -> None:
    if not rows:
        return
    names = [_row_name(row, name_keys) for row in rows]
    name_width = max(width_of(name) for name in (title, *names))
    largest = max(row["total"] for row in rows)
    block = "█" if str(sys.stdout.encoding).lower().startswith("utf") else "#"
    headings = "".join(f"  {column:>5}" for column in columns)
    say()
    say(paint(title.ljust(name_width) + headings, bold=True))
    for name, row in zip(names, rows, strict=True):
        padding = " " * (name_width - width_of(name))
        numbers = "".join(f"  {row[column]:>{max(len(column), 5)}}" for column in columns)
        bar = paint(block * math.ceil(_BAR_WIDTH * row["total"] / largest), "cyan")
        say(f"{name}{padding}{numbers}  {bar}")


def _row_name(row: Row, keys: tuple[str, ...]) -> str:
    """Give "git/force-push" for a guard and its rule, or one name if the two are the same."""
    name = "/".join(dict.fromkeys(row[key] for key in keys))
    return plain(name).replace("\n", " ")


def _notes(report: UsageReport) -> list[str]:
    notes = []
    tables = [report["skills"], report["verdicts"], report["actions"], report["overrides"], report["sinks"]]
    failures = report["failures"]
    if not report["logs"]:
        notes.append(f"No log yet under {data_root()}. It begins with the first skill use or verdict in Claude Code.")
    elif not any(tables) and not failures:
        notes.append("Nothing was logged in this time.")
    if report["unused"]:
        label = "Not used in this time" if report["since"] else "Never used"
        notes.append(f"{label}: {', '.join(report['unused'])}")
    if failures:
        notes.append(f"Calls blocked because a guard or the runtime failed: {failures}. Run plugin-test to see why.")
    if report["unreadable"]:
        cause = "They are cut short, or are not one entry of the log as JSON."
        notes.append(f"Lines that could not be read: {report['unreadable']}. {cause}")
    return notes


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
    name, files = _find_plugin(plugin)
    usage = Usage(name)
    if since is not None:
        usage.since = _parse_since(since)
    watched = []
    if files:
        usage.dependencies = tuple(each.name for each in dependencies_of(files))
        watched = watched_skills(files)
    if data:
        _read_data_folder(usage, data)
    else:
        _read_own_logs(usage, is_known=files is not None)
    report = usage.report(watched)
    if as_json:
        say(json.dumps(report, indent=2))
    else:
        _show_report(report)


main = entry_point(app)
