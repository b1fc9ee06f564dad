"""Finds the git URL of the running copy of plugsmith, so that CI can install the same one.

The installer records where a package came from in the file direct_url.json (PEP 610).
"""

import filecmp
import functools
import json
import os
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from plugsmith.git import ask_git, git_records
from plugsmith.team.layers import TEMPLATES
from plugsmith.team.source import https_url, without_credentials

# Where the installed folders lie in a clone.
_FOLDERS = {"src/plugsmith": Path(__file__).parents[1], "templates": TEMPLATES}


@functools.cache
def published_source() -> str | None:
    """Return `git+URL@COMMIT` for this copy, or None if no other machine could install it."""
    return source_of(_read_direct_url())


def source_of(direct_url: dict[str, Any]) -> str | None:
    url = direct_url.get("url", "")
    if not url.startswith("file:"):
        return _git_source(direct_url)
    if not shutil.which("git"):  # making a plugin needs no git
        return None
    clone = _file_path(url)
    commit = direct_url.get("vcs_info", {}).get("commit_id")
    if commit:
        return _pushed_source(clone, commit)
    if not (clone / ".git").exists():  # a wheel, or an unpacked archive
        return None
    source = _pushed_source(clone, "HEAD")
    if source and _is_copy_of_head(clone):
        return source
    return None


def source_to_install() -> str | None:
    """Return this copy's git source if its commands vanish when it exits, as they do under uvx."""
    if os.environ.get("VIRTUAL_ENV") == sys.prefix or sys.prefix == sys.base_prefix:
        return None
    elsewhere = [each for each in os.get_exec_path() if not Path(each).is_relative_to(sys.prefix)]
    if shutil.which("plugin-add", path=os.pathsep.join(elsewhere)):
        return None
    return _git_source(_read_direct_url())


def _read_direct_url() -> dict[str, Any]:
    return dict(json.loads(distribution("plugsmith").read_text("direct_url.json") or "{}"))


def _git_source(direct_url: dict[str, Any]) -> str | None:
    vcs_info = direct_url.get("vcs_info", {})
    if vcs_info.get("vcs") != "git":
        return None
    return without_credentials(f"git+{direct_url['url']}@{vcs_info['commit_id']}")


def _file_path(url: str) -> Path:
    # urllib.request.url2pathname does this too, but is slow to import.
    path = unquote(urlsplit(url).path)
    if sys.platform == "win32":
        path = path.removeprefix("/")  # from /C:/folder
    return Path(path)


def _pushed_source(clone: Path, revision: str) -> str | None:
    """Return the revision's address at the clone's origin, if it has been pushed there."""
    url = https_url(ask_git("-C", clone, "config", "remote.origin.url"))
    if url is None:
        return None
    if not ask_git("-C", clone, "for-each-ref", "--contains", revision, "refs/remotes/origin"):
        return None
    commit = ask_git("-C", clone, "rev-parse", revision)
    return f"git+{url}@{commit}"


def _is_copy_of_head(clone: Path) -> bool:
    """Check that the clone has no edits, and has not moved on since it was installed from."""
    if ask_git("-C", clone, "--no-optional-locks", "status", "--porcelain", "--", *_FOLDERS):
        return False
    for folder, installed in _FOLDERS.items():
        if (clone / folder).resolve() == installed.resolve():  # an editable installation
            continue
        names = git_records("-C", clone / folder, "ls-files", "-z")
        same, _, _ = filecmp.cmpfiles(clone / folder, installed, names)
        if not names or same != names:
            return False
    return True
