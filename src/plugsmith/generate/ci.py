"""Chooses the CI service that a repository gets a workflow for."""

from pathlib import Path

from plugsmith.git import ask_git
from plugsmith.team.source import host_of
from plugsmith.team.template import Team

WORKFLOWS = {"github": ".github/workflows/plugins.yml", "gitlab": ".gitlab-ci.yml"}


def default_ci(root: Path, team: Team | None) -> str:
    """Go by the git remote of the folder, or else by where the team keeps its template."""
    url = _remote_url(root)
    if not url and team and not team.source.is_local:
        url = team.source.location
    return "gitlab" if "gitlab" in host_of(url).lower() else "github"


def _remote_url(root: Path) -> str:
    folder = next(each for each in (root, *root.parents) if each.is_dir())
    remotes = ask_git("-C", folder, "remote").split()
    if not remotes:
        return ""
    remote = "origin" if "origin" in remotes else remotes[0]
    return ask_git("-C", folder, "remote", "get-url", "--", remote)


def source_notes(ci: str | None, source: str) -> list[str]:
    """Warn if the workflow does not know where to install plugsmith from."""
    if ci not in WORKFLOWS or source:
        return []
    return [
        "The checks that run on each push must download plugsmith, and do not know from where. "
        f"Before you push, set PLUGSMITH_SOURCE in {WORKFLOWS[ci]} as its comment shows. "
        "Or delete that file: nothing else needs it."
    ]


def is_for_another_ci(path: str, ci: str | None) -> bool:
    return path in WORKFLOWS.values() and path != WORKFLOWS.get(ci or "")
