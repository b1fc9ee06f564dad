"""Which CI service a repository gets a workflow for."""

import re
from pathlib import Path

from plugsmith.git import ask_git
from plugsmith.team.template import Team

WORKFLOWS = {"github": ".github/workflows/plugins.yml", "gitlab": ".gitlab-ci.yml"}


def default_ci(root: Path, team: Team | None) -> str:
    """By the remote of the repository that `root` lies in, or else by where the team keeps its template."""
    folder = next(each for each in (root, *root.parents) if each.is_dir())
    remotes = ask_git("-C", folder, "remote").split()
    url = ""
    if remotes:
        url = ask_git("-C", folder, "remote", "get-url", "--", "origin" if "origin" in remotes else remotes[0])
    elif team and not team.source.is_local:
        url = team.source.location
    authority = re.sub(r"^\w+://", "", url).partition("/")[0]
    host = authority.rpartition("@")[2].partition(":")[0]
    return "gitlab" if "gitlab" in host.lower() else "github"


def source_notes(ci: str | None, source: str) -> list[str]:
    """Without a source for plugsmith, the workflow's first run would fail."""
    if ci not in WORKFLOWS or source:
        return []
    return [f"Before CI can run, set PLUGSMITH_SOURCE in {WORKFLOWS[ci]} to plugsmith's git URL, as its comment shows."]


def is_for_another_ci(path: str, ci: str | None) -> bool:
    return path in WORKFLOWS.values() and path != WORKFLOWS.get(ci or "")
