"""Prints what plugins do, for `plugin-explain` without a call.

It covers the plugin or the marketplace here, or else the plugins that are installed in the project.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from plugsmith.cli.output import paint, say, show_error, wrap
from plugsmith.errors import UserError
from plugsmith.generate.inventory import Item, by_heading
from plugsmith.generate.sample import sample_plugin
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.discover import discover_below
from plugsmith.host.installed import installations
from plugsmith.host.plugin import Plugin
from plugsmith.report.location import nearest_project, plugin_or_marketplace
from plugsmith.report.overview import Overview, overview_of_installed, overview_of_source
from plugsmith.team.locate import template_around


@dataclass
class _Listing:
    # Each plugin comes with the scope in which it is installed, or with "" for a source folder.
    plugins: list[tuple[Overview, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    status: int = 0


def explain_plugins(project: Path | None, *, as_json: bool) -> int:
    """Print the overview and return the exit status. `project` asks for what is installed there."""
    listing = _list_installed(project.resolve()) if project else _list_here()
    if as_json:
        plugins = [_as_data(overview, scope) for overview, scope in listing.plugins]
        say(json.dumps({"plugins": plugins, "notes": listing.notes}, indent=2))
        return listing.status
    blocks = [_as_text(overview, scope) for overview, scope in listing.plugins]
    blocks += [wrap(note) for note in listing.notes]
    if blocks:
        say("\n\n".join(blocks))
    return listing.status


def _list_here() -> _Listing:
    template = template_around(Path.cwd())
    if template:
        with sample_plugin(template) as sample:
            return _list_sources(sample.root)
    root = plugin_or_marketplace()
    if root:
        return _list_sources(root)
    return _list_installed(nearest_project(Path.cwd()).resolve())


def _list_sources(root: Path) -> _Listing:
    plugins = {each.root: each for each in discover_below(root) if isinstance(each, Plugin)}
    plugins |= {each.root: each for each in local_dependencies(root)}
    if not plugins:
        return _Listing(notes=["This marketplace has no plugin in its own folder."])
    listing = _Listing()
    for plugin in plugins.values():
        try:
            listing.plugins.append((overview_of_source(plugin), ""))
        except UserError as error:
            show_error(error)
            listing.status = max(listing.status, error.status)
    return listing


def _list_installed(project: Path) -> _Listing:
    installed = installations(project)
    if not installed:
        fix = "Go to a plugin's or a marketplace's folder, or to a project in which plugins are installed."
        raise UserError("there is no plugin here, and none is installed for this project.", fix=fix)
    listing = _Listing()
    for each in installed:
        if not each.is_enabled:
            listing.notes.append(f"{each.id} is installed, but switched off here.")
        elif not each.root.is_dir():
            listing.notes.append(f"{each.id} is installed, but its copy at {each.root} is gone.")
        else:
            listing.plugins.append((overview_of_installed(each.root), each.scope))
    return listing


def _as_data(overview: Overview, scope: str) -> dict[str, Any]:
    data = asdict(overview)
    data["parts"] = data.pop("items")
    return data | {"scope": scope or None}


def _as_text(overview: Overview, scope: str) -> str:
    title = paint(f"{overview.name} {overview.version}".strip(), bold=True)
    if scope:
        title += paint(f"  (installed, {scope} scope)", dim=True)
    lines = [title]
    if overview.description:
        lines.append(wrap(overview.description))
    for heading, items in by_heading(overview.items).items():
        lines += _section(heading, [_item_text(item) for item in items])
    if not scope:  # an installed one runs in Claude Code
        for agent, limits in overview.limits.items():
            lines += _section(f"In {agent}", limits)
    if not overview.items:
        lines.append("  It has no parts.")
    return "\n".join(lines)


def _item_text(item: Item) -> str:
    return f"{item.name}: {item.text}" if item.text else item.name


def _section(heading: str, rows: list[str]) -> list[str]:
    return [paint(f"  {heading}", "cyan"), *(wrap(row, " " * 6, first=" " * 4) for row in rows)]
