"""Takes tokens, keys and passwords out of the text of a file that is copied into the plugin."""

import re
from collections.abc import Iterator

from plugsmith.runtime.judge.secrets.tokens import token_spans
from plugsmith.runtime.judge.secrets.values import secrets_in_environment
from plugsmith.runtime.run.masking import replace_spans

PLACEHOLDER = "TOKEN-REMOVED"

# NAME = "value", or "name": "value", in any language.
_QUOTED_ASSIGNMENT = re.compile(
    r"""
    \b (?P<name> \w{1,100} ) ["']?
    [ \t]* (?: : [ ]? (?:str|string) [ ]* = | [=:] ) [ \t]*     # maybe with a type, as in `name: str =`
    ["'] (?P<value> [^\s"'${}]{1,500} ) ["']
    """,
    re.VERBOSE,
)
# NAME=value, as a shell has it.
_BARE_ASSIGNMENT = re.compile(
    r"""
    \b (?P<name> \w{0,99} [A-Z] ) =
    (?P<value> [^\s"'$`;(){}\0]{1,500} )
    (?= [\s;\0] | $ )
    """,
    re.VERBOSE,
)


def remove_secrets(path: str, text: str) -> str:
    spans = list(token_spans(text))
    if not path.endswith(".md"):  # in Markdown, a password is mostly an example
        spans += _password_spans(text)
    return replace_spans(text, spans, PLACEHOLDER)


def _password_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each secret assigned to a name such as DB_PASSWORD, if it is distinctive and has a digit."""
    assignments = [*_QUOTED_ASSIGNMENT.finditer(text), *_BARE_ASSIGNMENT.finditer(text)]
    for assignment in assignments:
        value = assignment["value"]
        for secret in secrets_in_environment({assignment["name"]: value}):
            has_digit = any(character.isdigit() for character in secret.value)
            if secret.is_distinctive and has_digit:
                start = assignment.start("value") + value.find(secret.value)
                yield start, start + len(secret.value)
