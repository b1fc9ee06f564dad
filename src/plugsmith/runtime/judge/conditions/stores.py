"""Where each kind of tool keeps its current target, and how that is read. No tool is ever started."""

from __future__ import annotations

import json

from ...disk.paths import absolute, exists, join, native, parent_of, start_of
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


class Store:
    """The files that hold a setting, the first of them first, and the setting in each one's text.

    `otherwise` holds if no file has the setting.
    """

    def __init__(
        self, files: list[str], read: Callable[[str], list[str]], otherwise: ConditionValue | None = None
    ) -> None:
        self.files = files
        self.is_known = bool(files) and all(map(is_known, files))
        self._read = read
        self._otherwise = otherwise

    def current(self, history: History) -> list[ConditionValue]:
        if not self.is_known:
            return undetermined("the call does not show which settings the tool reads")
        for file in self.files:
            names = self._read(_text(file))
            if not all(map(is_known, names)):
                return undetermined("the tool's settings cannot be read")
            if names:
                return [ConditionValue(names, history.event.places.shown(file))]
        return [self._otherwise] if self._otherwise else undetermined("the tool has no current setting")


def kubernetes(history: History) -> Store:
    given = _option(history, "--kubeconfig")
    listed = history.variable("KUBECONFIG")
    separator = ";" if ";" in listed or listed[1:3] in (":\\", ":/") else ":"
    files = [given] if given else list(filter(None, listed.split(separator)))
    return Store([_path(history, file) for file in files or ["~/.kube/config"]], _current_context)


def _current_context(text: str) -> list[str]:
    """A placeholder where the file has the key in a form that only a YAML parser could read."""
    data = _json(text)
    if data or "current-context" not in text.replace("\0", ""):
        return _texts(data, "current-context")
    lines = [line for line in text.splitlines() if line.startswith("current-context:")]
    written = lines[-1].partition(":")[2].partition(" #")[0].strip() if lines else ""
    if written in ('""', "''", "null"):
        return []
    return [written.strip("\"'") if written[:1] not in "|>&*!" else unknown("context")]


def aws(history: History) -> Store:
    config = history.variable("AWS_CONFIG_FILE") or "~/.aws/config"
    return Store(
        [_path(history, config)], lambda text: [], ConditionValue(["default"], "no profile being set", vague=True)
    )


def gcloud(history: History) -> Store:
    appdata = history.variable("APPDATA") if "APPDATA" in history.event.plugin.environ else ""
    folder = _path(history, history.variable("CLOUDSDK_CONFIG") or f"{appdata or '~/.config'}/gcloud")
    active = f"{folder}/active_config"
    name = _option(history, "--configuration") or history.variable("CLOUDSDK_ACTIVE_CONFIG_NAME")
    name = name or _text(active).strip() or "default"
    return Store([f"{folder}/configurations/config_{name}", active], _core_project)


def _core_project(text: str) -> list[str]:
    section = ""
    for line in map(str.strip, text.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section == "[core]" and key.strip() == "project" and value.strip():
            return [value.strip()]
    return []


def azure(history: History) -> Store:
    def default(text: str) -> list[str]:
        return next((_texts(each, "name", "id") for each in _subscriptions(text) if each.get("isDefault")), [])

    return Store([_azure_profile(history)], default)


def subscription_names(name: str, history: History) -> list[str]:
    """A subscription's name and id, given either."""
    known = (_texts(each, "name", "id") for each in _subscriptions(_text(_azure_profile(history))))
    return next((names for names in known if name.lower() in map(str.lower, names)), [name])


def _azure_profile(history: History) -> str:
    return _path(history, history.variable("AZURE_CONFIG_DIR") or "~/.azure") + "/azureProfile.json"


def _subscriptions(text: str) -> list[dict[str, Any]]:
    listed = _json(text).get("subscriptions")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def terraform(history: History) -> Store:
    folder = folder_of(history.command)
    file = absolute(folder, (history.variable("TF_DATA_DIR") or ".terraform") + "/environment")
    unchosen = ConditionValue(["default"], "no workspace being selected", vague=True)
    return Store([file] if folder else [], lambda text: text.split()[:1], unchosen)


def pulumi(history: History) -> Store:
    """Its file is named after the project, and a digest of the path to Pulumi.yaml."""
    from hashlib import sha1

    folder = folder_of(history.command)
    while folder not in ("", "/") and not exists(f"{folder}/Pulumi.yaml"):
        folder = parent_of(folder)
    project = f"{folder}/Pulumi.yaml"
    names = [line[5:].strip().strip("\"'") for line in _text(project).splitlines() if line.startswith("name:")]
    digest = sha1(native(project).encode(errors="replace"), usedforsecurity=False).hexdigest()
    home = _path(history, history.variable("PULUMI_HOME") or "~/.pulumi")
    file = f"{home}/workspaces/{''.join(names[:1])}-{digest}-workspace.json"
    return Store([file] if folder else [], lambda text: _texts(_json(text), "stack"))


def mysql(history: History) -> Store:
    """An option file outranks MYSQL_HOST. Which of its groups counts depends on the program, so none is trusted."""
    files = [_path(history, file) for file in ("~/.my.cnf", "~/.mylogin.cnf", "/etc/my.cnf", "/etc/mysql/my.cnf")]
    lines = [line.strip() for file in files for line in _text(file).splitlines()]
    host = history.variable("MYSQL_HOST")
    if exists(files[1]) or any(line.startswith("host") for line in lines) or not is_known(host):
        return Store(files, lambda text: [], ConditionValue([], "an option file or a variable may name the host"))
    return Store(files, lambda text: [], ConditionValue([host], "$MYSQL_HOST") if host else _LOCALHOST)


def local(history: History) -> Store:
    return Store(["/dev/null"], lambda text: [], _LOCALHOST)


_LOCALHOST = ConditionValue(["localhost"], "no host being given")
STORES = {each.__name__: each for each in (kubernetes, aws, gcloud, azure, terraform, pulumi, mysql, local)}


def _option(history: History, name: str) -> str:
    values = Arguments(history.command.args, name).values(name)
    return history.expanded(values[-1]) if values else ""


def _path(history: History, path: str) -> str:
    if path.startswith("~/"):
        path = (history.command.variable("HOME") or "⟦HOME⟧") + path[1:]
    return absolute("/", join(history.command.cwd, path))


def _text(file: str) -> str:
    return start_of(file, _LARGEST_FILE).removeprefix("\ufeff")


def _json(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _texts(data: dict[str, Any], *keys: str) -> list[str]:
    return [data[key] for key in keys if isinstance(data.get(key), str) and data[key]]
