"""Makes up a text that a glob matches, for a guard's first scenarios."""

import re

_NEGATED_CLASS = re.compile(r"\[[!^][^\]]*\]")
_CLASS = re.compile(r"\[(?P<first>.)[^\]]*\]")
_STARS_AROUND_A_WORD = re.compile(r"(?<=[^\W_])\*+$|^\*+(?=[^\W_])")


def fill_wildcards(glob: str) -> str:
    """`v[0-9]/*` gives `v0/example`."""
    return re.sub(r"\*+", "example", _fill_characters(glob))


def example_word(glob: str) -> str:
    """Like `fill_wildcards`, but `prod*` gives plain `prod`."""
    word = _STARS_AROUND_A_WORD.sub("", _fill_characters(glob))
    return re.sub(r"\*+", "example", word)


def _fill_characters(glob: str) -> str:
    """Replace each wildcard that stands for one character."""
    glob = _NEGATED_CLASS.sub("?", glob)
    return _CLASS.sub(r"\g<first>", glob).replace("?", "x")
