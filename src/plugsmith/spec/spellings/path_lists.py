"""Where one value of `paths` holds several patterns, and where a space or a comma is part of a name."""

import re

from plugsmith.spec.spellings.text import as_typed, split_at

_WELL_KNOWN = re.compile(
    r"[A-Z][a-z]+file|LICENSE|README|CHANGELOG|CODEOWNERS|NOTICE|VERSION"
    r"|src|lib|vendor|dist|build|target|gen|generated|node_modules|migrations|db|infra|config|secrets|docs|tests"
)


def split_patterns(entry: str, *, in_doubt: bool) -> list[str]:
    """The patterns in one value. `in_doubt` says whether to split where one name is as likely as two patterns."""
    text = re.sub(r"(?<![^/\s,])(\S*\*),(?=([^\s,]+))", _with_literal_comma, as_typed(entry))
    pieces = split_at(",;|\n", text)
    if len(pieces) > 1 and not in_doubt and "\n" not in text and _is_proper_name(pieces[0]):
        return [text]  # `Smith, John/**`
    return [word for piece in pieces for word in _split_at_spaces(as_typed(piece), in_doubt)]


def may_be_one_name(entry: str) -> bool:
    """Whether the commas in it may be part of one name."""
    pieces = split_at(",;|", as_typed(entry))
    return len(pieces) > 1 and "\n" not in entry and not pieces[0].endswith(("*", "/")) and "*." not in pieces[0]


def _with_literal_comma(found: re.Match[str]) -> str:
    """`*,cover` is one pattern, and `db/*,Makefile` is two."""
    left, right = found.groups()
    is_everything = left in ("*", "**/*")
    is_ending = left.endswith("/*") and right.isalnum() and not _is_complete(right)
    return f"{left}[,]" if is_everything or is_ending else found[0]


def _split_at_spaces(text: str, in_doubt: bool) -> list[str]:
    """`db/** *.sql` is two patterns, `My Documents/**` is one, and `docs/api.v2 draft.md` may be either."""
    if re.fullmatch(r"""(["'])[^"']+\1""", text):
        return [text[1:-1]]
    patterns: list[str] = []
    previous, position = "", 0
    for word in split_at(" \t", text):
        start = text.index(word, position)
        left, right = previous.strip("\"'"), word.strip("\"'")
        is_between_quotes = previous.endswith(("'", '"')) and word.startswith(("'", '"'))
        if not patterns or is_between_quotes or _are_two(left, right) or (in_doubt and _may_be_two(left, right)):
            patterns.append(word)
        else:
            patterns[-1] += text[position:start] + word
        previous, position = word, start + len(word)
    return [re.sub(r"""^(["'])(.+)\1$""", r"\2", pattern) for pattern in patterns]


def _are_two(left: str, right: str) -> bool:
    if left.endswith(("**", "/")):
        return True
    return _is_complete(left) and (right.startswith((".", "*", "~/")) or ("*" in left and "*" in right))


def _may_be_two(left: str, right: str) -> bool:
    if _is_complete(left):
        return "*" in left or "/" in right or _is_complete(right)
    return "/" in left and "/" in right and not _is_proper_name(left)


def _is_complete(word: str) -> bool:
    """Whether a path could well end as the word does."""
    name = word.rpartition("/")[2]
    return word != "*" and bool(re.search(r"[*/]$|\.[A-Za-z]\w*$", word) or _WELL_KNOWN.fullmatch(name))


def _is_proper_name(word: str) -> bool:
    return word.rpartition("/")[2][:1].isupper() and not _is_complete(word)
