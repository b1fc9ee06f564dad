"""Fills in the variables that an author may write in `run` and `context`, such as `{file}`."""

from __future__ import annotations

from ..disk.paths import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event


def working_folder(event: Event) -> str:
    """Return the project's folder in the checkout of the edited file, or else in the agent's."""
    places = event.places
    if event.call.writes and places.checkouts_of(event.location):
        return native(places.project_for(event.location))
    return native(places.project)


def expand(event: Event, text: str) -> str:
    """Fill in the variables. Unknown ones stay, and a value is never expanded again."""
    if "{" not in text:
        return text
    import re

    plugin = event.plugin
    options = plugin.options
    values = {f"${{user_config.{key}}}": options.get(key, "") for key in plugin.rules["options"]}
    values["${CLAUDE_PLUGIN_ROOT}"] = plugin.root
    values["${CLAUDE_PLUGIN_DATA}"] = plugin.data
    values["${CLAUDE_PROJECT_DIR}"] = working_folder(event)
    if event.call.writes:
        values["{file}"] = event.call.writes
    return re.sub(r"\$?\{[\w.]+\}", lambda found: values.get(found[0], found[0]), text)
