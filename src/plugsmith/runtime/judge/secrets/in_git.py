"""Asks git what it makes of a secret file. Only rare calls get this far, since git is slow."""

from __future__ import annotations

from ...disk.paths import name_of, parent_of, within
from .names import text_of
from .values import secrets_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event


def is_published(path: str, kind: str, event: Event) -> bool:
    """Whether it is a dotenv file of plain settings that git tracks, as Next.js projects have."""
    if kind != "dotenv":
        return False
    text = text_of(path)
    if not text or any(secrets_in_settings(text, is_dotenv=True)):
        return False
    return bool(list_files(parent_of(path), ["--", name_of(path)], event))


def list_files(folder: str, arguments: list[str], event: Event) -> list[str]:
    """Return the names that `git ls-files` prints with these arguments."""
    return _ask_git(folder, ["ls-files", "-z", *arguments], event).split("\0")[:-1]


def matches_ignore_rule(path: str, event: Event) -> bool:
    """Whether an ignore rule fits the file, even if it is tracked. ripgrep goes by that."""
    arguments = ["check-ignore", "--no-index", "--", name_of(path)]
    return bool(_ask_git(parent_of(path), arguments, event))


def would_be_committed(path: str, event: Event) -> bool:
    """Whether a file in a checkout is tracked, or is new and not ignored."""
    top = event.places.checkouts_of(path)[0].top
    if within(path, f"{top}/.git"):
        return False
    return not _ask_git(top, ["check-ignore", "--", path.removeprefix(f"{top}/")], event)


def _ask_git(folder: str, arguments: list[str], event: Event) -> str:
    """Return what git prints, or "" if it fails."""
    from ...disk.git_process import Inspection

    return Inspection(event.places, event.plugin.environ).git_or_empty(folder, *arguments)
