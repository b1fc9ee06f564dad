"""Splits an entry of `paths` into patterns. A space or a comma may also be a part of one name."""

import re

from plugsmith.spec.spellings.text import as_typed, split_at

# Names that are a whole path although they have no suffix.
_WELL_KNOWN = re.compile(
    r"[A-Z][a-z]+file|LICENSE|README|CHANGELOG|CODEOWNERS|NOTICE|VERSION"
    r"|src|lib|vendor|dist|build|target|gen|generated|node_modules"
    r"|migrations|db|infra|config|secrets|docs|tests"
)
_COMMA_AFTER_A_STAR = re.compile(r"(?<![^/\s,])(?P<left>\S*\*),(?=(?P<right>[^\s,]+))")


def split_patterns(entry: str, *, split_if_unsure: bool) -> list[str]:
    """The patterns in the entry. `split_if_unsure` says whether to split what may as well be one name."""
    text = _COMMA_AFTER_A_STAR.sub(_with_literal_comma, as_typed(entry))
    pieces = split_at(",;|\n", text)
    if len(pieces) > 1 and not split_if_unsure and "\n" not in text and _is_proper_name(pieces[0]):
        return [text]  # `Smith, John/**`
    patterns = []
    for piece in pieces:
        patterns += _split_at_spaces(as_typed(piece), split_if_unsure)
    return patterns


def may_be_one_name(entry: str) -> bool:
    """Whether the commas in it may be part of one name."""
    pieces = split_at(",;|", as_typed(entry))
    if len(pieces) < 2 or "\n" in entry:
        return False
    return not pieces[0].endswith(("*", "/")) and "*." not in pieces[0]


def _with_literal_comma(found: re.Match[str]) -> str:
    """`*,cover` is one pattern, and `db/*,Makefile` is two."""
    left, right = found.groups()
    is_everything = left in ("*", "**/*")
    is_ending = left.endswith("/*") and right.isalnum() and not _is_complete(right)
    return f"{left}[,]" if is_everything or is_ending else found[0]


def _split_at_spaces(text: str, split_if_unsure: bool) -> list[str]:
    """`db/** *.sql` is two patterns, `My Documents/**` is one, and `docs/api.v2 draft.md` may be either."""
    if re.fullmatch(r"""(["'])[^"']+\1""", text):
        return [text[1:-1]]
    patterns: list[str] = []
    previous, position = "", 0
    for word in split_at(" \t", text):
        start = text.index(word, position)
        if not patterns or _starts_a_pattern(word, previous, split_if_unsure):
            patterns.append(word)
        else:
            patterns[-1] += text[position:start] + word
        previous, position = word, start + len(word)
    return [re.sub(r"""^(["'])(.+)\1$""", r"\2", pattern) for pattern in patterns]


def _starts_a_pattern(word: str, previous: str, split_if_unsure: bool) -> bool:
    if previous.endswith(("'", '"')) and word.startswith(("'", '"')):
        return True
    left, right = previous.strip("\"'"), word.strip("\"'")
    return _are_two(left, right) or (split_if_unsure and _may_be_two(left, right))


def _are_two(left: str, right: str) -> bool:
    """Whether the words around a space are surely two patterns."""
    if left.endswith(("**", "/")):
        return True
    if not _is_complete(left):
        return False
    return right.startswith((".", "*", "~/")) or ("*" in left and "*" in right)


def _may_be_two(left: str, right: str) -> bool:
    if _is_complete(left):
        return "*" in left or "/" in right or _is_complete(right)
    return "/" in left and "/" in right and not _is_proper_name(left)


def _is_complete(word: str) -> bool:
    """Whether a path could well end as the word does."""
    if word == "*":
        return False
    has_suffix = re.search(r"\.[A-Za-z]\w*$", word)
    is_well_known = _WELL_KNOWN.fullmatch(word.rpartition("/")[2])
    return word.endswith(("*", "/")) or bool(has_suffix or is_well_known)


def _is_proper_name(word: str) -> bool:
    """Whether it looks like the first word of a name such as `My Documents`."""
    return word.rpartition("/")[2][:1].isupper() and not _is_complete(word)
