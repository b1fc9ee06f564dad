"""Collects the secret values that a call could come across.

They are those of guarded files, of the environment and of the plugin itself.
"""

from __future__ import annotations

from ...disk.paths import absolute, is_folder, names_in, parent_of
from ..presets import is_excepted
from .names import is_template, kind_of, text_of, utf16_text_of
from .survey import home_stores, secret_files_below, secret_files_in
from .values import Secret, secrets_in_environment, secrets_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from ..presets import PresetGuardRule

_MAX_NAMED_FOLDERS = 20
_SHELL_FILES = (".zshrc", ".zshenv", ".zprofile", ".bashrc", ".bash_profile", ".profile")


def known_secrets(event: Event, guard: PresetGuardRule) -> list[Secret]:
    secrets = [Secret(name, value) for name, value in event.plugin.secrets.items()]
    if "environment" not in guard["rules_off"]:
        secrets += secrets_in_environment(event.plugin.environ)
        secrets += secrets_in_settings(_exports(event.places.home))
    for path in dict.fromkeys(_files_within_reach(event)):
        secrets += secrets_of_file(path, event, guard)
    return secrets


def guarded_kind(path: str, event: Event, guard: PresetGuardRule) -> str:
    """Return the kind of a secret file, or "" if it is none or the guard leaves it out."""
    places = event.places
    kind = kind_of(path, places.home) or kind_of(places.real(path), places.home)
    if not kind and path.endswith("/.credentials.json") and parent_of(path) in places.configs:
        kind = "credentials"
    if kind in guard["rules_off"] or is_excepted(path, event, guard):
        return ""
    return kind


def secrets_of_file(path: str, event: Event, guard: PresetGuardRule) -> list[Secret]:
    text = text_of(path)
    if not text or text.startswith("SQLite format"):
        return []
    kind = guarded_kind(path, event, guard)
    if not kind:
        return []
    secrets = _secrets_in_text(text, kind, parent_of(path))
    # `text` has only the ASCII of a file in UTF-16, but also the lines that were appended in UTF-8.
    for secret in _secrets_in_text(utf16_text_of(path), kind, parent_of(path)):
        raw = "\0".join(secret.value)  # as a program that copies the bytes prints it
        secrets += [secret, Secret(secret.name, raw)]
    return secrets


def _secrets_in_text(text: str, kind: str, folder: str) -> list[Secret]:
    words = text.split()
    if kind == "private-key":
        return [Secret("", word) for word in words if len(word) >= 32 and word.isascii()]
    if len(words) == 1 and _is_bare_value(words[0]):
        return [Secret("", words[0])]
    secrets = list(secrets_in_settings(text, is_dotenv=kind == "dotenv"))
    if kind == "dotenv" and secrets:
        return _without_placeholders(secrets, folder)
    return secrets


def _is_bare_value(word: str) -> bool:
    """Whether it is a value with no name before it. Only base64 may end in `=`."""
    return ":" not in word and "=" not in word.rstrip("=")


def _without_placeholders(secrets: list[Secret], folder: str) -> list[Secret]:
    """Drop the values that a template in the folder, such as .env.example, holds too."""
    names = [name for name in names_in(folder) if "env" in name and is_template(name)]
    templates = "\n".join(text_of(f"{folder}/{name}") for name in names)
    return [secret for secret in secrets if secret.value not in templates]


def _exports(home: str) -> str:
    """Read what the person's shell exports. A host that starts from the desktop lacks it."""
    lines = "\n".join([text_of(f"{home}/{name}") for name in _SHELL_FILES]).splitlines()
    return "\n".join([line for line in lines if line.startswith("export ")])


def _files_within_reach(event: Event) -> Iterator[str]:
    home = event.places.home
    tops = _project_tops(event)
    for top in tops:
        yield from secret_files_below(top, event)
    # These may lie outside the project, or in a folder that the survey skips.
    folders = [absolute("/", event.cwd), home, f"{home}/.ssh", *_named_folders(event)]
    for folder in dict.fromkeys(folders):
        if folder not in tops:
            yield from secret_files_in(folder, home)
    yield from home_stores(event)


def _project_tops(event: Event) -> list[str]:
    checkouts = event.places.checkouts_of(event.places.project)
    if not checkouts:
        return [event.places.project]
    outermost = checkouts[-1]
    if outermost.is_worktree and outermost.repository.endswith("/.git"):
        # A worktree lacks the ignored files of the main checkout.
        return [outermost.top, parent_of(outermost.repository)]
    return [outermost.top]


def _named_folders(event: Event) -> Iterator[str]:
    """Yield the folders of the words that look like paths. Parsing a command would be too slow."""
    call = event.call
    words = (call.command or "").replace(";", " ").split()
    words += [call.writes, call.searches, *call.reads]
    named = [word.strip("\"'") for word in words if "/" in word or word == ".."]
    for word in named[:_MAX_NAMED_FOLDERS]:
        path = absolute(absolute("/", event.cwd), event.places.expand_home(word))
        yield path if is_folder(path) else parent_of(path)
