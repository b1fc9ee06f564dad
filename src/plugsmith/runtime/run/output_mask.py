"""Hides secrets in what a tool has printed. It is the second line: the output of a failed call cannot be changed."""

from __future__ import annotations

from ..judge.secrets import MASK
from ..judge.secrets.known import known_secrets
from ..judge.secrets.tokens import token_spans
from .masking import covered, secret_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..judge.presets import PresetGuardRule
    from ..judge.secrets.values import Secret

_EXPLANATION = (
    f"{MASK} in this output stands for a secret that the plugin {{}} has hidden. The real value is still in place. "
    "To change such a file, edit the lines around the mask."
)
_BETWEEN_NAME_AND_VALUE = [
    closing + sign + opening
    for closing in ("", '"', "'")
    for sign in ("=", " = ", ":", ": ", "=>", " => ")
    for opening in ("", '"', "'")
]


def hide_secrets(event: Event, guards: list[PresetGuardRule], answer: Answer, *, is_result: bool = True) -> None:
    """`is_result` is false where the text to hide in is a program's output, and not the tool's."""
    printed = "\n".join([*event.call.printed, answer.output or ""])
    guards = [guard for guard in guards if _applies(event, guard)]
    if not guards or not printed.strip():
        return
    if all(guard["name"] in event.lifted_guards for guard in guards):
        if event.plugin.mask(printed) != printed:  # the plugin's own secrets are not the person's to show
            answer.hide = event.plugin.mask
        return
    carrier_sees_it = is_result and answer.output is None and all("carried" in guard for guard in guards)
    if carrier_sees_it and event.plugin.mask(printed) == printed:  # it knows every secret but this plugin's own
        return
    secrets = [secret for guard in guards for secret in known_secrets(event, guard)]
    # Most output is clean, and one search of all of it is cheaper than one for each of its parts.
    if any(_spans(printed, secrets)):
        answer.hide = lambda text: covered(text, _spans(text, secrets), MASK)
        answer.context.append(_EXPLANATION.format(event.plugin.name))


def _applies(event: Event, guard: PresetGuardRule) -> bool:
    """Where its guard is off, nothing would keep a mask from being written back to a file."""
    if "conditions" not in guard:
        return True
    from ..judge.conditions import applies_to_call

    return applies_to_call(event, guard)


def _spans(text: str, secrets: list[Secret]) -> Iterator[tuple[int, int]]:
    yield from token_spans(text)
    yield from secret_spans(text, {secret.value for secret in secrets if secret.is_distinctive})
    for secret in secrets:
        if not secret.is_distinctive and secret.name and secret.value in text:
            yield from _spans_beside_name(text, secret)


def _spans_beside_name(text: str, secret: Secret) -> Iterator[tuple[int, int]]:
    """A value that could be any word is a secret only where it follows its name."""
    for between in _BETWEEN_NAME_AND_VALUE:
        setting = secret.name + between + secret.value
        start = text.find(setting)
        while start >= 0:
            end = start + len(setting)
            if not text[end : end + 1].isalnum():
                yield end - len(secret.value), end
            start = text.find(setting, end)
