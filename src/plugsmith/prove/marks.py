"""Marks each skill and agent of a copy with a last line of its own.

The mark shows whose text a request to the model holds.
"""

import hashlib
import json

from plugsmith.host.plugin import Component, Plugin
from plugsmith.prove.model import Json
from plugsmith.prove.workspace import Workspace


def mark_of(plugin: Plugin, component: Component) -> str:
    path = component.path.relative_to(plugin.root).as_posix()
    return f"plugin-test-mark-{hashlib.sha256(path.encode(errors='replace')).hexdigest()[:12]}"


def add_marks(workspace: Workspace) -> None:
    for component in workspace.plugin.components:
        if not component.source.unreadable:
            mark = mark_of(workspace.plugin, component)
            workspace.write(component.path, f"{component.source.text}\n\n{mark}\n")


def components_in(plugin: Plugin, request: Json) -> list[Component]:
    """Return the skills, commands and agents whose text a request holds."""
    text = json.dumps([request.get("system"), request["messages"]])
    return [component for component in plugin.components if mark_of(plugin, component) in text]
