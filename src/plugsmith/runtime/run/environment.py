"""The environment in which the runtime starts a plugin's programs."""

from __future__ import annotations

import os

from ..disk.executables import search_folders
from ..disk.paths import on_windows
from ..plugin import OPTION_PREFIX
from .inherited import inherited_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event


def program_environment(event: Event) -> dict[str, str]:
    """The hook's environment with the options' defaults, and without secrets under whatever name."""
    plugin = event.plugin
    env = inherited_variables(plugin)
    env.setdefault("PYTHONUTF8", "1")  # its output is read as UTF-8
    env["PYTHONDONTWRITEBYTECODE"] = "1"  # a script's imports would litter the plugin
    # What the program starts in turn must not come from the project's folder either. An empty PATH means that folder.
    env["PATH"] = os.pathsep.join(search_folders(plugin.environ)) or os.devnull
    if on_windows():
        env["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for key, value in plugin.options.items():
        env[OPTION_PREFIX + key.upper()] = value
    return env
