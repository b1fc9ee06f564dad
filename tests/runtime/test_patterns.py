"""The stand-ins for `re` and `fnmatch` agree with them."""

import fnmatch
import random
import re
import warnings

from plugsmith.runtime import patterns
from plugsmith.runtime.disk import globs

REGEX_PIECES = [
    *"aabbAB.*+?|()^$]",
    "{0}",
    "{1,2}",
    "[|a]",
    "[]|(]",
    "[^]a]",
    r"\|",
    r"\b",
    r"\(",
    "(?:",
    "(?i)",
    "(?#|)",
]


def test_a_shortcut_never_changes_what_a_regex_matches():
    chance, tried = random.Random(1), 0
    while tried < 3000:
        pattern = "".join(chance.choices(REGEX_PIECES, k=chance.randint(1, 6)))
        try:
            with warnings.catch_warnings(action="error"):
                re.compile(pattern)
        except (re.error, Warning):
            continue
        tried += 1
        for _ in range(5):
            text = "".join(chance.choices("abAB|(] ", k=chance.randint(0, 4)))
            assert patterns.search(pattern, text) == bool(re.search(pattern, text)), (pattern, text)
            assert patterns.search(pattern, text, ignore_case=True) == bool(re.search(pattern, text, re.I)), (
                pattern,
                text,
            )
            assert patterns.fullmatch(pattern, text) == bool(re.fullmatch(pattern, text)), (pattern, text)


def test_wildcards_match_as_in_fnmatch():
    chance = random.Random(1)
    for _ in range(5000):
        pattern = "".join(chance.choices(["a", "b", ".", "*", "?", "[ab]", "[!a]", "[a-c]"], k=chance.randint(0, 5)))
        name = "".join(chance.choices("abc.", k=chance.randint(0, 5)))
        assert globs.matches(pattern, name) == fnmatch.fnmatchcase(name, pattern), (pattern, name)
