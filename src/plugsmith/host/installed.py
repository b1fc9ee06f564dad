"""The installed plugins that apply in a project, from the host's own records."""

import os
from dataclasses import dataclass
from pathlib import Path

from plugsmith.git import ask_git
from plugsmith.host.source import Value, read_json


@dataclass(frozen=True)
class Installation:
    id: str  # plugin@marketplace
    root: Path
    scope: str  # user, project, local or managed
    is_enabled: bool


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def plugins_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or config_folder() / "plugins")


def recorded_copies() -> dict[str, list[Value]]:
    """For each plugin, a record for each scope and project in which it was installed."""
    plugins = read_json(plugins_folder() / "installed_plugins.json").top["plugins"].entries
    return {key: [copy for copy in copies.each if copy["installPath"].text] for key, copies in plugins.items()}


def installations(project: Path) -> list[Installation]:
    """`project` is the folder in which Claude Code is started."""
    switches: dict[str, Value] = {}
    for path in (
        config_folder() / "settings.json",
        project / ".claude/settings.json",
        project / ".claude/settings.local.json",
    ):
        switches |= read_json(path).top["enabledPlugins"].entries
    found = []
    for key, copies in sorted(recorded_copies().items()):
        here = [copy for copy in copies if _is_for(copy, project)]
        everywhere = [copy for copy in copies if not copy["projectPath"].text]
        # A worktree has the repository's committed settings, and uses the copy that was installed in another checkout.
        shared = [copy for copy in copies if key in switches and _is_in_another_checkout(copy, project)]
        if copy := next(iter(here + everywhere + shared), None):
            scope = copy["scope"].text or "user"
            is_enabled = bool(switches[key].value) if key in switches else scope == "managed"
            found.append(Installation(key, Path(copy["installPath"].text), scope, is_enabled))
    return found


def _is_for(copy: Value, project: Path) -> bool:
    path = copy["projectPath"].text
    return bool(path) and path.isprintable() and os.path.realpath(path) == os.path.realpath(project)


def _is_in_another_checkout(copy: Value, project: Path) -> bool:
    path = copy["projectPath"].text
    if not path or not path.isprintable() or _is_for(copy, project):
        return False
    question = ("rev-parse", "--path-format=absolute", "--git-common-dir")
    repository = ask_git("-C", project, *question)
    return bool(repository) and repository == ask_git("-C", path, *question)
