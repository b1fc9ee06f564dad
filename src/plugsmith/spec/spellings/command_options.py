"""The options in a command's words and in a guard's `flags`."""

import itertools
import re
import shlex

from plugsmith.spec.base import Problem, split_words
from plugsmith.spec.spellings.commands import with_plain_dashes
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_OPTION = re.compile(r"--?[\w*][\w.:*?@+-]*")


def refuse_odd_options(words: list[str]) -> None:
    for word in itertools.takewhile(lambda word: word != "--", words):
        if word.startswith("-") and word != "-":
            _refuse_odd_option(word)


def _refuse_odd_option(word: str) -> None:
    if not _OPTION.fullmatch(word.partition("=")[0]):
        raise Problem(f"{word:.80} is not one option.", "Write each with its dashes, such as `flags: [--force, -f]`.")


def listed_values(value: str) -> list[str]:
    """`prod` and `staging` for `prod,staging`. Any other text is one value."""
    return value.split(",") if re.fullmatch(r"\w[\w*.-]*(?:,\w[\w*.-]*)+", value) else [value]


def read_flags(entry: str) -> list[list[str]]:
    """Each option in one value of `flags`, with its value if it has one. `-n a,b` is `-n a`, `-n b` and itself."""
    flags = []
    for flag in _split_flags(entry):
        name, _, value = "=".join(flag).partition("=")
        if len(values := listed_values(value)) > 1:
            flags += [[f"{name}={each}"] for each in values]
        flags.append(flag)
    return flags


def _split_flags(entry: str) -> list[list[str]]:
    text = re.sub(r"(?<=\S)[,|/] *(?=-)", " ", with_plain_dashes(as_typed(entry)))
    flags: list[list[str]] = []
    for word in (word for piece in split_at("\n", text) for word in split_words(piece)):
        if word.startswith("-"):
            flags.append([word])
        elif flags and len(flags[-1]) == 1 and "=" not in flags[-1][0]:
            flags[-1].append(word)
        else:
            raise Problem(f"{word:.80} is not a flag.", "Write each flag with its dashes, such as [--all, -A].")
    choices = [split_words(choice) for flag in flags for choice in alternatives(shlex.join(flag))]
    for choice in choices:
        _refuse_odd_option("=".join(choice))
        if re.search(r"^\^|\$$|\.[*+]$|\|", "=".join(choice).partition("=")[2]):
            fix = "Write * for any text and {a,b} for a choice, as in --context=prod*."
            raise Problem(f"{entry:.80} looks like a regular expression, and a value is a glob.", fix)
    return choices
