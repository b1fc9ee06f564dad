"""Stops a call from writing our own mask into a file, or a secret where git would commit it."""

from __future__ import annotations

from ...disk.paths import absolute, read_start
from ...shell.access import WRITE
from ...shell.search import search_of
from ...shell.values import is_known, unknown
from ..presets import is_excepted
from ..verdict import Hit
from . import MASK
from .tokens import token_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from ..presets import PresetGuardRule

_MAX_SIZE = 5_000_000


def check_masks(event: Event) -> Iterator[Hit]:
    """The mask stands for a value that the model has not seen, so writing it would destroy that."""
    call = event.call
    if call.writes:
        replaced = call.old_text or read_start(event.location, _MAX_SIZE)
        if call.new_text.count(MASK) > replaced.count(MASK):
            yield Hit("masking", event.places.shown(event.location))
    for command in event.commands:
        if not search_of(command) and MASK in " ".join([*command.args, command.stdin or ""]):
            yield Hit("masking", command.program)


def check_tracked_files(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    paths = _written_in_checkouts(event)
    if not paths or not event.content:
        return
    secrets = _secrets_in(event.content, event, guard)
    if not secrets:
        return
    from .in_git import would_be_committed
    from .known import guarded_kind

    for path in paths:
        if is_excepted(path, event, guard) or guarded_kind(path, event, guard):
            continue
        if _gains_any(path, secrets, event) and would_be_committed(path, event):
            yield Hit("tracked-secret", event.places.shown(path))


def _written_in_checkouts(event: Event) -> list[str]:
    writes = [access for access in event.local_accesses if access.mode == WRITE and access.rooted]
    paths = dict.fromkeys(absolute("/", access.path) for access in writes)
    return list(filter(event.places.checkouts_of, paths))


def _secrets_in(text: str, event: Event, guard: PresetGuardRule) -> list[str]:
    from .known import known_secrets

    secrets = [text[start:end] for start, end in token_spans(text)]
    for secret in known_secrets(event, guard):
        if secret.is_distinctive and secret.value in text:
            secrets.append(secret.value)
    if event.script and not is_known(text):
        from .environment import secret_variables, shell_environment

        secrets += map(unknown, secret_variables([text], shell_environment(event)))
    return secrets


def _gains_any(path: str, secrets: list[str], event: Event) -> bool:
    """Whether the call adds one of the secrets to the file. One that is there already may stay."""
    new_text = event.content
    if event.script:
        new_text = event.script.files.get(path) or new_text
    old_text = read_start(path, _MAX_SIZE)
    return any(secret in new_text and secret not in old_text for secret in secrets)
