"""The names under which Claude Code offers a plugin's agents and output styles, without the prefix.

Unlike a skill, each goes by the `name` in its frontmatter. Its file's name is only the fallback.
"""

import os
from pathlib import Path

from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.plugin import Plugin, markdown_below


def offered_agents(plugin: Plugin) -> dict[str, Path]:
    return {plugin.agent_name(agent): agent.path for agent in plugin.agents}


def offered_styles(plugin: Plugin) -> dict[str, Path]:
    styles = {}
    for path in _style_files(plugin):
        fields = read_frontmatter(plugin.read(path)).fields
        styles[fields["name"].text or path.stem] = path
    return styles


def forced_styles(plugin: Plugin) -> list[str]:
    """The names of the output styles that apply whenever the plugin is enabled."""
    names = []
    for name, path in offered_styles(plugin).items():
        fields = read_frontmatter(plugin.read(path)).fields
        if str(fields["force-for-plugin"].value).lower() == "true":
            names.append(name)
    return names


def _style_files(plugin: Plugin) -> list[Path]:
    """If the manifest names any files or folders, the host no longer reads `output-styles/`."""
    declared = [plugin.locate(path.text) for path in plugin.declared("outputStyles") if path.text]
    files = []
    for place in filter(None, declared or [plugin.root / "output-styles"]):
        if os.path.isfile(place):
            files.append(place)
        else:
            files += [path for path, _ in markdown_below(place)]
    return files
