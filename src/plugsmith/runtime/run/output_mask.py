"""Masks secrets in the result of a tool call, before the model gets it.

The result of a call that succeeded is replaced through the hook's answer. That of a failed call can
be replaced only by the plugin's mod, hosts/mod.js, which is told where in the text the secrets are.
"""

from __future__ import annotations

from ..hosts.neutral import context_length
from ..judge.secrets import MASK
from ..judge.secrets.known import known_secrets
from ..judge.secrets.tokens import token_spans
from ..reply import send_fallback
from .masking import merge_spans, replace_spans, secret_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..judge.presets import PresetGuardRule
    from ..judge.secrets.values import Secret
    from .masking import Span

    SpanFinder = Callable[[str], Iterable[Span]]

_MASKED_NOTE = (
    f"{MASK} in this output stands for a secret that the plugin {{}} has hidden. "
    "The real value is still in place. To change such a file, edit the lines around the mask."
)
_WITHHELD_NOTE = (
    "The plugin {} could not search this output for secrets, so it has masked all of it. "
    "The call itself was carried out."
)
_MAX_SPANS = 500  # so that their list fits into a hook's context
_MAX_KEYWORD_LENGTH = 24
_QUOTES = ("", '"', "'")
_ASSIGNMENT_SIGNS = ("=", " = ", ":", ": ", "=>", " => ")


def hide_secrets(event: Event, guards: list[PresetGuardRule], answer: Answer) -> None:
    """Mask the secrets in the call's result. If the search fails or times out, all of it is masked."""
    call, plugin = event.call, event.plugin
    printed = "\n".join([*call.printed, answer.output or ""])
    if not printed.strip():
        return
    earlier_context = answer.context
    if call.result_replaceable:
        _mask_result(event, answer, _whole_text, _WITHHELD_NOTE)
        send_fallback(plugin, call, answer)

    find_spans = _make_finder(event, _not_served_elsewhere(event, guards, answer, printed))
    # Most output is clean, and one search of all of it is cheaper than one for each of its parts.
    has_secret = any(find_spans(printed))

    answer.hide = None
    answer.context = earlier_context
    if has_secret and call.result_replaceable:
        _mask_result(event, answer, find_spans, _MASKED_NOTE)
    elif has_secret:
        answer.notices.append(_describe_leak(event, guards))


def _not_served_elsewhere(
    event: Event, guards: list[PresetGuardRule], answer: Answer, printed: str
) -> list[PresetGuardRule]:
    """In a marketplace, the plugin with the team's policy carries these guards and masks the result.

    It does not know this plugin's own secrets, though, nor see the output of its actions.
    """
    is_carried = all("carried" in guard for guard in guards)
    if is_carried and answer.output is None and event.plugin.mask(printed) == printed:
        return []
    return guards


def mask_program_output(event: Event, guards: list[PresetGuardRule]) -> Callable[[str], str]:
    """Return a function that masks what a hook's program has printed, as a tool's result is masked."""
    find_spans = None

    def mask(text: str) -> str:
        nonlocal find_spans
        if not text.strip():  # most programs print nothing, and need no search for secret files
            return text
        find_spans = find_spans or _make_finder(event, guards)
        text = event.plugin.mask(text)
        return replace_spans(text, find_spans(text), MASK)

    return mask


def _make_finder(event: Event, guards: list[PresetGuardRule]) -> SpanFinder:
    """Return a function that finds the secrets in a text."""
    guards = [guard for guard in guards if _applies(event, guard)]
    if not guards:
        return lambda text: ()
    if all(guard["name"] in event.lifted_guards for guard in guards):
        # The plugin's own secrets are not the person's to show.
        return lambda text: secret_spans(text, event.plugin.secrets.values())
    secrets = _known_to(event, guards)
    return lambda text: [*token_spans(text), *_value_spans(text, secrets)]


def _applies(event: Event, guard: PresetGuardRule) -> bool:
    """Nothing is masked where the guard is off, because the mask could be written back to a file."""
    if "conditions" not in guard:
        return True
    from ..judge.conditions import applies_to_call

    return applies_to_call(event, guard)


def _known_to(event: Event, guards: list[PresetGuardRule]) -> list[Secret]:
    return [secret for guard in guards for secret in known_secrets(event, guard)]


def _value_spans(text: str, secrets: list[Secret]) -> Iterator[Span]:
    yield from secret_spans(text, {secret.value for secret in secrets if secret.is_distinctive})
    for secret in secrets:
        if not secret.is_distinctive and secret.name and secret.value in text:
            yield from _spans_after_name(text, secret)


def _spans_after_name(text: str, secret: Secret) -> Iterator[Span]:
    """A value that could be any word is a secret only after its name, as in `PASSWORD=postgres`."""
    for setting in _setting_spellings(secret):
        start = text.find(setting)
        while start >= 0:
            end = start + len(setting)
            if not text[end : end + 1].isalnum():
                yield end - len(secret.value), end
            start = text.find(setting, end)


def _setting_spellings(secret: Secret) -> Iterator[str]:
    for closing_quote in _QUOTES:
        for sign in _ASSIGNMENT_SIGNS:
            for opening_quote in _QUOTES:
                yield secret.name + closing_quote + sign + opening_quote + secret.value


def _whole_text(text: str) -> Iterator[Span]:
    """Leave out keywords such as `text` and `image/png`. Without them the host ignores the new result."""
    letters = text.replace("_", "").replace("/", "")
    is_keyword = len(text) <= _MAX_KEYWORD_LENGTH and letters.isalpha() and letters.islower()
    if text and not is_keyword:
        yield 0, len(text)


def _mask_result(event: Event, answer: Answer, find_spans: SpanFinder, note: str) -> None:
    note = note.format(event.plugin.name)
    error = event.call.error
    if error:
        note += "\n" + _line_for_mod(error, find_spans(error))
    else:
        answer.hide = lambda text: replace_spans(text, find_spans(text), MASK)
    answer.context = [*answer.context, note]


def _line_for_mod(error: str, found: Iterable[Span]) -> str:
    """List the spans as JavaScript counts, in UTF-16 units. Of too many, the last takes in the rest."""
    spans = merge_spans(found)
    if len(spans) > _MAX_SPANS:
        spans[_MAX_SPANS:] = [(spans[_MAX_SPANS][0], spans[-1][1])]
    words = ["plugsmith-mask"]
    for start, end in spans:
        words.append(f"{context_length(error[:start])}-{context_length(error[:end])}")
    return " ".join(words)


def _describe_leak(event: Event, guards: list[PresetGuardRule]) -> str:
    """Tell the person which secrets a failed call has shown, where no mod runs that could mask them."""
    names = set()
    for secret in _known_to(event, guards):
        if secret.name and any(_value_spans(event.call.error, [secret])):
            names.add(secret.name)
    what = f"the value of {', '.join(sorted(names))}" if names else "a key or a token"
    return (
        f"{event.plugin.name}: the model gets {what} in the output of this failed call, so consider "
        "replacing it. Masking a failed call needs Claude Code 2.1.295 or newer, and the plugin's mod."
    )
