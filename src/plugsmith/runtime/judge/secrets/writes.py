"""Text that must not be written: our own mask, and a secret where git would take it."""

from __future__ import annotations

from ...disk.paths import absolute, start_of, within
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


def carried_masks(event: Event) -> Iterator[Hit]:
    """The mask stands for a value that the model has not seen, so writing it would destroy that value."""
    call = event.call
    if call.writes:
        replaced = call.old_text or start_of(event.location, _MAX_SIZE)
        if call.new_text.count(MASK) > replaced.count(MASK):
            yield Hit("masking", event.places.shown(event.location))
    for command in event.commands:
        if not search_of(command) and MASK in " ".join([*command.args, command.stdin or ""]):
            yield Hit("masking", command.program)


def tracked_secrets(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    places = event.places
    written = [absolute("/", each.path) for each in event.local_accesses if each.mode == WRITE and each.rooted]
    paths = [path for path in dict.fromkeys(written) if places.checkouts_of(path)]
    if not paths or not event.content:
        return
    from .known import guarded_kind

    secrets = _secrets_in(event.content, event, guard)
    for path in paths if secrets else ():
        if is_excepted(path, event, guard) or guarded_kind(path, event, guard):
            continue
        text = (event.script and event.script.files.get(path)) or event.content
        before = start_of(path, _MAX_SIZE)  # what is there already may stay
        if any(secret in text and secret not in before for secret in secrets) and _git_would_take(path, event):
            yield Hit("tracked-secret", places.shown(path))


def _secrets_in(text: str, event: Event, guard: PresetGuardRule) -> list[str]:
    from .known import known_secrets

    secrets = [text[start:end] for start, end in token_spans(text)]
    secrets += [each.value for each in known_secrets(event, guard) if each.is_distinctive and each.value in text]
    if event.script and not is_known(text):
        from .environment import secret_variables

        secrets += map(unknown, secret_variables([text], event))
    return secrets


def _git_would_take(path: str, event: Event) -> bool:
    """Whether the file is tracked, or is new and not ignored."""
    from ...disk.git_process import Inspection, InspectionError

    top = event.places.checkouts_of(path)[0].top
    if within(path, f"{top}/.git"):
        return False
    try:
        Inspection(event.places, event.plugin.environ).git(top, "check-ignore", "--", path.removeprefix(f"{top}/"))
    except InspectionError:  # it fails for a file that is not ignored
        return True
    return False
