"""Reads a tool's current target from its files, as kubectl's context is in ~/.kube/config.

No tool is ever started. `STORES` has a function for each kind of tool, which finds those files.
"""

from __future__ import annotations

import json

from ...disk.paths import absolute, exists, join, native, parent_of, read_saved_text
from ...shell.flags import Arguments
from ...shell.values import is_known, unknown
from .checkouts import folder_of
from .values import ConditionValue, undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .history import History

_LARGEST_FILE = 20_000_000
_LOCALHOST = ConditionValue(["localhost"], "no host being given")
_MYSQL_FILES = ("~/.my.cnf", "~/.mylogin.cnf", "/etc/my.cnf", "/etc/mysql/my.cnf")


class TargetStore:
    """The files in which a tool keeps its current target. The first that names one counts."""

    def __init__(
        self,
        files: list[str],
        read: Callable[[str], list[str]] = lambda text: [],
        default: ConditionValue | None = None,
    ) -> None:
        self.files = files
        self.is_known = bool(files) and all(map(is_known, files))
        self._read = read  # finds the target's names in a file's text
        self._default = default

    def current(self, history: History) -> list[ConditionValue]:
        if not self.is_known:
            return undetermined("the call does not show which settings the tool reads")
        for file in self.files:
            names = self._read(_text(file))
            if not all(map(is_known, names)):
                return undetermined("the tool's settings cannot be read")
            if names:
                return [ConditionValue(names, history.event.places.shown(file))]
        if self._default:
            return [self._default]
        return undetermined("the tool has no current setting")


def kubernetes(history: History) -> TargetStore:
    listed = history.variable("KUBECONFIG")
    is_windows_list = ";" in listed or listed[1:3] in (":\\", ":/")
    separator = ";" if is_windows_list else ":"
    files = list(filter(None, listed.split(separator))) or ["~/.kube/config"]
    given = _option(history, "--kubeconfig")
    if given:
        files = [given]
    return TargetStore([_path(history, file) for file in files], _current_context)


def _current_context(text: str) -> list[str]:
    """Read a kubeconfig. The name is a placeholder where only a YAML parser could read it."""
    data = _json(text)
    if data or "current-context" not in text.replace("\0", ""):
        return _texts(data, "current-context")
    lines = [line for line in text.splitlines() if line.startswith("current-context:")]
    values = {_without_comment(line.partition(":")[2]) for line in lines}
    if len(values) != 1:  # spelled in another way, or two files were joined
        return [unknown("context")]
    written = values.pop()
    if written in ('""', "''", "null", "~"):
        return []
    if not written or written.startswith(("|", ">", "&", "*", "!")):
        return [unknown("context")]
    return [written.strip("\"'")]


def aws(history: History) -> TargetStore:
    config = history.variable("AWS_CONFIG_FILE") or "~/.aws/config"
    default = ConditionValue(["default"], "no profile being set", vague=True)
    return TargetStore([_path(history, config)], default=default)


def gcloud(history: History) -> TargetStore:
    settings = "~/.config"
    if "APPDATA" in history.event.plugin.environ:
        settings = history.variable("APPDATA") or settings
    folder = _path(history, history.variable("CLOUDSDK_CONFIG") or f"{settings}/gcloud")
    active = f"{folder}/active_config"
    name = _option(history, "--configuration") or history.variable("CLOUDSDK_ACTIVE_CONFIG_NAME")
    name = name or _text(active).strip() or "default"
    return TargetStore([f"{folder}/configurations/config_{name}", active], _core_project)


def _core_project(text: str) -> list[str]:
    section = ""
    for line in map(str.strip, text.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section == "[core]" and key.strip().lower() == "project" and value.strip():
            return [_without_comment(value).partition(" ;")[0].strip("\"'")]
    return []


def azure(history: History) -> TargetStore:
    return TargetStore([_azure_profile(history)], _default_subscription)


def _default_subscription(text: str) -> list[str]:
    for subscription in _subscriptions(text):
        if subscription.get("isDefault"):
            return _texts(subscription, "name", "id")
    return []


def subscription_names(name: str, history: History) -> list[str]:
    """Return an Azure subscription's name and id, given either."""
    for subscription in _subscriptions(_text(_azure_profile(history))):
        names = _texts(subscription, "name", "id")
        if name.lower() in map(str.lower, names):
            return names
    return [name]


def _azure_profile(history: History) -> str:
    return _path(history, history.variable("AZURE_CONFIG_DIR") or "~/.azure") + "/azureProfile.json"


def _subscriptions(text: str) -> list[dict[str, Any]]:
    listed = _json(text).get("subscriptions")
    if not isinstance(listed, list):
        return []
    return [each for each in listed if isinstance(each, dict)]


def terraform(history: History) -> TargetStore:
    folder = folder_of(history.command)
    if not folder:
        return TargetStore([])
    data_folder = history.variable("TF_DATA_DIR") or ".terraform"
    file = absolute(folder, f"{data_folder}/environment")
    default = ConditionValue(["default"], "no workspace being selected", vague=True)
    return TargetStore([file], lambda text: text.split()[:1], default)


def pulumi(history: History) -> TargetStore:
    """Its file is named after the project, and a digest of the path to Pulumi.yaml."""
    from hashlib import sha1

    folder = folder_of(history.command)
    if not folder:
        return TargetStore([])
    while folder != "/" and not exists(f"{folder}/Pulumi.yaml"):
        folder = parent_of(folder)
    project_file = f"{folder}/Pulumi.yaml"
    digest = sha1(native(project_file).encode(errors="replace"), usedforsecurity=False).hexdigest()
    home = _path(history, history.variable("PULUMI_HOME") or "~/.pulumi")
    file = f"{home}/workspaces/{_pulumi_project(project_file)}-{digest}-workspace.json"
    return TargetStore([file], lambda text: _texts(_json(text), "stack"))


def _pulumi_project(file: str) -> str:
    for line in _text(file).splitlines():
        if line.startswith("name:"):
            return _without_comment(line.removeprefix("name:")).strip("\"'")
    return ""


def mysql(history: History) -> TargetStore:
    """An option file outranks MYSQL_HOST, and each program reads other groups of that file."""
    files = [_path(history, file) for file in _MYSQL_FILES]
    lines = "\n".join(map(_text, files)).splitlines()
    file_names_host = any(line.strip().lower().startswith("host") for line in lines)
    has_encrypted_file = exists(_path(history, "~/.mylogin.cnf"))
    host = history.variable("MYSQL_HOST")
    if file_names_host or has_encrypted_file or not is_known(host):
        default = ConditionValue([], "an option file or a variable may name the host")
    elif host:
        default = ConditionValue([host], "$MYSQL_HOST")
    else:
        default = _LOCALHOST
    return TargetStore(files, default=default)


def local(history: History) -> TargetStore:
    """For a client that keeps no setting, and connects to this machine unless told otherwise."""
    return TargetStore(["/dev/null"], default=_LOCALHOST)


STORES = {
    "kubernetes": kubernetes,
    "aws": aws,
    "gcloud": gcloud,
    "azure": azure,
    "terraform": terraform,
    "pulumi": pulumi,
    "mysql": mysql,
    "local": local,
}


def _option(history: History, name: str) -> str:
    values = Arguments(history.command.args, name).values(name)
    return history.expand(values[-1]) if values else ""


def _path(history: History, path: str) -> str:
    if path.startswith("~/"):
        path = (history.command.variable("HOME") or "⟦HOME⟧") + path[1:]
    return absolute("/", join(history.command.cwd, path))


def _text(file: str) -> str:
    return read_saved_text(file, _LARGEST_FILE)


def _without_comment(value: str) -> str:
    return " ".join(value.split()).partition(" #")[0]


def _json(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _texts(data: dict[str, Any], *keys: str) -> list[str]:
    """Return the values of these keys that are texts, and not empty."""
    return [data[key] for key in keys if isinstance(data.get(key), str) and data[key]]
