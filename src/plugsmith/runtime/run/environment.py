"""Builds the environment of a plugin's programs, without the plugin's secrets.

Any other variable that holds such a secret is dropped too, unless the secret is short, the variable
is one of the system's, or the secret is only a part of a path that exists.
"""

from __future__ import annotations

import os

from ..disk.executables import search_folders
from ..disk.paths import on_windows
from ..plugin import OPTION_PREFIX
from .masking import MIN_DISTINCTIVE_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event
    from ..plugin import InstalledPlugin

# The system or the host sets these, and programs need them. If one holds a secret's text, as
# USER=postgres may, the secret is a common word.
_SYSTEM_NAMES = {
    *("PATH", "HOME", "PWD", "OLDPWD", "TMPDIR", "TEMP", "TMP", "SHELL", "TERM", "TZ"),
    *("USER", "LOGNAME", "HOSTNAME", "LANG", "LANGUAGE"),
    *("LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *("USERNAME", "USERDOMAIN", "USERPROFILE", "COMPUTERNAME", "HOMEPATH", "APPDATA", "LOCALAPPDATA"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "PSMODULEPATH"),
    *("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE"),
}


def program_environment(event: Event) -> dict[str, str]:
    """Return the hook's own environment without its secrets, and with the options' defaults."""
    plugin = event.plugin
    env = _inherited_variables(plugin)
    env.setdefault("PYTHONUTF8", "1")  # its output is read as UTF-8
    env["PYTHONDONTWRITEBYTECODE"] = "1"  # a script's imports would litter the plugin
    # What the program starts in turn must not come from the project's folder either.
    # An empty PATH would mean that folder.
    env["PATH"] = os.pathsep.join(search_folders(plugin.environ)) or os.devnull
    if on_windows():
        env["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for key, value in plugin.options.items():
        env[OPTION_PREFIX + key.upper()] = value
    return env


def _inherited_variables(plugin: InstalledPlugin) -> dict[str, str]:
    values = [value.strip() for value in plugin.secrets.values()]
    secrets = [value for value in values if len(value) >= MIN_DISTINCTIVE_LENGTH]
    inherited = {}
    for name, value in plugin.environ.items():
        reveals_secret = any(_reveals(secret, name, value) for secret in secrets)
        if not reveals_secret and not name.startswith(OPTION_PREFIX):
            inherited[name] = value
    return inherited


def _reveals(secret: str, name: str, value: str) -> bool:
    if secret not in value or name.upper() in _SYSTEM_NAMES:
        return False
    return not _is_only_in_file_names(secret, value)


def _is_only_in_file_names(secret: str, value: str) -> bool:
    """Whether the secret occurs only in the paths of existing files, which any program can list.

    An example is the password `postgres` in VIRTUAL_ENV=/srv/postgres/venv.
    """
    if os.path.isabs(secret):  # the path is itself what was to be kept secret
        return False
    paths = [entry for entry in value.split(os.pathsep) if secret in entry]
    return bool(paths) and all(_is_on_disk(secret, entry) for entry in paths)


def _is_on_disk(secret: str, path: str) -> bool:
    """Whether the path exists up to the last name that holds the secret. The rest need not."""
    folder, name = os.path.split(path)
    while folder != path and secret in folder and secret not in name:
        path = folder
        folder, name = os.path.split(path)
    return os.path.isabs(path) and os.path.exists(path)
