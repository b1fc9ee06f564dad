"""A plugin's agents and output styles by the names under which Claude Code offers them, without the plugin's prefix.

Unlike a skill, each goes by the `name` in its frontmatter, and by its file's name only where it has none.
"""

import os
from pathlib import Path

from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.plugin import Plugin, markdown_below


def offered_agents(plugin: Plugin) -> dict[str, Path]:
    return {plugin.agent_name(agent): agent.path for agent in plugin.agents}


def offered_styles(plugin: Plugin) -> dict[str, Path]:
    """Naming any in the manifest replaces the default folder."""
    declared = [plugin.locate(each.text) for each in plugin.declared("outputStyles") if each.text]
    paths = []
    for place in filter(None, declared or [plugin.root / "output-styles"]):
        paths += [place] if os.path.isfile(place) else [path for path, _ in markdown_below(place)]
    return {read_frontmatter(plugin.read(path)).fields["name"].text or path.stem: path for path in paths}


def forced_styles(plugin: Plugin) -> list[str]:
    """Those that apply whenever the plugin is enabled."""
    fields = {name: read_frontmatter(plugin.read(path)).fields for name, path in offered_styles(plugin).items()}
    return [name for name in fields if str(fields[name]["force-for-plugin"].value).lower() == "true"]
