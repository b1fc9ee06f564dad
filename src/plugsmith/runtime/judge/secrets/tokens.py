"""Finds tokens and private keys by their shape, as `ghp_…` and `AKIA…` show what they are.

This runs on every tool's output, and importing `re` for it would double the hook's time.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_IN_TOKEN = _ALPHANUMERIC + "_-"
_LONGEST_TOKEN = 4096
_LONGEST_KEY = 20_000
# How tokens begin, by the fewest characters that follow.
_PREFIXES_BY_LENGTH = {
    30: "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ dop_v1_ shpat_ sbp_ lin_api_ AIza",
    20: "glpat- xoxb- xoxp- xoxa- xapp- sk_live_ rk_live_ sk_test_ whsec_ hvs. ya29.",
    32: "sk- pypi-AgE AGE-SECRET-KEY-1 hooks.slack.com/services/ SG.",
    16: "AKIA ASIA",
    60: "eyJhbGci",
}
_SEPARATORS = {"hooks.slack.com/services/": "/", "SG.": ".", "ya29.": ".", "eyJhbGci": "."}
_MADE_UP = ("example", "xxxxxx", "your")
_KEY_MARK = "PRIVATE KEY"  # it ends both the first line of a key and its last


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each token, and of each line in the body of a private key."""
    for shortest_body, prefixes in _PREFIXES_BY_LENGTH.items():
        for prefix in prefixes.split():
            if prefix in text:
                yield from _spans_with_prefix(text, prefix, shortest_body)
    yield from _key_spans(text)


def looks_random(text: str, shortest: int = 12) -> bool:
    """Whether it has a long run in which letters and digits, or the two cases, keep alternating."""
    for run in _alphanumeric_runs(text):
        if len(run) >= shortest:
            neighbours = list(zip(run, run[1:]))
            digit_changes = sum(one.isdigit() != other.isdigit() for one, other in neighbours)
            case_changes = sum(one.isupper() != other.isupper() for one, other in neighbours)
            if digit_changes >= 3 or case_changes / len(run) >= 0.4:
                return True
    return False


def _spans_with_prefix(text: str, prefix: str, shortest_body: int) -> Iterator[tuple[int, int]]:
    characters = _IN_TOKEN + _SEPARATORS.get(prefix, "")
    start = text.find(prefix)
    while start >= 0:
        end = start + len(prefix)
        if _starts_word(text, start):
            body = _leading(text[end : end + _LONGEST_TOKEN], characters).rstrip(".")
            end += len(body)
            if len(body) >= shortest_body and _is_real_token(prefix, body):
                yield start, end
        start = text.find(prefix, end)


def _alphanumeric_runs(text: str) -> list[str]:
    return _blank_all_but(text, _ALPHANUMERIC).split()


def _blank_all_but(text: str, characters: str) -> str:
    return "".join([char if char in characters else " " for char in text])


def _starts_word(text: str, index: int) -> bool:
    return index == 0 or text[index - 1] not in _IN_TOKEN or text.endswith("\\n", 0, index)


def _leading(text: str, characters: str) -> str:
    """Return the longest start of the text that has only these characters."""
    return text[: len(text) - len(text.lstrip(characters))]


def _is_real_token(prefix: str, body: str) -> bool:
    """Tell a token from an example, and from a name such as `sk-a-long-class-name`."""
    if any(word in body.lower() for word in _MADE_UP) or len(set(body)) < 8:
        return False
    if prefix in ("AKIA", "ASIA"):
        return len(body) == 16 and body.isupper() and body.isalnum()
    return max(map(len, _alphanumeric_runs(body))) >= 20 or looks_random(body)


def _key_spans(text: str) -> Iterator[tuple[int, int]]:
    mark = text.find(_KEY_MARK)
    while mark >= 0:
        next_mark = text.find(_KEY_MARK, mark + 1)
        if "-----BEGIN " in text[max(mark - 30, 0) : mark]:
            end = mark + _LONGEST_KEY  # the last line is missing where the output was cut short
            if next_mark >= 0:
                end = min(end, next_mark)
            yield from _base64_spans(text, mark, end)
        mark = next_mark


def _base64_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield each long random line in a part of the text, also where line breaks are escaped."""
    body = text[start:end].replace("\\n", "  ").replace("\\r", "  ")
    for word in _blank_all_but(body, _ALPHANUMERIC + "+/=").split(" "):
        if len(word) >= 40 and looks_random(word.replace("/", "").replace("+", "")):
            yield start, start + len(word)
        start += len(word) + 1
