"""plugin-explain without a call: what a plugin, a marketplace's plugins or a project's installed plugins do."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from plugsmith.cli.output import paint, say, show_error, wrap
from plugsmith.cli.whereabouts import plugin_or_marketplace, project_around
from plugsmith.errors import UserError
from plugsmith.generate.inventory import by_heading
from plugsmith.generate.sample import sample_plugin
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.discover import discover_below
from plugsmith.host.installed import installations
from plugsmith.host.plugin import Plugin
from plugsmith.report.overview import Overview, of_installed, of_source
from plugsmith.team.locate import template_around

_Listed = list[tuple[Overview, str]]  # each with the scope in which it is installed, if it is


def explain_plugins(project: Path | None, *, as_json: bool) -> int:
    """`project` asks for the plugins that are installed there. Returns the exit status."""
    template = None if project else template_around(Path.cwd())
    root = None if project else plugin_or_marketplace()
    if template:
        with sample_plugin(template) as sample:
            listed, notes, status = _sources(sample.root)
    elif root:
        listed, notes, status = _sources(root)
    else:
        listed, notes, status = _installed((project or project_around(Path.cwd())).resolve())
    if as_json:
        say(
            json.dumps({"plugins": [_as_data(overview, scope) for overview, scope in listed], "notes": notes}, indent=2)
        )
        return status
    blocks = [_as_text(overview, scope) for overview, scope in listed] + [wrap(note) for note in notes]
    if blocks:
        say("\n\n".join(blocks))
    return status


def _sources(root: Path) -> tuple[_Listed, list[str], int]:
    plugins = {each.root: each for each in discover_below(root) if isinstance(each, Plugin)}
    plugins |= {each.root: each for each in local_dependencies(root)}
    listed, status = [], 0
    for plugin in plugins.values():
        try:
            listed.append((of_source(plugin), ""))
        except UserError as error:
            show_error(error)
            status = max(status, error.status)
    return listed, [] if plugins else ["This marketplace has no plugin in its own folder."], status


def _installed(project: Path) -> tuple[_Listed, list[str], int]:
    found = installations(project)
    if not found:
        fix = "Go to a plugin's or a marketplace's folder, or to a project in which plugins are installed."
        raise UserError("there is no plugin here, and none is installed for this project.", fix=fix)
    listed, notes = [], []
    for each in found:
        if not each.is_enabled:
            notes.append(f"{each.id} is installed, but switched off here.")
        elif not each.root.is_dir():
            notes.append(f"{each.id} is installed, but its copy at {each.root} is gone.")
        else:
            listed.append((of_installed(each.root), each.scope))
    return listed, notes, 0


def _as_data(overview: Overview, scope: str) -> dict[str, Any]:
    data = asdict(overview)
    data["parts"] = data.pop("items")
    return data | {"scope": scope or None}


def _as_text(overview: Overview, scope: str) -> str:
    title = paint(f"{overview.name} {overview.version}".strip(), bold=True)
    lines = [title + paint(f"  (installed, {scope} scope)", dim=True) if scope else title]
    if overview.description:
        lines.append(wrap(overview.description))
    for heading, items in by_heading(overview.items).items():
        lines.append(paint(f"  {heading}", "cyan"))
        lines += [wrap(f"{item.name}: {item.text}" if item.text else item.name, " " * 6, " " * 4) for item in items]
    for agent, limits in overview.limits.items():
        lines.append(paint(f"  In {agent}", "cyan"))
        lines += [wrap(limit, " " * 6, " " * 4) for limit in limits]
    return "\n".join(lines if overview.items else [*lines, "  It has no parts."])
