"""The secret values that a call could come across: those of guarded files, of the environment and of the plugin."""

from __future__ import annotations

from ...disk.paths import absolute, is_folder, names_in, parent_of
from ..presets import is_excepted
from .names import is_template, kind_of, text_of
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
        if text := text_of(path):
            secrets += secrets_of_file(path, text, event, guard)
    return secrets


def guarded_kind(path: str, event: Event, guard: PresetGuardRule) -> str:
    """The rule that a file on disk falls under, unless the guard leaves it out."""
    places = event.places
    kind = kind_of(path, places.home) or kind_of(places.real(path), places.home)
    if not kind and path.endswith("/.credentials.json") and parent_of(path) in places.configs:
        kind = "credentials"
    return "" if kind in guard["rules_off"] or is_excepted(path, event, guard) else kind


def secrets_of_file(path: str, text: str, event: Event, guard: PresetGuardRule) -> list[Secret]:
    """A value that the file's template holds too is a placeholder, and no secret."""
    kind = guarded_kind(path, event, guard)
    if not kind or text.startswith("SQLite format"):
        return []
    if kind == "private-key":
        return [Secret("", word) for word in text.split() if len(word) >= 32 and word.isascii()]
    if len(words := text.split()) == 1 and not {"=", ":"} & set(words[0].rstrip("=")):  # the file is the value
        return [Secret("", words[0])]
    secrets = list(secrets_in_settings(text, is_dotenv=kind == "dotenv"))
    if kind != "dotenv" or not secrets:
        return secrets
    folder = parent_of(path)
    templates = [name for name in names_in(folder) if "env" in name and is_template(name)]
    published = "\n".join(text_of(f"{folder}/{name}") for name in templates)
    return [secret for secret in secrets if secret.value not in published]


def _exports(home: str) -> str:
    """What the person's shell sets, which a host that was started from the desktop does not inherit."""
    lines = "\n".join([text_of(f"{home}/{name}") for name in _SHELL_FILES]).splitlines()
    return "\n".join([line for line in lines if line.startswith("export ")])


def _files_within_reach(event: Event) -> Iterator[str]:
    places = event.places
    checkouts = places.checkouts_of(places.project)[-1:]
    tops = [checkout.top for checkout in checkouts] or [places.project]
    # A worktree lacks the ignored files of the main checkout.
    tops += [parent_of(each.repository) for each in checkouts if each.is_worktree and each.repository.endswith("/.git")]
    for top in tops:
        yield from secret_files_below(top, event)
    # These are looked into afresh, and may lie outside the project.
    for folder in dict.fromkeys([absolute("/", event.cwd), places.home, f"{places.home}/.ssh", *_named_folders(event)]):
        if folder not in tops:
            yield from secret_files_in(folder, places.home)
    yield from home_stores(event)


def _named_folders(event: Event) -> list[str]:
    """The folders of the paths in the call. Reading the shell's grammar for them would cost too much."""
    call = event.call
    words = [*(call.command or "").replace(";", " ").split(), call.writes, call.searches, *call.reads]
    named = [word.strip("\"'") for word in words if "/" in word or word == ".."][:_MAX_NAMED_FOLDERS]
    paths = [absolute(absolute("/", event.cwd), event.places.expand_home(word)) for word in named]
    return [path if is_folder(path) else parent_of(path) for path in paths]
